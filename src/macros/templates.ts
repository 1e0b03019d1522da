/** Cuts the images that `findImage` looks for, and says when one will not serve. */

import { HandeyeError } from "../core/errors.ts";
import { boundsOf, grow, overlaps, type Rect, roundRect, shift } from "../core/geometry.ts";
import type { Progress } from "../core/progress.ts";
import type { Raster } from "../core/surface.ts";
import { imagePattern } from "../engine/patterns.ts";
import type { Target } from "../engine/target.ts";
import { writeWhole } from "../files/whole-file.ts";
import { drawFrame, FRAME_WIDTH } from "../sight/drawing.ts";
import { blank, crop, encode, greyOf, paste } from "../sight/raster.ts";
import { ANCHOR_COLOUR, TARGET_COLOUR } from "../sight/relative.ts";
import { isFile, type Store, type Stored } from "./store.ts";
import type { View } from "./view.ts";

const LEAST_SIDE = 6;
/** The spread of grey, out of 255, under which an image has no features to go by. */
const FLAT = 4;

function isFlat(raster: Raster): boolean {
  const grey = greyOf(raster);
  const mean = grey.reduce((sum, value) => sum + value, 0) / grey.length;
  return Math.sqrt(grey.reduce((sum, value) => sum + (value - mean) ** 2, 0) / grey.length) < FLAT;
}

/** The anchor in a green frame, and the place that is meant in a pink one. */
function relativeImage(view: View, anchor: Rect, meant: Rect): Raster {
  const [green, pink] = [anchor, meant].map((box) => grow(box, FRAME_WIDTH)) as [Rect, Rect];
  if (overlaps(green, pink))
    throw new HandeyeError("The anchor touches what it leads to. Choose one that stands apart.");
  const whole = boundsOf([green, pink]);
  const image = paste(blank(whole.width, whole.height), view.raster, { x: -whole.x, y: -whole.y });
  drawFrame(image, shift(green, -whole.x, -whole.y), ANCHOR_COLOUR);
  drawFrame(image, shift(pink, -whole.x, -whole.y), TARGET_COLOUR);
  return image;
}

export interface Cut {
  name: string;
  /** Both in the surface's coordinates. */
  region: Rect;
  anchor?: Rect;
}

export async function saveTemplate(
  store: Store,
  target: Target,
  view: View,
  { name, region, anchor }: Cut,
  progress: Progress,
): Promise<Stored & { warnings: string[]; png: string }> {
  const meant = roundRect(view.inRaster(region));
  const sought = anchor ? roundRect(view.inRaster(anchor)) : meant;
  if ([sought, meant].some(({ width, height }) => Math.min(width, height) < LEAST_SIDE))
    throw new HandeyeError(`An image needs at least ${LEAST_SIDE} pixels a side. Cut out more.`);
  const bare = name.replace(/(_relative)?(\.png)?$/i, "");
  const stored = store.agentPlace(anchor ? `${bare}_relative` : bare, ".png");
  const { base64: png } = await encode(
    anchor ? relativeImage(view, sought, meant) : crop(view.raster, meant),
    Number.POSITIVE_INFINITY,
  );
  const replaced = isFile(stored.file) ? ["it has replaced an image of that name"] : [];
  writeWhole(stored.file, Buffer.from(png, "base64"));

  const part = anchor ? "its anchor" : "it";
  if (isFlat(crop(view.raster, sought)))
    return {
      ...stored,
      png,
      warnings: [
        ...replaced,
        `${part} is flat, so it cannot be found by its looks; cut out more, or use uiv.findColor`,
      ],
    };
  const { length } = await target.pixels.find(imagePattern(stored.file), undefined, progress);
  const repeated = `${part} matches in ${length} places on this screen; cut out more, or give an anchor that is unique`;
  return { ...stored, png, warnings: length > 1 ? [...replaced, repeated] : replaced };
}
