import { areaOf, boundsOf, intersect, mergeRects, type Rect } from "../core/geometry.ts";
import type { Raster } from "../core/surface.ts";
import { bytesOf } from "./raster.ts";

const TILE = 16;

/** The squares in which two pictures of one size differ. */
export function changedTiles(a: Raster, b: Raster): Rect[] {
  const { width, height } = a;
  if (b.width !== width || b.height !== height) return [{ x: 0, y: 0, width, height }];
  const [first, second] = [bytesOf(a), bytesOf(b)];
  if (first.equals(second)) return [];
  const differs = (x: number, y: number, length: number): boolean => {
    const start = (y * width + x) * 4;
    return first.compare(second, start, start + length * 4, start, start + length * 4) !== 0;
  };
  const tiles: Rect[] = [];
  for (let y = 0; y < height; y += TILE) {
    const band = Array.from({ length: Math.min(TILE, height - y) }, (_, row) => y + row);
    const rows = band.filter((row) => differs(0, row, width));
    for (let x = 0; x < width && rows.length > 0; x += TILE) {
      if (rows.some((row) => differs(x, row, Math.min(TILE, width - x))))
        tiles.push({ x, y, width: TILE, height: TILE });
    }
  }
  return tiles;
}

/** A stretch of pixels that differ. */
export interface Patch {
  box: Rect;
  /** A thin upright line is a caret; a mere outline is a focus ring. */
  shape: "caret" | "ring" | "content";
}

/** Less than this is a fade's last step or a codec's noise. */
const FAINT = 12;
const CARET_WIDTH = 3;
const RING_WIDTH = 4;
const LEAST_RING = 18;
/** Past this, a patch is not worth a look at its shape. */
const LARGEST_SHAPE = 200_000;

const isCaret = ({ width, height }: Rect): boolean =>
  width <= Math.max(CARET_WIDTH, height / 10) && height >= 8 && height < 80;

function describePatch(a: Raster, b: Raster, tiles: Rect): Patch[] {
  const area = intersect(tiles, { x: 0, y: 0, width: a.width, height: a.height });
  const isLarge = areaOf(area) > LARGEST_SHAPE;
  const points: Rect[] = [];
  for (let y = area.y; y < area.y + area.height; y++) {
    for (let x = area.x, at = (y * a.width + x) * 4; x < area.x + area.width; x++, at += 4) {
      const gap = (channel: number): number =>
        Math.abs((a.data[at + channel] as number) - (b.data[at + channel] as number));
      if (Math.max(gap(0), gap(1), gap(2)) <= FAINT) continue;
      if (isLarge) return [{ box: area, shape: "content" }];
      points.push({ x, y, width: 1, height: 1 });
    }
  }
  if (points.length === 0) return [];
  const box = boundsOf(points);
  if (isCaret(box)) return [{ box, shape: "caret" }];
  const isOnEdge = ({ x, y }: Rect): boolean => {
    const [across, down] = [
      Math.min(x - box.x, box.x + box.width - 1 - x),
      Math.min(y - box.y, box.y + box.height - 1 - y),
    ];
    return Math.min(across, down) < RING_WIDTH || across + down < RING_WIDTH * 3;
  };
  // A field's caret comes and goes with its ring.
  const inner = points.filter((point) => !isOnEdge(point));
  const isField = inner.length > 0 && box.width > box.height * 2 && isCaret(boundsOf(inner));
  const isRing = Math.min(box.width, box.height) >= LEAST_RING && (inner.length === 0 || isField);
  return [{ box, shape: isRing ? "ring" : "content" }];
}

export function changedPatches(a: Raster, b: Raster): Patch[] {
  const tiles = changedTiles(a, b);
  if (a.width !== b.width || a.height !== b.height) return tiles.map((box) => ({ box, shape: "content" }));
  return mergeRects(tiles, 1).flatMap((area) => describePatch(a, b, area));
}
