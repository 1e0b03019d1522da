import { boundsOf, type Rect } from "../../core/geometry.ts";
import type { Raster } from "../../core/surface.ts";

export interface Word {
  text: string;
  box: Rect;
  /** No space stands before it, as between Chinese characters. */
  isJoined?: boolean;
}

/** A label, a cell or a line of text. */
export interface TextLine {
  text: string;
  box: Rect;
  words: Word[];
}

export interface OcrEngine {
  /** The boxes that may hold a line of text. */
  detect(raster: Raster): Promise<Rect[]>;
  /** The words in the picture of one line. */
  recognize(line: Raster): Promise<Word[]>;
}

export const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\u3000-\u303f\uff00-\uffef]/u;

export function joinWords(words: Word[]): TextLine {
  const text = words.map((word, i) => (i === 0 || word.isJoined ? word.text : ` ${word.text}`)).join("");
  return { text, box: boundsOf(words.map(({ box }) => box)), words };
}

/** Splits a line where a gap is too wide for a space, as between the entries of a menu bar. */
export function toPhrases(read: Word[]): TextLine[] {
  // A stroke at either end is a caret or a border, and a caret that blinks must not change the text.
  const words = read
    .map((word, i) =>
      i > 0 && i < read.length - 1 ? word : { ...word, text: word.text.replace(/^[|丨]|[|丨]$/g, "") },
    )
    .filter(({ text }) => text);
  const height = Math.max(...words.map(({ box }) => box.height));
  const phrases: Word[][] = [];
  words.forEach((word, i) => {
    const before = words[i - 1]?.box;
    if (!before || word.box.x - before.x - before.width > height * 1.1) phrases.push([]);
    phrases.at(-1)?.push(word);
  });
  return phrases.map(joinWords).filter(({ text }) => !/^[|丨_.,'`\s]*$/.test(text));
}

export function areInOneRow(a: Rect, b: Rect): boolean {
  return Math.abs(a.y + a.height / 2 - b.y - b.height / 2) < Math.max(a.height, b.height) / 2;
}

export function inReadingOrder<Thing extends { box: Rect }>(things: Thing[]): Thing[] {
  const rows: Thing[][] = [];
  for (const thing of things.toSorted((a, b) => a.box.y + a.box.height / 2 - b.box.y - b.box.height / 2)) {
    const first = rows.at(-1)?.[0];
    if (!first || !areInOneRow(first.box, thing.box)) rows.push([]);
    rows.at(-1)?.push(thing);
  }
  return rows.flatMap((row) => row.sort((a, b) => a.box.x - b.box.x));
}
