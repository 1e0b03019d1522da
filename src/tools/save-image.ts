/** The `save_image` of `macros`. */

import { HandeyeError, UsageError } from "../core/errors.ts";
import { type Rect, shift } from "../core/geometry.ts";
import type { Progress } from "../core/progress.ts";
import { quote } from "../core/text.ts";
import type { Call } from "../engine/client.ts";
import { confirm, resolve } from "../engine/resolve.ts";
import { regionOfPicture } from "../engine/screenshot.ts";
import type { Target } from "../engine/target.ts";
import { measure } from "../macros/api/locating.ts";
import { mappingOf } from "../macros/stage.ts";
import { Store } from "../macros/store.ts";
import { saveTemplate } from "../macros/templates.ts";
import { View } from "../macros/view.ts";
import { joinLines, onTarget, type Reply } from "./tool.ts";

const FOUR_NUMBERS = /^\[?\s*(-?[\d.]+(?:\s*,\s*-?[\d.]+){3})\s*\]?$/;

interface Request {
  name: string;
  on?: string;
  region?: number[];
  anchor?: string;
}

/** In the surface's coordinates. */
async function regionOf(target: Target, given: string | number[], progress: Progress): Promise<Rect> {
  const numbers = typeof given === "string" ? FOUR_NUMBERS.exec(given)?.[1]?.split(",").map(Number) : given;
  if (numbers) {
    const { region, view } = regionOfPicture(target, numbers);
    const now = (await mappingOf(target, progress)).view;
    // A picture of the whole page names only its document.
    if (now !== view && !now.startsWith(`${view} `))
      throw new HandeyeError("The screen has scrolled or moved since the last screenshot. Take a new one.");
    return region;
  }
  const element = await resolve(target, given as string, "read", progress);
  await confirm(target, element, progress);
  const seen = target.pixels.regionOf(element.key, element.words)?.region;
  const located = seen ? undefined : await measure(target, element.key, progress, false);
  const words = element.id === undefined ? located?.details?.textBox : undefined;
  const box = seen ?? (located && (words ? shift(words, located.box.x, located.box.y) : located.box));
  if (!box) throw new HandeyeError(`${quote(given as string, 80)} is out of view. Scroll to it first.`);
  const { origin } = await mappingOf(target, progress);
  return seen ?? shift(box, origin.x, origin.y);
}

export function saveImage({ name, on, region, anchor }: Request, call: Call): Promise<Reply> {
  if ((on === undefined) === (region === undefined)) throw new UsageError("save_image takes either on or region.");
  return onTarget(call, undefined, async (target, { progress }) => {
    const cut = {
      name,
      region: await regionOf(target, on ?? (region as number[]), progress),
      anchor: anchor === undefined ? undefined : await regionOf(target, anchor, progress),
    };
    const saved = await saveTemplate(
      new Store(call.settings.home),
      target,
      await View.of(target, progress),
      cut,
      progress,
    );
    return {
      text: joinLines(
        `saved ${quote(saved.name)}; find it with uiv.findImage(${quote(saved.name)})`,
        saved.warnings.map((warning) => `warning: ${warning}`),
      ),
      images: [{ base64: saved.png, mimeType: "image/png", path: saved.file }],
      data: { name: saved.name, file: saved.file, warnings: saved.warnings },
    };
  });
}
