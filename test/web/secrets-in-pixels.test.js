import { readFileSync } from "node:fs";
import path from "node:path";
import { PNG } from "pngjs";
import { beforeAll, expect, test } from "vitest";
import { type, useWeb } from "../support/web.ts";

const web = useWeb();

const VALUE = "correcthorsebattery";
const NOTE = "grey bar";

beforeAll(() => web.user.cli(["secret", "set", "KEY", "--host", "127.0.0.1"], { input: VALUE }));

/** The secret is drawn in red and a harmless line in blue, so a picture's own pixels say what it still shows. */
const drawing = (
  lines,
  { style = "", after = "" } = {},
) => `<canvas id="board" width="600" height="220" style="${style}"></canvas>
  <script>async function draw(value) {
    const pen = board.getContext("2d");
    pen.font = "30px sans-serif";
    pen.fillStyle = "#c00000";
    ${lines}.forEach((line, i) => pen.fillText(line, 10, 40 + i * 45));
    pen.fillStyle = "#0000c0";
    pen.fillText("Welcome back", 10, 200);
    ${after}
    document.body.append("Drawn");
  }</script>`;
const FIELD = `<input aria-label="Key" type="password" oninput="draw(value)">`;
const AS_IMAGE = `const image = Object.assign(new Image(), { src: board.toDataURL(), decoding: "sync" });
  await image.decode();
  board.replaceWith(image);`;

function inkOf(png) {
  const { data } = PNG.sync.read(png);
  const ink = { secret: false, harmless: false };
  for (let at = 0; at < data.length; at += 4) {
    ink.secret ||= data[at] - data[at + 1] > 60 && Math.abs(data[at + 1] - data[at + 2]) < 20;
    ink.harmless ||= data[at + 2] - data[at + 1] > 60 && Math.abs(data[at] - data[at + 1]) < 20;
  }
  return ink;
}
const inkIn = ({ images }) => inkOf(Buffer.from(images[0].data, "base64"));
const COVERED = { secret: false, harmless: true };

async function showTyped(html) {
  await web.show(html + FIELD);
  await web.act(type("Key", "{{KEY}}", { expect: "Drawn" }));
}

test.each([
  ["on a canvas", drawing("['Key: ' + value]")],
  ["in an image", drawing("[value]", { after: AS_IMAGE })],
  ["over three lines", drawing("[value.slice(0, 7), value.slice(7, 14), value.slice(14)]")],
  ["so that OCR gets it wrong", drawing("[value.replace('ect', 'eot').replace('seb', 'sed')]")],
])("a screenshot covers a secret that is drawn %s, and nothing else", async (_how, html) => {
  await showTyped(html);
  const shot = await web.call("screenshot");
  expect(inkIn(shot)).toEqual(COVERED);
  expect(shot.text).toContain(NOTE);
});

test("so do a zoomed part of it, a saved picture and a macro's shot", async () => {
  await showTyped(drawing("[value]"));
  await web.call("screenshot", { save: "shot.png" });
  expect(inkOf(readFileSync(path.join(web.user.cwd, "shot.png")))).toEqual(COVERED);
  expect(inkIn(await web.call("screenshot", { region: [60, 0, 70, 230] }))).toEqual(COVERED);
  await web.call("run_macro", { script: `uiv.shot.viewport("kept")` });
  expect(inkOf(readFileSync(path.join(web.user.home, "screenshots", "kept.png")))).toEqual(COVERED);
  expect(inkIn(await web.call("run_macro", { script: `uiv.snapshot(); throw new Error("Stop")` }))).toEqual(COVERED);
});

test("so does a picture of the whole page, far below the screen", async () => {
  await showTyped(drawing("[value]", { style: "position: absolute; top: 3000px" }));
  const shot = await web.call("screenshot", { full: true, save: "whole.png" });
  expect(inkIn(shot)).toEqual(COVERED);
  expect(inkOf(readFileSync(path.join(web.user.cwd, "whole.png")))).toEqual(COVERED);
});

test("on another site a canvas is read, and an image once a snapshot has found the secret in it", async () => {
  const agent = await web.user.mcp();
  const openDrawn = (options) =>
    agent.open(web.site.foreignPage(`${drawing("[value]", options)}<script>draw("${VALUE}")</script>`));
  await openDrawn({ after: AS_IMAGE });
  await agent.call("wait", { text: "Drawn" });
  expect((await agent.call("screenshot")).text).not.toContain(NOTE);
  expect((await agent.call("snapshot", { channel: "ocr" })).text).toContain("{{KEY}}");
  expect(inkIn(await agent.call("screenshot"))).toEqual(COVERED);
  await agent.call("close");
  await openDrawn();
  expect(inkIn(await agent.call("screenshot"))).toEqual(COVERED);
  await agent.client.close();
});

test("where nothing is found, nothing is covered and no note says so", async () => {
  await web.show(`${drawing("['correct answer']")}<script>draw()</script>`);
  const shot = await web.call("screenshot");
  expect(inkIn(shot)).toEqual({ secret: true, harmless: true });
  expect(shot.text).not.toContain(NOTE);
});

test("marks after a snapshot by OCR leave a revealed password covered", async () => {
  await web.show(`<input autocomplete="current-password" value="hunter-22" style="color: #c00000; font-size: 30px">`);
  await web.call("snapshot", { channel: "ocr" });
  const shot = await web.call("screenshot", { marks: true });
  await web.call("snapshot");
  expect(inkIn(shot).secret).toBe(false);
});

test("without OCR a picture is held back where a secret is at stake, and only there", async () => {
  const agent = await web.user.mcp({ env: { HANDEYE_OCR_MODELS: web.user.cwd } });
  await agent.open(web.site.foreignPage("<h1>Elsewhere</h1>"));
  expect((await agent.call("screenshot")).images).toHaveLength(1);
  await agent.open(web.site.page("<h1>Its host</h1>"));
  expect(await agent.call("screenshot")).toMatchObject({ images: [], text: expect.stringContaining("is held back") });
  await agent.client.close();
});
