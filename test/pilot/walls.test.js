import { describe, expect, test } from "vitest";
import { scriptTag } from "../support/bundle.ts";
import { following } from "../support/models.ts";
import { statusOf, stepsOf, usePilot } from "../support/pilot.ts";

const pilot = usePilot();

const SEND = `<button onclick="report('sent'); out.textContent = 'Sent'">Send</button><p id=out></p>`;
const sending = following([["CLICK", "Send"]], "Sent");
const COVER = "position: fixed; inset: 0; background: white";
const answers = (labels) =>
  labels.map((label) => `<button onclick="report(this.textContent); wall.remove()">${label}</button>`).join("");
const wall = (words, labels) => `${SEND}<div id=wall style="${COVER}"><p>${words}</p>${answers(labels)}</div>`;

describe("a consent wall", () => {
  test.each([
    ["We use cookies to improve our site.", ["Accept all", "Reject all"]],
    ["This website uses cookies.", ["Allow all cookies", "Use necessary cookies only"]],
    ["We value your privacy", ["AGREE", "Reject and subscribe", "Continue without accepting →"]],
    ["Wir verwenden Cookies.", ["Alle akzeptieren", "Nur notwendige Cookies"]],
    ["Nous utilisons des cookies.", ["Tout accepter", "Tout refuser"]],
    ["Utilizamos cookies propias.", ["Aceptar", "Rechazar todas"]],
    ["We use <a href=/c>cookies</a>.", ["Accept all", "Reject analytics cookies"]],
    ["We use cookies.", ["Got it!"]],
  ])("that says %j is answered before the first decision", async (words, labels) => {
    const reply = await pilot.browse("Send it", wall(words, labels), sending);
    expect([statusOf(reply), pilot.reports]).toEqual(["done", [labels.at(-1), "sent"]]);
    expect(reply.text).toContain(labels.length > 1 ? "a consent wall was rejected" : "a consent wall was accepted");
    expect(pilot.models.requests[0].raw).not.toContain(words);
  });

  test("is rejected in its settings, where only those allow it", async () => {
    const page = `${SEND}<div id=wall style="${COVER}"><p>We use cookies.</p>${answers(["Accept all"])}
      <button onclick="more.hidden = false">Manage preferences</button><div id=more hidden>
      <label><input type=checkbox checked disabled> Needed</label><label><input type=checkbox checked id=ads> Adverts</label>
      <button onclick="report({ ads: ads.checked }); wall.remove()">Save my choices</button></div></div>`;
    await pilot.browse("Send it", page, sending);
    expect(pilot.reports).toEqual([{ ads: false }, "sent"]);
  });

  test("is answered by its own buttons, not by those of the application around it", async () => {
    const page = `<div style="${COVER}"><p id=wall>We use cookies. ${answers(["OK"])}</p><p>Ada invites you ${answers(["Accept", "Decline"])}</p>${SEND}</div>`;
    await pilot.browse("Send it", page, sending);
    expect(pilot.reports).toEqual(["OK", "sent"]);
  });

  test("is rejected in settings of radio buttons", async () => {
    const page = `${SEND}<div id=wall style="${COVER}"><p>We use cookies.</p>${answers(["Accept all"])}<button onclick="more.hidden = false">Settings</button>
      <div id=more hidden>Adverts <label><input type=radio name=a id=ads checked> On</label><label><input type=radio name=a> Off</label>
      <button onclick="report({ ads: ads.checked }); wall.remove()">Save settings</button></div></div>`;
    await pilot.browse("Send it", page, sending);
    expect(pilot.reports).toEqual([{ ads: false }, "sent"]);
  });

  test("of CookieConsent is rejected", async () => {
    const script = await scriptTag(
      pilot.site,
      `import * as consent from "vanilla-cookieconsent"; import css from "vanilla-cookieconsent/dist/cookieconsent.css";
      document.head.appendChild(document.createElement("style")).textContent = css;
      consent.run({ hideFromBots: false, disablePageInteraction: true, categories: { necessary: { readOnly: true, enabled: true }, ads: {} },
        onFirstConsent: ({ cookie }) => report(cookie.categories),
        language: { default: "en", translations: { en: { preferencesModal: { sections: [] },
          consentModal: { title: "We use cookies", description: "For adverts.", acceptAllBtn: "Accept all", acceptNecessaryBtn: "Reject all" } } } } });`,
    );
    const reply = await pilot.browse("Send it", SEND + script, sending);
    expect([stepsOf(reply).length, pilot.reports], reply.text).toEqual([1, [["necessary"], "sent"]]);
  });

  test.each([{}, { mustConsent: true }, { hideDeclineAll: true }])("of Klaro with %j is rejected", async (options) => {
    const script = await scriptTag(
      pilot.site,
      `import * as klaro from "klaro";
      const config = { ...${JSON.stringify(options)}, storageName: "k" + Date.now(), acceptAll: true, services: [{ name: "ads", purposes: ["advertising"], default: true }] };
      klaro.setup(config);
      klaro.getManager(config).watch({ update: (_, event, data) => event === "saveConsents" && report(data.consents) });`,
    );
    const reply = await pilot.browse("Send it", `<html lang=en>${SEND}${script}`, sending);
    expect(pilot.reports, reply.text).toEqual([{ ads: false }, "sent"]);
  });

  test("that stands is the reason, and is not accepted in place of a rejection that fails", async () => {
    const page = `${SEND}<div style="${COVER}"><p>We use cookies.</p><button>Reject all</button>${answers(["Accept all"])}</div>`;
    const reply = await pilot.browse("Send it", page, sending);
    expect([reply.text, reply.images.length, pilot.reports]).toEqual([
      expect.stringContaining("reason: consent_overlay"),
      1,
      [],
    ]);
  });

  test("is left to a goal that is about it", async () => {
    await pilot.browse(
      "Accept all cookies",
      wall("We use cookies.", ["Accept all", "Reject all"]),
      following([["CLICK", "Accept all"]], "never"),
    );
    expect(pilot.reports).toEqual(["Accept all"]);
  });

  test.each([
    ["Delete the recipe for chocolate cookies?", ["OK", "Decline"]],
    ["By signing up you agree to our terms and cookie policy.", ["I agree"]],
    ["You may withdraw your consent to the study at any time.", ["I agree", "Decline"]],
    ["Your plan rises to $49. By accepting you agree to our use of cookies.", ["I agree"]],
    ["Sign out everywhere? We use cookies to keep you signed in.", ["Cancel", "OK"]],
    ["We use cookies.", ["Accept all", "Leave me be"]],
    ["<a href=/c>Cookie settings</a><p>Ada invites you", ["Accept", "Decline"]],
    ["Accept the offer of a box of cookies?", ["Accept", "Decline"]],
  ])("is not answered where it says %j", async (words, labels) => {
    await pilot.browse("Send it", wall(words, labels), sending);
    expect(pilot.reports).toEqual([]);
  });
});

describe("an overlay", () => {
  test("is closed once, with Escape if need be, and the run goes on", async () => {
    const reply = await pilot.browse(
      "Send it",
      `${SEND}<dialog id=ad><p>Sale</p></dialog><script>ad.showModal()</script>`,
      sending,
    );
    expect([statusOf(reply), reply.text]).toEqual([
      "done",
      expect.stringContaining('the overlay "Sale" was closed with Escape'),
    ]);
  });

  test("that the run has worked in stays", async () => {
    const page = `<dialog id=ad><label>Name <input></label><button onclick="ad.close()">Close</button></dialog><script>ad.showModal()</script>`;
    const reply = await pilot.browse("Enter Ann", page, following([["TYPE_TEXT", "Name", "Ann"]], "never"));
    expect([statusOf(reply), reply.text]).toEqual(["blocked", expect.stringContaining('textbox "Name" = "Ann"')]);
  });
});

describe("a bot challenge", () => {
  const widget = () =>
    `<iframe title=reCAPTCHA src="${pilot.site.foreignPage(`<label><input type=checkbox onclick="report('touched')"> I'm not a robot</label>`)}"></iframe>`;
  const eager = ({ elements }) =>
    elements[0] ? { operation: "CLICK", target: elements.at(-1).index } : { operation: "BLOCKED" };

  test.each([
    ["in a frame", () => `<h1>One more step</h1>${widget()}`],
    ["of the page's own", () => `<h1>Verify you are human</h1><button onclick="report('touched')">Continue</button>`],
  ])("%s ends the run untouched, with no call", async (_, page) => {
    const reply = await pilot.browse("Send it", page(), eager);
    expect(reply.text).toMatch(
      /^status: blocked.*\nreason: challenge\nchallenge: true\nhint: Handeye solves no challenge/,
    );
    expect([pilot.reports, pilot.models.requests, reply.images.length]).toEqual([[], [], 1]);
  });

  test("in a form is never offered", async () => {
    const reply = await pilot.browse(
      "Send it",
      `<button>Send</button><label>Captcha <input></label>${widget()}`,
      eager,
    );
    expect([reply.text, pilot.reports]).toEqual([expect.stringContaining("challenge: true"), []]);
    expect(pilot.models.requests[0].body.state.elements.map(({ label }) => label)).toEqual(["Send"]);
  });

  test("that a form asks in words is not offered either, but a code from an app is", async () => {
    const page = `<input aria-label=Name><input aria-label=Mail><p>Enter the code shown in your app</p><input aria-label=Code>
      <p>Please prove you are human:</p><label>3 + 4 = <input></label><button>Send</button>`;
    expect((await pilot.browse("Send it", page, sending)).text).toContain("challenge: true");
    expect(pilot.models.requests[0].body.state.elements.map(({ label }) => label)).toEqual([
      "Name",
      "Mail",
      "Code",
      "Send",
    ]);
  });

  test("is not an article about one", async () => {
    const page = `<h1>CAPTCHA</h1>${"<p>Sites ask you to verify you are human, and the reasons for that are many.".repeat(15)}${SEND}`;
    expect(statusOf(await pilot.browse("Send it", page, sending))).toBe("done");
  });
});
