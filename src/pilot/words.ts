import { fold } from "../core/search.ts";

/** Those whose names of months and weekdays are known. */
export const LOCALES = "en de fr es it pt nl pl sv tr ru".split(" ");

/** Scripts without spaces are taken a character at a time. */
const WORD = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]|[\p{L}\p{N}\p{M}]+/gu;

export function wordsIn(text: string): string[] {
  return fold(text).match(WORD) ?? [];
}
