import { describe, expect, test } from "vitest";
import { idOf, verdicts } from "../support/handeye.ts";
import { click, press, type, useWeb } from "../support/web.ts";

const web = useWeb({ HANDEYE_TIMEOUT_MS: "2500" });

const RESTLESS = `<p>Time <span id="clock"></span></p><p id="feed"></p>
<script>
  setInterval(() => (clock.textContent = performance.now()), 10);
  (async function poll() {
    feed.textContent = await (await fetch("/echo?delay=15&say=" + Math.random())).text();
    setTimeout(poll, 5);
  })();
</script>`;

describe("on a page with a ticking clock and endless polling", () => {
  test("a dead button is no_change every time, and a live one changed every time", async () => {
    const page = await web.show(`${RESTLESS}<button>Dead</button>
      <button onclick="out.textContent = 'Count ' + ++count">Live</button><p id="out"></p><script>let count = 0</script>`);
    for (let round = 1; round <= 15; round++) {
      const dead = await web.act(click(idOf(page, '"Dead"')));
      expect(dead.text).toMatch(/^1\. click \[\d+\]: no_change$/m);
      expect(dead.text).not.toContain("note:");
      expect(dead.isError).toBe(false);
      const live = await web.act(click(idOf(page, '"Live"')));
      expect(verdicts(live)).toEqual(["changed"]);
      expect(live.text).toContain(`"Count ${round}"`);
    }
    expect(web.site.requests.filter(({ path }) => path === "/echo").length).toBeGreaterThan(5);
  });

  test("a result that comes after a debounce and a request is in the same reply", async () => {
    await web.show(`${RESTLESS}<input aria-label="Search" id="box"><ul id="list"></ul><script>
      let timer;
      box.oninput = () => {
        clearTimeout(timer);
        timer = setTimeout(async () => {
          const response = await fetch("/echo?delay=400", { method: "POST", body: "Result for " + box.value });
          list.innerHTML = "<li>" + (await response.text());
        }, 300);
      };</script>`);
    const reply = await web.act(type("Search", "owls"));
    expect(verdicts(reply)).toEqual(["matched"]);
    expect(reply.text).toContain('"Result for owls"');
    expect(reply.text).not.toContain("note:");
  });

  test("an effect of CSS alone is changed", async () => {
    await web.show(`${RESTLESS}<style>.menu { display: none } button:focus + .menu { display: block }</style>
      <button>Account</button><div class="menu">Signed in as Ada</div>`);
    expect(verdicts(await web.act(click("Account")))).toEqual(["changed"]);
  });

  test("a result that a running loop draws is changed", async () => {
    await web.show(`${RESTLESS}<button onclick="wanted = 'Drawn'">Set</button><p id="out">Blank</p><script>
      let wanted = "Blank";
      (function draw() { if (out.textContent !== wanted) out.textContent = wanted; requestAnimationFrame(draw); })();</script>`);
    const reply = await web.act(click("Set"));
    expect(verdicts(reply)).toEqual(["changed"]);
    expect(reply.text).toContain('"Drawn"');
  });
});

describe("what is not an effect", () => {
  test.each([
    [
      "focus and hover styling",
      `<style>button:hover { color: red }</style><button onfocus="this.classList.add('on')" onmouseenter="this.className = 'hot'">Go</button>`,
    ],
    [
      "a ripple",
      `<button onclick="const r = document.createElement('span'); this.append(r); setTimeout(() => r.remove(), 200)">Go</button>`,
    ],
    ["a tooltip", `<button onmouseenter="tip.hidden = false">Go</button><div id="tip" hidden>Goes nowhere</div>`],
    ["a link to #", `<a href="#">Go</a>`],
    ["a handler that throws", `<button onclick="missing()">Go</button>`],
    [
      "drawing the same content again",
      `<button onclick="out.innerHTML = '<b>Same</b>'">Go</button><p id="out"><b>Same</b></p>`,
    ],
  ])("%s", async (_name, html) => {
    await web.show(html);
    expect(verdicts(await web.act(click("Go")))).toEqual(["no_change"]);
  });
});

describe("what is an effect", () => {
  test.each([
    ["a class alone", `<button onclick="this.classList.toggle('liked')">Go</button>`, "changed"],
    [
      "a request alone",
      `<button onclick="fetch('/echo?secret=1', { method: 'POST' })">Go</button>`,
      'changed (request POST "/echo")',
    ],
    [
      "a write to storage",
      `<button onclick="localStorage.setItem('a', Date.now())">Go</button>`,
      "changed (wrote to storage)",
    ],
    [
      "a message that is gone again",
      `<button onclick="out.append('Copied'); setTimeout(() => out.replaceChildren(), 100)">Go</button><p id="out"></p>`,
      "changed",
    ],
    ["opening details", "<details><summary>Go</summary>Inside</details>", '+ "Inside"'],
    [
      "an XHR's answer",
      `<button onclick="const x = new XMLHttpRequest(); x.onload = () => setTimeout(() => out.append(x.response), 80); x.open('GET', '/echo?delay=150&say=Late'); x.send()">Go</button><p id="out"></p>`,
      '+ "Late"',
    ],
    [
      "a transition's end",
      `<style>p { opacity: 0; transition: opacity .3s .1s } .on { opacity: 1 }</style><button onclick="out.className = 'on'">Go</button><p id="out">Faded in</p>`,
      '+ "Faded in"',
    ],
    [
      "a form that the browser holds back",
      "<form><input aria-label='Name' required><button>Go</button></form>",
      "required invalid",
    ],
  ])("%s", async (_name, html, shown) => {
    await web.show(html);
    const reply = await web.act(click("Go"));
    expect(verdicts(reply)).toEqual(["changed"]);
    expect(reply.text).toContain(shown);
  });

  test("focus counts for a key and for a click into a field", async () => {
    await web.show("<input aria-label='One'><input aria-label='Two'>");
    expect(verdicts(await web.act(click("One"), press("Tab"), press("F9")))).toEqual([
      "changed",
      "changed",
      "no_change",
    ]);
  });
});

describe("settling", () => {
  test("a long timer is not waited for", async () => {
    await web.show(
      `<button onclick="out.append('Toast'); setTimeout(() => { out.replaceChildren(); report('gone') }, 4000)">Go</button><p id="out"></p>`,
    );
    const reply = await web.act(click("Go"));
    expect(reply.text).toMatch(/: changed\n\+ "Toast"$/);
    expect(web.reports).toEqual([]);
  });

  test("a step whose only work is a long timer says so", async () => {
    await web.show(`<button onclick="setTimeout(() => out.append('Done'), 1800)">Go</button><p id="out"></p>`);
    expect((await web.act(click("Go"))).text).toMatch(/no_change\nnote: still pending: a timer of 1.8 s/);
    expect((await web.call("wait", { text: "Done" })).text).toContain('+ "Done"');
  });

  test("polling that the step itself starts does not hold the reply", async () => {
    await web.show(
      `<button onclick="(async function poll() { await fetch('/echo'); setTimeout(poll, 100) })()">Go</button>`,
    );
    const reply = await web.act(click("Go"));
    expect(verdicts(reply)).toEqual(["changed"]);
    expect(reply.text).not.toContain("pending");
  });

  test("work that outlasts the cap is named", async () => {
    await web.show(`<button onclick="fetch('/echo?delay=60000')">Go</button>`);
    expect((await web.act(click("Go"))).text).toContain('note: still pending: request GET "/echo"');
  });

  test("a button that is busy for a while is waited for", async () => {
    await web.show(
      `<button onclick="this.disabled = true; setTimeout(() => { this.disabled = false; out.append('Saved') }, 1600)">Go</button><p id="out"></p>`,
    );
    expect((await web.act(click("Go"))).text).toMatch(/: changed\n\+ "Saved"$/);
  });

  test("code that the step loads on demand is waited for", async () => {
    web.site.route("/lazy.js", (response) =>
      response.setHeader("content-type", "text/javascript").end("setTimeout(() => out.append('Loaded'), 100)"),
    );
    await web.show(`<button onclick="import('/lazy.js?delay=300')">Go</button><p id="out"></p>`);
    expect((await web.act(click("Go"))).text).toMatch(/: changed\n\+ "Loaded"$/);
  });
});

describe("expect", () => {
  test("waits for the text, which makes the step matched", async () => {
    await web.show(
      `<button onclick="setTimeout(() => out.innerHTML = 'Welcome, <a href=/>Ada</a>!', 1300)">Go</button><p id="out"></p>`,
    );
    const reply = await web.act(click("Go", { expect: "welcome, Ada!" }));
    expect(verdicts(reply)).toEqual(["matched"]);
    expect(reply.text).not.toContain("pending");
  });

  test("is no_match when the text does not come, and the rest is skipped", async () => {
    await web.show(
      `<button onclick="out.append('Refused')">Go</button><button onclick="report('next')">Next</button><p id="out"></p>`,
    );
    const reply = await web.act(click("Go", { expect: "Welcome" }), click("Next"));
    expect(reply.text).toContain('no_match ("Welcome" did not appear in 2.5 s)\n2. click "Next": skipped');
    expect(reply.isError).toBe(true);
    expect(web.reports).toEqual([]);
  });

  test("is not met by text that was there before", async () => {
    await web.show("<button>Go</button><p>Saved</p>");
    expect((await web.act(click("Go", { expect: "Saved" }))).text).toContain(
      'no_change ("Saved" was there before the step',
    );
  });

  test("is not met by what was just typed", async () => {
    await web.show("<input aria-label='Search'>");
    expect(verdicts(await web.act(type("Search", "owls", { expect: "owls" })))).toEqual(["no_match"]);
  });
});
