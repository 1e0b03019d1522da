import { areaOf, type Rect } from "../core/geometry.ts";
import type { Raster } from "../core/surface.ts";
import { regionsIn } from "./regions.ts";

export type Rgb = [number, number, number];

const TOLERANCE = 12;
const LEAST_SIDE = 3;
/** A patch with a label on it is still solid; a border or a letter is not. */
const LEAST_FILL = 0.5;

export function maskOf({ data }: Raster, [red, green, blue]: Rgb, tolerance = TOLERANCE): Uint8Array {
  const mask = new Uint8Array(data.length / 4);
  const isNear = (at: number, wanted: number): boolean => Math.abs((data[at] as number) - wanted) <= tolerance;
  for (let i = 0, at = 0; i < mask.length; i++, at += 4)
    mask[i] = Number(isNear(at, red) && isNear(at + 1, green) && isNear(at + 2, blue));
  return mask;
}

/** The solid patches of a colour, the largest first. */
export function findColour(raster: Raster, colour: Rgb): Rect[] {
  return regionsIn(maskOf(raster, colour), raster.width)
    .filter(
      (region) => Math.min(region.width, region.height) >= LEAST_SIDE && region.size >= areaOf(region) * LEAST_FILL,
    )
    .sort((a, b) => b.size - a.size)
    .map(({ x, y, width, height }) => ({ x, y, width, height }));
}
