/** What `selftest` tries, on a page in a tab and on the same page in a window. */

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Rect } from "../core/geometry.ts";
import { describeResult, type Step, type Verdict } from "../core/step.ts";
import type { Picture } from "../core/surface.ts";
import { runSteps } from "../engine/acting.ts";
import type { Call } from "../engine/client.ts";
import { snapshot } from "../engine/looking.ts";
import { screenshot } from "../engine/screenshot.ts";
import type { Target } from "../engine/target.ts";
import { until } from "../engine/waiting.ts";
import { askAbout, visionModel } from "../models/vision.ts";

export const PAGE = `<!doctype html><meta charset="utf-8"><title>Self-test</title><body style="font: 18px sans-serif"><label>Word <input></label>
<p><button onclick="setTimeout(() => out.textContent = 'Trusted: ' + this.trusted, 30); this.trusted = event.isTrusted">Live</button>
<button>Dead</button><p id="out"></p><iframe height="50" srcdoc="<label><input type=checkbox> Framed</label>"></iframe>
<p><span style="background: #f80; padding: 10px" onmousedown="out.textContent = 'Pressed'">Orange marker</span>`;

export type Check = (target: Target, call: Call) => Promise<string>;

const MARKER = { name: "marker", colour: [255, 136, 0] as [number, number, number] };

function stepCheck(step: Step, wanted: Verdict, success: string): Check {
  return async (target, call) => {
    const [result] = (await runSteps(target, [step], call)).results;
    if (result?.verdict !== wanted) throw new Error(`wanted ${wanted}, got: ${result && describeResult(result, 0)}`);
    return success;
  };
}

function sightCheck(channel: "tree" | "ocr" | undefined, wanted: string, success: string, fix: string): Check {
  return async (target, { progress }) => {
    const view = await snapshot(target, { channel }, progress);
    target.channel = undefined;
    if (!view.includes(wanted)) throw new Error(`${wanted} of the test page is missing; ${fix}`);
    return success;
  };
}

async function findMarker(target: Target, { progress }: Call): Promise<string> {
  const [marker] = await target.pixels.find(MARKER, undefined, progress);
  if (!marker)
    throw new Error(
      "the test page's orange is not in the picture; switch off colour filters and night light, and keep the window in view",
    );
  return String(target.ids.idFor(marker));
}

export const PIXEL_CHECKS: Record<string, Check> = {
  ocr: sightCheck(
    "ocr",
    "Orange marker",
    "text is read from pixels",
    "check that the machine has fonts, and run handeye setup",
  ),
  async "image search"(target, call) {
    const key = target.ids.meaningOf(Number(await findMarker(target, call)))?.key as string;
    const area = target.pixels.regionOf(key) as { region: Rect; view: string };
    const request = { area, maxSide: area.region.width, maxBytes: Number.POSITIVE_INFINITY };
    const picture = (await target.surface.capture?.(request, call.progress)) as Picture;
    const [match] = await target.pixels.find(
      { name: "marker", png: Buffer.from(picture.base64, "base64"), isRelative: false, minScore: 0.8 },
      undefined,
      call.progress,
    );
    if (!match) throw new Error("a cut-out of the screen is not found in it; run npm install again");
    return "a colour and a cut-out are found";
  },
};

const load = (url: string): Check => stepCheck({ do: "goto", text: url }, "changed", "a page loads");

/** An extension may not open a `data:` address. */
const loadServed: Check = async (target, call) => {
  const server = createServer((_request, response) => response.setHeader("content-type", "text/html").end(PAGE));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  return load(url)(target, call).finally(() => server.close().closeAllConnections());
};

export const TAB_CHECKS: Record<string, Check> = {
  navigation: (target, call) =>
    (target.surface.describe().browser ? loadServed : load(`data:text/html,${encodeURIComponent(PAGE)}`))(target, call),
  snapshot: sightCheck(undefined, 'textbox "Word"', "controls are found", "update the browser"),
  keyboard: stepCheck({ do: "type", on: "Word", text: "héllo 世界" }, "matched", "text is typed and read back"),
  mouse(target, call) {
    const isTrusted = !target.surface.describe().browser?.startsWith("firefox");
    const success = `a click arrives as ${isTrusted ? "trusted" : "synthetic"} input`;
    return stepCheck({ do: "click", on: "Live", expect: `Trusted: ${isTrusted}` }, "matched", success)(target, call);
  },
  verdicts: stepCheck({ do: "click", on: "Dead" }, "no_change", "a dead button is told from a live one"),
  frames: stepCheck({ do: "check", on: "Framed" }, "matched", "a control in a frame works"),
  async screenshot(target, call) {
    const { picture } = await screenshot(target, {}, call);
    return `${picture.width}x${picture.height}`;
  },
};

export const WINDOW_CHECKS: Record<string, Check> = {
  "window tree": async (target, call) => {
    // The window is there before its page.
    await until(target, call.progress, async (progress) =>
      Boolean((await target.observe({ extent: "screen", find: "marker", skipsPixels: true }, progress)).matches),
    );
    return sightCheck(
      "tree",
      'textbox "Word"',
      "controls are found",
      "switch on the desktop's accessibility support",
    )(target, call);
  },
  "window capture": async (target, call) => {
    await findMarker(target, call);
    return "its picture shows the page";
  },
  "window mouse": async (target, call) =>
    stepCheck(
      { do: "click", on: await findMarker(target, call), expect: "Pressed" },
      "matched",
      "a real click arrives",
    )(target, call),
  "window keyboard": async (target, call) => {
    await runSteps(target, [{ do: "click", on: "Word" }], call);
    return stepCheck({ do: "type", text: "héllo 世界" }, "matched", "real keys are read back")(target, call);
  },
};

export const visionCheck: Check = async (target, call) => {
  const { picture } = await screenshot(target, {}, call);
  const { text } = await askAbout(
    visionModel(call.settings),
    picture,
    "Which words stand on the orange background?",
    call.progress,
  );
  if (!/marker/i.test(text))
    throw new Error("the model answers, but has not read the picture; set VISION_MODEL to one that takes images");
  return "the model reads a picture";
};
