/** Finds lines of text by their edges. It serves Tesseract, whose own search is made for paper and misses labels. */

import { areaOf, grow, intersect, type Rect } from "../../core/geometry.ts";
import type { Raster } from "../../core/surface.ts";
import { greyOf } from "../raster.ts";
import { regionsIn } from "../regions.ts";
import { areInOneRow } from "./lines.ts";

const EDGE = 36;
/** No stroke of a letter runs straight for this long; a border does. */
const LONGEST_STROKE = { across: 40, down: 22 };
/** A frame may be smaller than that. It is known by a side that meets a rule at each end, this near. */
const SHORTEST_SIDE = { across: 26, down: 13 };
const CORNER = 3;
const LETTER_GAP = 4;
const HEIGHTS = { least: 6, most: 90 };

/** A straight stretch of one edge. */
interface Run {
  start: number;
  length: number;
}

/** Marks where the brightness jumps by `step`, and gives the longer of the straight runs that go by `along`. */
function findEdges(grey: Uint8Array, step: number, along: number): { mask: Uint8Array; runs: Run[] } {
  const jumps = new Int8Array(grey.length);
  for (let i = step; i < grey.length; i++) {
    const jump = (grey[i] as number) - (grey[i - step] as number);
    if (Math.abs(jump) > EDGE) jumps[i] = Math.sign(jump);
  }
  const mask = new Uint8Array(grey.length);
  const runs: Run[] = [];
  for (let start = 0; start < jumps.length; start++) {
    const sign = jumps[start];
    if (!sign) continue;
    let length = 0;
    for (let at = start; jumps[at] === sign; at += along, length++) {
      jumps[at] = 0;
      mask[at] = 1;
    }
    if (length >= SHORTEST_SIDE.down) runs.push({ start, length });
  }
  return { mask, runs };
}

/** The edges of a picture, less its borders and the frames of its buttons and fields. */
function edgesOfLetters(grey: Uint8Array, width: number): Uint8Array {
  const [upright, level] = [findEdges(grey, 1, width), findEdges(grey, width, 1)];
  const rules = level.runs.filter(({ length }) => length >= SHORTEST_SIDE.across);
  const ruleAt = new Int32Array(grey.length);
  for (const [i, { start, length }] of rules.entries()) ruleAt.fill(i + 1, start, start + length);
  const steps = Array.from({ length: 2 * CORNER + 1 }, (_, i) => i - CORNER);
  const around = steps.flatMap((down) => steps.map((across) => down * width + across));
  const rulesNear = (at: number): Run[] => around.flatMap((offset) => rules[(ruleAt[at + offset] ?? 0) - 1] ?? []);

  const borders = new Set(rules.filter(({ length }) => length >= LONGEST_STROKE.across));
  for (const { start, length } of upright.runs) {
    const ends = [start, start + (length - 1) * width];
    const met = ends.map(rulesNear);
    const isSide = met.every((near) => near.length > 0);
    if (isSide || length >= LONGEST_STROKE.down) for (let k = 0; k < length; k++) upright.mask[start + k * width] = 0;
    if (!isSide) continue;
    for (const rule of met.flat()) borders.add(rule);
    for (const end of ends) for (const offset of around) upright.mask[end + offset] = level.mask[end + offset] = 0;
  }
  for (const { start, length } of borders) level.mask.fill(0, start, start + length);
  return upright.mask.map((isEdge, i) => isEdge | (level.mask[i] as number));
}

/** Words of one line, where the gap between them is no wider than the line is high. */
function joinNeighbours(boxes: Rect[]): Rect[] {
  const lines: Rect[] = [];
  for (const box of boxes.sort((a, b) => a.x - b.x)) {
    const line = lines.find((other) => {
      const [low, high] = [Math.min(other.height, box.height), Math.max(other.height, box.height)];
      const isMark = low < HEIGHTS.least && box.y >= other.y - 3 && box.y + box.height <= other.y + other.height + 3;
      // A large letter loses its long strokes, and falls into pieces that lie over the rest of its word.
      if (areaOf(intersect(other, box)) * 2 > Math.min(areaOf(other), areaOf(box)) && high < low * 4) return true;
      return (isMark || (areInOneRow(other, box) && high < low * 2.2)) && box.x - other.x - other.width < high * 0.7;
    });
    if (!line) {
      lines.push({ ...box });
      continue;
    }
    const [top, bottom] = [Math.min(line.y, box.y), Math.max(line.y + line.height, box.y + box.height)];
    Object.assign(line, { y: top, height: bottom - top, width: Math.max(line.width, box.x + box.width - line.x) });
  }
  return lines;
}

export function findLines(raster: Raster): Rect[] {
  const { width } = raster;
  const mask = edgesOfLetters(greyOf(raster), width);
  for (let last = mask.indexOf(1), next = last; next >= 0; last = next, next = mask.indexOf(1, next + 1)) {
    if (next - last <= LETTER_GAP && next % width > last % width) mask.fill(1, last, next);
  }
  const pieces = regionsIn(mask, width).filter(
    (piece) => piece.height <= HEIGHTS.most && piece.size * 5 > piece.width * piece.height,
  );
  return joinNeighbours(pieces)
    .filter((line) => line.height >= HEIGHTS.least && line.width >= 4)
    .map((line) => grow(line, 2));
}
