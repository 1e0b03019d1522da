import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { resultOf, useMacros } from "../support/macros.ts";
import { following, startModels } from "../support/models.ts";

const web = useMacros({ HANDEYE_TIMEOUT_MS: "2000" });

/** A canvas that tells the server which of its parts was clicked. All of it lies `left` further to the right. */
const board = (left = 0) => `<body style="margin: 0; height: 2000px"><canvas id=c width=900 height=400></canvas><script>
  const pen = c.getContext("2d"), parts = { gear: [40, 40, 48, 48], word: [250, 40, 90, 30], first: [200, 150, 40, 40], second: [200, 250, 40, 40], patch: [500, 200, 60, 40] };
  pen.translate(${left}, 0);
  const rings = (x, y, colours) => colours.forEach((colour, i) => { pen.fillStyle = colour; pen.beginPath(); pen.arc(x, y, 20 - i * 6, 0, 7); pen.fill() });
  rings(64, 64, ["navy", "gold", "crimson"]); rings(220, 170, ["black", "white", "teal"]); rings(220, 270, ["black", "white", "teal"]);
  pen.fillStyle = "#ff8800"; pen.fillRect(...parts.patch); pen.fillRect(600, 200, 20, 20);
  pen.fillStyle = "black"; pen.font = "24px sans-serif"; pen.fillText("Please Launch now", 170, 64); pen.fillText("Alpha", 60, 178); pen.fillText("Bravo", 60, 278);
  c.onclick = ({ offsetX: x, offsetY: y }) => report(Object.keys(parts).find((name) => { const [a, b, w, h] = parts[name]; return x - ${left} >= a && x - ${left} <= a + w && y >= b && y <= b + h }) ?? "miss");
  </script>`;

const saveImage = (name, more) => web.call("macros", { do: "save_image", name, ...more });

test("a canvas control is clicked by an image cut from a picture, also after it has moved", async () => {
  await web.show(board());
  await web.call("screenshot");
  const saved = await saveImage("gear", { region: [40, 40, 48, 48] });
  expect([saved.text, saved.images.length]).toEqual([
    expect.stringMatching(/^saved "AI Generated\/gear.png"[^\n]*$/),
    1,
  ]);
  await web.show(board(130));
  expect(
    await web.value(
      `const gear = uiv.findImage("gear.png"); uiv.browser.click(gear); return [gear.x, gear.y, gear.score > 0.95, uiv.lastCapture().id]`,
    ),
  ).toEqual([194, 64, true, 1]);
  expect(web.reports).toEqual(["gear"]);
  expect(
    await web.value(
      `return uiv.findImage("gear", { area: { x: 300, y: 0, width: 500, height: 400 }, required: false, timeout: 0 })`,
    ),
  ).toBe(null);
});

test("save_image warns of what is flat or comes twice, and an anchor tells the two apart", async () => {
  await web.show(board());
  await web.call("screenshot");
  expect((await saveImage("flat", { region: [700, 20, 40, 40] })).text).toContain("warning: it is flat");
  expect((await saveImage("knob", { region: [196, 246, 48, 48] })).text).toContain("warning: it matches in 2 places");
  expect((await saveImage("knob", { region: [196, 246, 48, 48], anchor: "Bravo" })).text).toMatch(
    /knob_relative.png"\)$/,
  );
  await web.show(board(90));
  const script = `uiv.browser.click(uiv.findImage("knob_relative.png")); return uiv.findImages("knob.png", { minScore: 0.9 }).map(({ y }) => y)`;
  expect([await web.value(script), web.reports]).toEqual([[170, 270], ["second"]]);
  expect((await saveImage("old", { region: [0, 0, 40, 40] })).text).toContain("since the last screenshot");
});

test("save_image cuts an element at its own size", async () => {
  await web.show(
    `<button style="margin-top: 1500px; width: 120px; height: 40px" onclick="report('hit')">Archive</button>`,
  );
  await saveImage("buttons/archive", { on: "Archive" });
  expect(PNG.sync.read(readFileSync(web.inHome("macros/AI Generated/buttons/archive.png")))).toMatchObject({
    width: 120,
    height: 40,
  });
  await web.value(`uiv.browser.click(uiv.findImage("buttons/archive.png"))`);
  expect(web.reports).toEqual(["hit"]);
});

test("a line of a page's text serves as an anchor", async () => {
  await web.show(
    ["Alpha", "Bravo"]
      .map((name) => `<p>${name} <button style="margin-left: 40px" onclick="report('${name}')">Go</button>`)
      .join(""),
  );
  expect((await saveImage("go", { on: 'button "Go" in "Bravo"', anchor: "Bravo" })).text).toMatch(
    /go_relative.png"\)$/,
  );
  await web.value(`uiv.browser.click(uiv.findImage("go_relative.png"))`);
  expect(web.reports).toEqual(["Bravo"]);
});

test("a canvas control is clicked by OCR, by the word and not by its line", async () => {
  await web.show(board(20));
  const script = `uiv.browser.click(uiv.ocr.findText("launch")); uiv.browser.click(uiv.offset(uiv.ocr.findText("Al?h*"), 125, 0));
    const line = uiv.ocr.findText("Launch now");
    return [uiv.ocr.findTexts("*a", { engine: "javascript" }).map(({ text }) => text), uiv.ocr.read({ area: line }), uiv.ocr.read().includes("Bravo")]`;
  expect([await web.value(script), web.reports]).toEqual([
    [["Alpha"], "Launch now", true],
    ["word", "first"],
  ]);
});

test("what was seen is not clicked once it has gone or the page has scrolled", async () => {
  for (const change of ["pen.clearRect(0, 0, 900, 400)", "scrollBy(0, 20)"]) {
    await web.show(board());
    expect(
      await web.failure(`const patch = uiv.findColor("#f80"); uiv.eval("${change}"); uiv.browser.click(patch)`),
    ).toContain("not delivered");
  }
  expect(web.reports).toEqual([]);
});

test("colours are found and sampled", async () => {
  await web.show(board());
  const script = `uiv.eval("scrollBy(0, 100)"); uiv.browser.click(uiv.findColor("#ff8800"));
    return [uiv.findColors("#ff8800").map(({ rect }) => [rect.width, rect.top]), uiv.pixel(510, 110), uiv.pixels({ x: 559, y: 110, width: 2, height: 1 })]`;
  expect(await web.value(script)).toEqual([
    [
      [60, 100],
      [20, 100],
    ],
    "#ff8800",
    { width: 2, height: 1, colors: ["#ff8800", "#ffffff"] },
  ]);
  expect(web.reports).toEqual(["patch"]);
});

test("shots are stored, read by OCR, exported and removed", async () => {
  await web.show(board());
  const script = `const names = [uiv.shot.viewport("v"), uiv.shot.page("p.png"), uiv.shot.element("canvas", "e")];
    const cut = uiv.shot.area(uiv.ocr.findText("Bravo"), "bravo"), seen = uiv.ocr.findText("Alpha", { image: "e.png" });
    const out = [names, cut, seen.scope, uiv.files.list({ store: "screenshots" }), uiv.files.exportToDownloads("v.png"), uiv.exportToDownloads("log"), uiv.files.exists("bravo.png")];
    uiv.files.remove("v.png"); uiv.files.remove(cut); return [...out, uiv.files.exists("v.png"), uiv.files.exists(cut), uiv.ocr.read({ image: "p.png" }).includes("Launch")]`;
  expect(await web.value(script)).toEqual([
    ["v.png", "p.png", "e.png"],
    "AI Generated/bravo.png",
    "image",
    ["e.png", "p.png", "v.png"],
    "v.png",
    "log.txt",
    true,
    false,
    false,
    true,
  ]);
  const heights = ["downloads/v.png", "screenshots/p.png", "screenshots/e.png"].map(
    (file) => PNG.sync.read(readFileSync(web.inHome(file))).height,
  );
  expect([heights, readFileSync(web.inHome("downloads/log.txt"), "utf8")]).toEqual([
    [720, 2000, 400],
    expect.stringContaining("line 1: saved"),
  ]);
  expect(await web.failure(`uiv.browser.click(uiv.ocr.findText("Alpha", { image: "e.png" }))`)).toContain(
    "in a stored image",
  );
});

describe("uiv.ai, with stand-ins for the models", () => {
  let models;
  beforeAll(async () => {
    models = await startModels();
  });
  afterAll(() => models.close());
  const completion = (content) => [
    200,
    { choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }] },
  ];

  async function runWithModels(html, script) {
    const { chatEnv } = models;
    const agent = await web.user.mcp({
      env: { ...chatEnv, VISION_MODEL: "looker", VISION_BASE_URL: chatEnv.TEXT_MODEL_BASE_URL },
    });
    await agent.open(web.site.page(html));
    return resultOf(await agent.call("run_macro", { script }));
  }

  test("asks, and finds a place", async () => {
    const answers = ["Yes", "Well", '```json\n{"n": 2}\n```', 'It is at {"x": 64, "y": 64}'];
    models.intercept = () => completion(answers.shift());
    const script = `const said = [uiv.ai.ask("Is it?"), uiv.ai.ask("How many?", { json: true, images: [uiv.shot.viewport()] })]; uiv.browser.click(uiv.ai.find("the gear")); return said`;
    expect([await runWithModels(board(), script), web.reports]).toEqual([["Yes", { n: 2 }], ["gear"]]);
    expect(models.requests.map(({ body, raw }) => [body.model, raw.includes("image/png")])).toEqual([
      ["small", false],
      ...Array(3).fill(["looker", true]),
    ]);
  });

  test("hands over a goal", async () => {
    models.reset();
    models.mind = following([["CLICK", "Send"]], "Sent");
    expect([
      await runWithModels(
        `<button onclick="report('sent'); this.outerHTML = 'Sent'">Send</button>`,
        `return uiv.ai.computerUse("Send it")`,
      ),
      web.reports,
    ]).toEqual(["Sent", ["sent"]]);
  });

  test("says what to set without one", async () => {
    expect(await web.failure("uiv.ai.ask('Is it?')")).toContain("TEXT_MODEL");
  });
});
