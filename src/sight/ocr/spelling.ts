/** Finds a known text among lines that OCR has read, with its mistakes, and however the text was wrapped or spaced. */

import type { TextLine } from "./lines.ts";

/** A shorter text turns up inside other words and numbers by chance. */
const SHORTEST = 6;
/** From this length, one character in `CHARACTERS_PER_MISTAKE` may be misread. */
const SHORTEST_MISREAD = 8;
const CHARACTERS_PER_MISTAKE = 4;

/** Without spaces and case, and with one character for those that many fonts draw alike. */
const shapesOf = (text: string): string[] => [
  ...text.toLowerCase().replace(/\s/g, "").replace(/[1i|]/g, "l").replaceAll("0", "o"),
];

/** The best match of the wanted text's beginning that ends at one place. */
interface Match {
  mistakes: number;
  start: number;
}

/** `lines` are in reading order. */
export function linesThatSpell(lines: TextLine[], text: string): TextLine[] {
  const wanted = shapesOf(text);
  if (wanted.length < SHORTEST) return [];
  const allowed = wanted.length < SHORTEST_MISREAD ? 0 : Math.floor(wanted.length / CHARACTERS_PER_MISTAKE);
  const read = lines.flatMap((line) => shapesOf(line.text).map((shape) => ({ shape, line })));

  // The edit distance, with a free start anywhere in what was read.
  let column = Array.from({ length: wanted.length + 1 }, (_, mistakes): Match => ({ mistakes, start: 0 }));
  const matches: (Match & { end: number })[] = [];
  for (const [at, { shape }] of read.entries()) {
    const next: Match[] = [{ mistakes: 0, start: at + 1 }];
    for (const [i, char] of wanted.entries()) {
      const [paired, extra, missing] = [column[i], column[i + 1], next[i]] as [Match, Match, Match];
      const unpaired = extra.mistakes < missing.mistakes ? extra : missing;
      const mistakes = paired.mistakes + (char === shape ? 0 : 1);
      next.push(
        mistakes <= unpaired.mistakes + 1
          ? { mistakes, start: paired.start }
          : { mistakes: unpaired.mistakes + 1, start: unpaired.start },
      );
    }
    column = next;
    const whole = column.at(-1) as Match;
    if (whole.mistakes <= allowed) matches.push({ ...whole, end: at + 1 });
  }
  // A match with a few characters of the next line added is still within the allowance.
  const isBest = (match: (typeof matches)[number]): boolean =>
    !matches.some(({ start, mistakes }) => start === match.start && mistakes < match.mistakes);
  return [
    ...new Set(matches.filter(isBest).flatMap(({ start, end }) => read.slice(start, end).map(({ line }) => line))),
  ];
}
