import type { Raster } from "../../core/surface.ts";
import { greyOf } from "../raster.ts";

/** The picture of one line, as how far each pixel is from its background: 0 to 255, in any theme. */
export function inkOf(line: Raster): Uint8Array {
  const grey = greyOf(line);
  const counts = new Uint32Array(256);
  for (const value of grey) counts[value] = (counts[value] as number) + 1;
  let passed = 0;
  const background = counts.findIndex((count) => {
    passed += count;
    return passed * 2 >= grey.length;
  });
  const [darkest, lightest] = [counts.findIndex(Boolean), counts.findLastIndex(Boolean)];
  const range = background - darkest > lightest - background ? darkest - background : lightest - background;
  return grey.map((value) => Math.max(0, ((value - background) * 255) / (range || 1)));
}
