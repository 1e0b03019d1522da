/** What the hub's helper for pixels does. All boxes are in the pixels of the picture. */

import { HandeyeError } from "../core/errors.ts";
import { areaOf, intersect, type Rect, roundRect, shift } from "../core/geometry.ts";
import type { Progress } from "../core/progress.ts";
import type { Raster } from "../core/surface.ts";
import { findColour, type Rgb } from "./colour-search.ts";
import { findImage, type ImageQuery, type Match } from "./image-search.ts";
import { languagesFolder, paddleFolder } from "./ocr/folders.ts";
import { joinWords, type TextLine } from "./ocr/lines.ts";
import { Paddle } from "./ocr/paddle.ts";
import { Reader } from "./ocr/reader.ts";
import { Tesseract } from "./ocr/tesseract.ts";
import { crop, decodePng, wholeOf } from "./raster.ts";

type Image = string | Raster;

export interface EngineChoice {
  home: string;
  /** PP-OCR's weights. Without them, the built-in engine reads. */
  weights?: string;
  /** Those that the user has added to the built-in engine. */
  languages: string[];
}

const readers = new Map<string, Promise<Reader>>();

function readerFor(choice: EngineChoice): Promise<Reader> {
  const { home, weights, languages } = choice;
  const name = JSON.stringify(choice);
  const load = async (): Promise<Reader> =>
    new Reader(
      weights ? await Paddle.load(paddleFolder(home), weights) : await Tesseract.load(languages, languagesFolder(home)),
    );
  const reader = readers.get(name) ?? load();
  readers.set(name, reader);
  reader.catch(() => readers.delete(name));
  return reader;
}

function partOf(image: Image, area: Rect | undefined): { raster: Raster; corner: Rect } {
  const whole = typeof image === "string" ? decodePng(image) : image;
  const corner = intersect(roundRect(area ?? wholeOf(whole)), wholeOf(whole));
  return { raster: crop(whole, corner), corner };
}

function decodeTemplate(png: Uint8Array): Raster {
  try {
    return decodePng(Buffer.from(png));
  } catch {
    throw new HandeyeError("that image is not a PNG file; save it as one");
  }
}

export const sightService = {
  /** `name` tells this screen from others, so that only its changes are read next time. */
  async readText(
    progress: Progress,
    choice: EngineChoice,
    name: string,
    image: Image,
    areas: Rect[],
  ): Promise<TextLine[][]> {
    const reader = await readerFor(choice);
    const whole = partOf(image, undefined).raster;
    const results: TextLine[][] = [];
    for (const [i, area] of areas.entries()) {
      const { raster, corner } = partOf(whole, area);
      const lines = areaOf(corner) > 0 ? await reader.read(`${name} ${i}`, raster, progress) : [];
      results.push(
        lines.map(({ words }) =>
          joinWords(words.map((word) => ({ ...word, box: shift(word.box, corner.x, corner.y) }))),
        ),
      );
    }
    return results;
  },

  async findImage(
    progress: Progress,
    image: Image,
    area: Rect | undefined,
    png: Uint8Array,
    options: Omit<ImageQuery, "template">,
  ): Promise<Match[]> {
    const { raster, corner } = partOf(image, area);
    const matches = await findImage(raster, { ...options, template: decodeTemplate(png) }, progress);
    return matches.map((match) => ({ ...match, box: shift(match.box, corner.x, corner.y) }));
  },

  findColour(_progress: Progress, image: Image, area: Rect | undefined, colour: Rgb): Rect[] {
    const { raster, corner } = partOf(image, area);
    return findColour(raster, colour).map((box) => shift(box, corner.x, corner.y));
  },
};

export type SightService = typeof sightService;
