import { createHash } from "node:crypto";
import {
  areaOf,
  encloses,
  grow,
  intersect,
  mergeRects,
  overlaps,
  type Rect,
  roundRect,
  shift,
} from "../../core/geometry.ts";
import type { Progress } from "../../core/progress.ts";
import type { Raster } from "../../core/surface.ts";
import { changedTiles } from "../difference.ts";
import { crop, wholeOf } from "../raster.ts";
import { inReadingOrder, type OcrEngine, type TextLine, toPhrases, type Word } from "./lines.ts";

const SCREENS_KEPT = 6;
const LINES_KEPT = 5000;
/** A detector needs some background around a line. */
const MARGIN = 8;
/** A changed word belongs to a line that comes this close. */
const SPACE = 12;

const TOO_LONG = "reading the screen took too long; try again, which goes on from here";

/** A part to read again, and the lines that were found in it. */
interface Stale {
  part: Rect;
  boxes: Rect[];
}

const withRestOfLine = (box: Rect): Rect => ({ ...box, x: box.x - box.height * 4, width: box.width + box.height * 8 });

function remember<Value>(cache: Map<string, Value>, key: string, value: Value, most: number): void {
  cache.delete(key);
  cache.set(key, value);
  if (cache.size > most) cache.delete(cache.keys().next().value as string);
}

/** The parts to read again: what has changed, with the whole of every line that it touches. */
function staleParts(changes: Rect[], lines: TextLine[]): Rect[] {
  let parts = mergeRects(changes, MARGIN);
  for (let untouched = lines; ; ) {
    const reach = parts.map((part) => ({ ...part, x: part.x - SPACE, width: part.width + 2 * SPACE }));
    const touched = untouched.filter(({ box }) => reach.some((part) => overlaps(part, box)));
    if (touched.length === 0) return parts;
    untouched = untouched.filter((line) => !touched.includes(line));
    parts = mergeRects([...parts, ...touched.map(({ box }) => box)], MARGIN);
  }
}

/** Reads screens, and of each only what has changed since it was last read. */
export class Reader {
  private readonly screens = new Map<string, { raster: Raster; lines: TextLine[] }>();
  /** By the hash of a line's pixels, which spares reading what has only scrolled. */
  private readonly known = new Map<string, Word[]>();

  constructor(private readonly engine: OcrEngine) {}

  async read(name: string, raster: Raster, progress: Progress): Promise<TextLine[]> {
    const last = this.screens.get(name);
    const isSameSize = last?.raster.width === raster.width && last.raster.height === raster.height;
    const earlier = isSameSize ? last.lines : [];
    const changes = isSameSize ? changedTiles(last.raster, raster) : [wholeOf(raster)];
    const stale = await this.findStale(raster, changes, earlier, progress);
    const lines = earlier.filter(({ box }) => !stale.some(({ part }) => overlaps(part, box)));
    for (const { part, boxes } of stale) {
      // The margin may cut through a neighbour, which is not this part's to read.
      for (const line of await this.readLines(raster, boxes, progress)) if (overlaps(part, line.box)) lines.push(line);
    }
    const ordered = inReadingOrder(lines);
    remember(this.screens, name, { raster, lines: ordered }, SCREENS_KEPT);
    return ordered;
  }

  /** A word that was half covered is no line that we know, so a part grows until it cuts through none. */
  private async findStale(raster: Raster, changes: Rect[], earlier: TextLine[], progress: Progress): Promise<Stale[]> {
    const whole = wholeOf(raster);
    const [stale, beyond]: [Stale[], Rect[]] = [[], []];
    for (const part of staleParts(changes, earlier)) {
      const area = intersect(roundRect(grow(part, MARGIN)), whole);
      const boxes = (await this.engine.detect(crop(raster, area)))
        .map((found) => intersect(roundRect(shift(found, area.x, area.y)), whole))
        .filter((box) => areaOf(box) > 0 && overlaps(part, grow(box, -box.height / 4)));
      stale.push({ part, boxes });
      beyond.push(...boxes.filter((box) => !encloses(area, intersect(grow(box, 1), whole))).map(withRestOfLine));
    }
    if (beyond.length === 0) return stale;
    progress.throwIfOver(TOO_LONG);
    return this.findStale(raster, [...stale.map(({ part }) => part), ...beyond], earlier, progress);
  }

  private async readLines(raster: Raster, boxes: Rect[], progress: Progress): Promise<TextLine[]> {
    const lines: TextLine[] = [];
    for (const box of boxes) {
      progress.throwIfOver(TOO_LONG);
      const picture = crop(raster, box);
      const hash = `${box.width} ${createHash("sha1").update(picture.data).digest("base64")}`;
      const words = this.known.get(hash) ?? (await this.engine.recognize(picture));
      remember(this.known, hash, words, LINES_KEPT);
      lines.push(...toPhrases(words.map((word) => ({ ...word, box: shift(word.box, box.x, box.y) }))));
    }
    return lines;
  }
}
