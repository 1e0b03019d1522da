import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { PNG } from "pngjs";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { findBrowser } from "../support/browser.ts";
import { createUser, idOf } from "../support/handeye.ts";
import { startDisplay } from "../support/processes.ts";
import { startSite } from "../support/site.ts";

let site;
let display;
beforeAll(async () => {
  site = await startSite();
  display = await startDisplay();
});
afterAll(() => {
  site.close();
  display.stop();
});

const PAGE = `<body style="margin: 0; height: 2500px"><button style="position: absolute; left: 40px; top: 30px">Top</button>
  <div aria-label="Dot" style="position: absolute; left: 333px; top: 1444px; width: 8px; height: 8px; background: #0f0" onclick="report('dot')"></div>`;

/** The box of the pixels that pass `test`. */
function boxOf({ images: [{ data }] }, test) {
  const { width, data: pixels } = PNG.sync.read(Buffer.from(data, "base64"));
  const [xs, ys] = [[], []];
  for (let i = 0; i < pixels.length / 4; i++) {
    if (!test(...pixels.subarray(i * 4, i * 4 + 3))) continue;
    xs.push(i % width);
    ys.push(Math.floor(i / width));
  }
  expect(xs.length).toBeGreaterThan(0);
  const [left, right] = [Math.min(...xs), Math.max(...xs)];
  return { left, right, top: ys[0], bottom: ys.at(-1), x: (left + right) / 2, y: (ys[0] + ys.at(-1)) / 2 };
}

const isGreen = (red, green, blue) => green > 200 && red < 80 && blue < 80;
const isMark = (red, green, blue) => red === 200 && green === 0 && blue === 60;

test.each([
  [1, 1],
  [1.75, 1],
  [1, 1.5],
  [1.25, 0.8],
])("at a pixel ratio of %s and a zoom of %s, pixels and marks land on their element", async (ratio, zoom) => {
  const user = createUser({ DISPLAY: display.name });
  onTestFinished(user.dispose);
  const launcher = path.join(user.root, "browser");
  const executable = await findBrowser();
  writeFileSync(launcher, `#!/bin/sh\nexec "${executable}" --force-device-scale-factor=${ratio} "$@"\n`);
  chmodSync(launcher, 0o755);
  const profile = path.join(user.home, "profile", "Default");
  mkdirSync(profile, { recursive: true });
  const partition = { default_zoom_level: { x: Math.log(zoom) / Math.log(1.2) } };
  writeFileSync(path.join(profile, "Preferences"), JSON.stringify({ partition }));

  const agent = await user.mcp({ env: { HANDEYE_BROWSER: launcher } });
  site.forget();
  await agent.open(site.page(`${PAGE}<script>report(devicePixelRatio)</script>`));
  expect(site.reports.shift()).toBeCloseTo(ratio * zoom);

  const clickDot = async (picture) => {
    const { x, y } = boxOf(picture, isGreen);
    await agent.act({ do: "click", x, y });
    expect(site.reports.splice(0), picture.text).toEqual(["dot"]);
  };
  await clickDot(await agent.call("screenshot", { full: true }));
  const screen = await agent.call("screenshot");
  await clickDot(screen);
  const { x, y } = boxOf(screen, isGreen);
  await clickDot(await agent.call("screenshot", { region: [x - 70, y - 20, 120, 90] }));
  await clickDot(await agent.call("screenshot", { on: idOf(await agent.call("snapshot"), "Dot") }));

  const marked = await agent.call("screenshot", { marks: true });
  const mark = boxOf(marked, isMark);
  const dot = boxOf(screen, isGreen);
  expect([mark.left - dot.left, mark.bottom - dot.bottom].every((gap) => Math.abs(gap) <= 2)).toBe(true);
});
