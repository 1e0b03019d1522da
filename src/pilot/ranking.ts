/** Puts the controls of a scene in pages that a model can take, the likeliest first. */

import { fold } from "../core/search.ts";
import { operationsOn } from "./moves.ts";
import { type Control, describeControl, type Scene } from "./scene.ts";
import { wordsIn } from "./words.ts";

/** How much one request may hold. */
export interface Room {
  entries: number;
  bytes: number;
}

/** A control, or one option of it. */
export interface Entry {
  control: Control;
  option?: number;
}

/** Being on screen counts as much as a word of the goal that twenty controls share. */
const ON_SCREEN = 0.05;
const FIELD = 0.02;
/** A declared action comes before any element but one that the goal names. */
const ACTION = 0.2;
/** A long pick-list must not crowd out the links beside it. */
const OPTION_SHARE = 0.5;
/** Words are also compared by their start, so that "prices" finds "Pricing". */
const STEM = 4;
/** The keys and brackets around an entry. */
const ENTRY_OVERHEAD = 70;

const termsIn = (text: string): Set<string> =>
  new Set(wordsIn(text).flatMap((word) => [word, `${word.slice(0, STEM)}-`]));

function textOf({ control, option }: Entry): string {
  return option === undefined
    ? `${control.name} ${control.context ?? control.meaning ?? ""}`
    : (control.options?.[option] as string);
}

function bytesOf(entry: Entry): number {
  const { control, option } = entry;
  const text = option === undefined ? describeControl(control) : `${control.name} ${textOf(entry)}`;
  return Buffer.byteLength(text) + ENTRY_OVERHEAD;
}

function entriesOf(scene: Scene): Entry[] {
  return scene.controls.flatMap((control): Entry[] => {
    if (operationsOn(control, scene).length === 0) return [];
    return control.options?.flatMap((label, option) => (label ? { control, option } : [])) ?? [{ control }];
  });
}

/** Bars that stay in place are on screen too, at either end of the document. */
function middleOfScreen(entries: Entry[]): number {
  const places = entries.flatMap(({ control }, at) => (control.isOnScreen ? at : []));
  return places[Math.floor(places.length / 2)] ?? 0;
}

/** A rare word of the goal outweighs all else. Among equals, the nearest to the screen wins. */
function ranked(entries: Entry[], goal: string): Entry[] {
  const wanted = termsIn(goal);
  const stems = wordsIn(goal).map((word) => word.slice(0, STEM));
  const hits = entries.map((entry) => {
    const text = fold(textOf(entry));
    // Splitting into words is the dearest part, and most texts have none of the goal's.
    return stems.some((stem) => text.includes(stem)) ? [...termsIn(text)].filter((term) => wanted.has(term)) : [];
  });
  const counts = new Map<string, number>();
  for (const hit of hits.flat()) counts.set(hit, (counts.get(hit) ?? 0) + 1);
  const screenAt = middleOfScreen(entries);
  return entries
    .map((entry, at) => {
      const { control, option } = entry;
      const place =
        (control.isOnScreen ? ON_SCREEN : 0) + (control.action ? ACTION : control.role === "link" ? 0 : FIELD);
      const words = (hits[at] as string[]).reduce((sum, hit) => sum + 0.5 / (counts.get(hit) as number), 0);
      return { entry, at, score: words + (option === undefined ? place : place * OPTION_SHARE) };
    })
    .sort((a, b) => b.score - a.score || Math.abs(a.at - screenAt) - Math.abs(b.at - screenAt))
    .map(({ entry }) => entry);
}

/** Each page is in reading order. There is always one. */
export function pagesOf(scene: Scene, goal: string, room: Room): Entry[][] {
  const entries = entriesOf(scene);
  const fits = entries.length <= room.entries && entries.reduce((sum, entry) => sum + bytesOf(entry), 0) <= room.bytes;
  if (fits) return [entries];

  const pages: Entry[][] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const entry of ranked(entries, goal)) {
    if (used + bytesOf(entry) > room.bytes || pages.at(-1)?.length === room.entries) {
      pages.push([]);
      used = 0;
    }
    pages.at(-1)?.push(entry);
    used += bytesOf(entry);
  }
  const order = new Map(entries.map((entry, at) => [entry, at]));
  return pages.map((page) => page.sort((a, b) => (order.get(a) as number) - (order.get(b) as number)));
}
