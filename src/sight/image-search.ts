/** Finds a template on a screen: roughly in a small grey copy, then exactly and in colour where that gave a hint. */

import { createRequire } from "node:module";
import type * as OpenCv from "@techstark/opencv-js";
import { HandeyeError } from "../core/errors.ts";
import { areaOf, grow, intersect, type Rect, scaleRect, shift } from "../core/geometry.ts";
import type { Progress } from "../core/progress.ts";
import type { Raster } from "../core/surface.ts";
import { maskOf, type Rgb } from "./colour-search.ts";
import { crop, greyOf, wholeOf } from "./raster.ts";
import { regionsIn } from "./regions.ts";
import { ANCHOR_COLOUR, TARGET_COLOUR } from "./relative.ts";
import { resize } from "./resize.ts";

export interface Match {
  /** With an anchor, the box of its target. */
  box: Rect;
  score: number;
  scale: number;
}

export interface ImageQuery {
  template: Raster;
  minScore: number;
  /** The template has a green frame around what to find, and a pink one around what is meant. */
  isRelative: boolean;
}

/** From any display scale between 100 and 200% to any other, the commonest first. */
const SCALES = [
  1,
  1.25,
  1.5,
  2,
  1.75,
  0.8,
  2 / 3,
  0.5,
  4 / 7,
  1.2,
  5 / 6,
  4 / 3,
  0.75,
  1.6,
  0.625,
  1.4,
  5 / 7,
  1.155,
  0.866,
];
/** A match this good ends the search through the scales. */
const CERTAIN = 0.95;
/** The small copy of a template keeps at least this many pixels a side. */
const SMALLEST_SIDE = 10;
const MOST_SHRINK = 4;
/** The small copy is blurred and off by a part of a pixel, so it scores lower by up to this much. */
const ROUGHNESS = 0.25;
const MOST_HINTS = 300;

let loading: Promise<{ cv: typeof OpenCv }> | undefined;

/** The module has a `then` of its own, and a promise that is given it never resolves. */
function loadOpenCv(): Promise<{ cv: typeof OpenCv }> {
  loading ??= new Promise((resolve) => {
    const cv = createRequire(import.meta.url)("@techstark/opencv-js");
    cv.onRuntimeInitialized = () => resolve({ cv });
  });
  return loading;
}

function shrunkGrey(grey: Uint8Array, { width, height }: Raster, factor: number): Raster {
  const [columns, rows] = [Math.floor(width / factor), Math.floor(height / factor)];
  const sums = new Uint16Array(columns * rows);
  for (let y = 0; y < rows * factor; y++) {
    for (let to = Math.floor(y / factor) * columns, end = to + columns, at = y * width; to < end; to++) {
      let sum = sums[to] as number;
      for (let k = 0; k < factor; k++) sum += grey[at++] as number;
      sums[to] = sum;
    }
  }
  const data = new Uint8Array(sums.length);
  for (let i = 0; i < data.length; i++) data[i] = (sums[i] as number) / (factor * factor);
  return { width: columns, height: rows, data };
}

/** The correlation at every place, for grey or for RGBA pictures. */
function correlate(cv: typeof OpenCv, scene: Raster, template: Raster): { scores: Float32Array; columns: number } {
  const toMat = ({ width, height, data }: Raster): OpenCv.Mat => {
    const mat = new cv.Mat(height, width, data.length === width * height ? cv.CV_8UC1 : cv.CV_8UC4);
    mat.data.set(data);
    return mat;
  };
  const mats = [toMat(scene), toMat(template), new cv.Mat()] as const;
  try {
    cv.matchTemplate(...mats, cv.TM_CCOEFF_NORMED);
    return { scores: mats[2].data32F.slice(), columns: mats[2].cols };
  } finally {
    for (const mat of mats) mat.delete();
  }
}

/** Correlation ignores brightness, so it takes a greyed-out button or one of another colour for the same. */
function likeness(a: Raster, b: Raster): number {
  const sums = [0, 0, 0, 0];
  for (let at = 0; at < a.data.length; at++)
    sums[at & 3] = (sums[at & 3] as number) + (a.data[at] as number) - (b.data[at] as number);
  const gap = Math.max(...sums.slice(0, 3).map(Math.abs)) / (a.width * a.height);
  return 1 - Math.max(0, gap - 8) / 160;
}

function bestApart(matches: Match[], most: number): Match[] {
  const kept: Match[] = [];
  for (const match of matches.sort((a, b) => b.score - a.score)) {
    if (kept.length < most && kept.every(({ box }) => areaOf(intersect(box, match.box)) < areaOf(box) / 3))
      kept.push(match);
  }
  return kept;
}

function framedPart(template: Raster, colour: Rgb, name: string): Rect {
  const [frame] = regionsIn(maskOf(template, colour), template.width).sort((a, b) => areaOf(b) - areaOf(a));
  if (!frame || Math.min(frame.width, frame.height) < 6)
    throw new HandeyeError(
      `a relative image needs a ${name} frame; draw one, or take _relative out of the file's name`,
    );
  const middle = maskOf(crop(template, { ...frame, y: frame.y + frame.height / 2, height: 1 }), colour);
  return grow({ x: frame.x, y: frame.y, width: frame.width, height: frame.height }, -Math.max(0, middle.indexOf(0)));
}

export async function findImage(scene: Raster, query: ImageQuery, progress: Progress): Promise<Match[]> {
  const { minScore, isRelative } = query;
  const anchor = isRelative ? framedPart(query.template, ANCHOR_COLOUR, "green (#00ff00)") : wholeOf(query.template);
  const target = isRelative ? framedPart(query.template, TARGET_COLOUR, "pink (#fe1492)") : anchor;
  const original = crop(query.template, anchor);
  if (greyOf(original).every((value, _, all) => Math.abs(value - (all[0] as number)) < 4))
    throw new HandeyeError("the image is all one colour, so it fits anywhere; search by color, or cut out more");

  const { cv } = await loadOpenCv();
  const grey = greyOf(scene);
  const smallScenes = new Map<number, Raster>();
  const searchAt = (scale: number): Match[] => {
    const template = resize(original, scale);
    if (template.width > scene.width || template.height > scene.height) return [];
    const factor = Math.max(
      1,
      Math.min(MOST_SHRINK, Math.floor(Math.min(template.width, template.height) / SMALLEST_SIDE)),
    );
    if (!smallScenes.has(factor)) smallScenes.set(factor, shrunkGrey(grey, scene, factor));
    const rough = correlate(cv, smallScenes.get(factor) as Raster, shrunkGrey(greyOf(template), template, factor));
    const hints: Match[] = [];
    rough.scores.forEach((score, i, all) => {
      if (
        score < minScore - ROUGHNESS ||
        [-1, 1, -rough.columns, rough.columns].some((step) => (all[i + step] ?? 0) > score)
      )
        return;
      hints.push({
        score,
        scale,
        box: shift(wholeOf(template), (i % rough.columns) * factor, Math.floor(i / rough.columns) * factor),
      });
    });
    return bestApart(hints, MOST_HINTS).flatMap((hint) => {
      const area = intersect(grow(hint.box, factor + 1), wholeOf(scene));
      if (area.width < template.width || area.height < template.height) return [];
      const { scores, columns } = correlate(cv, crop(scene, area), template);
      const best = scores.indexOf(Math.max(...scores));
      const box = shift(wholeOf(template), area.x + (best % columns), area.y + Math.floor(best / columns));
      const score = (scores[best] as number) * likeness(crop(scene, box), template);
      return score >= minScore ? { box, score, scale } : [];
    });
  };

  let best: Match[] = [];
  for (const scale of SCALES) {
    progress.throwIfOver("the search for the image took too long; use a larger image or a smaller area");
    const matches = bestApart(searchAt(scale), MOST_HINTS);
    if ((matches[0]?.score ?? 0) > (best[0]?.score ?? 0)) best = matches;
    if ((best[0]?.score ?? 0) >= CERTAIN) break;
  }
  return best.map((match) => ({
    ...match,
    box: shift(scaleRect(shift(target, -anchor.x, -anchor.y), match.scale), match.box.x, match.box.y),
  }));
}
