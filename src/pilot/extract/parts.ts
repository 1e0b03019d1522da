/** A long page in parts, and the parts' answers as one. */

import { isDeepStrictEqual } from "node:util";
import { isRecord } from "./shape.ts";

export interface Part {
  /** The end of the part before, and the start of the next, so that a record at a seam is seen whole. */
  before: string;
  lines: string[];
  after: string;
}

const SEAM = 700;

const lengthOf = (lines: string[]): number => lines.reduce((sum, line) => sum + line.length + 1, 0);

export function partsOf(lines: string[], size: number, { before, after } = { before: "", after: "" }): Part[] {
  const even = lengthOf(lines) / Math.ceil(lengthOf(lines) / size);
  const groups: string[][] = [[]];
  let used = 0;
  for (const line of lines) {
    if (used >= even) {
      groups.push([]);
      used = 0;
    }
    groups.at(-1)?.push(line);
    used += line.length + 1;
  }
  return groups.map((group, at) => ({
    before: groups[at - 1]?.join("\n").slice(-SEAM).replace(/^.*\n/, "") ?? before,
    lines: group,
    after: groups[at + 1]?.join("\n").slice(0, SEAM).replace(/\n.*$/, "") ?? after,
  }));
}

export function halvesOf(part: Part): Part[] {
  return partsOf(part.lines, Math.ceil(lengthOf(part.lines) / 2), part);
}

/** Drops the nulls by which a part says that it lacks a field. */
export function withoutGaps(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const given = Object.entries(value).filter(([, field]) => field !== null && field !== "");
  return Object.fromEntries(given.map(([name, field]) => [name, withoutGaps(field)]));
}

/** A model may give the records at a seam for both parts. Alike records elsewhere are the page's own. */
function joined(first: unknown[], second: unknown[]): unknown[] {
  for (let count = Math.min(first.length, second.length, SEAM); count > 0; count--)
    if (isDeepStrictEqual(first.slice(-count), second.slice(0, count))) return [...first, ...second.slice(count)];
  return [...first, ...second];
}

/** A place for which the parts give different values. */
export interface Conflict {
  path: string;
  values: unknown[];
}

/** `choose` settles a conflict. */
export function merged(values: unknown[], choose: (conflict: Conflict) => unknown, path = ""): unknown {
  const given = values.filter((value) => value !== undefined);
  if (given.length > 0 && given.every(Array.isArray)) return given.reduce(joined);
  if (given.length > 0 && given.every(isRecord)) {
    const names = [...new Set(given.flatMap(Object.keys))];
    const fieldOf = (name: string): unknown[] =>
      given.map((record) => Object.getOwnPropertyDescriptor(record, name)?.value);
    return Object.fromEntries(names.map((name) => [name, merged(fieldOf(name), choose, `${path}/${name}`)]));
  }
  const filled = given.filter((value) => value !== null && value !== "");
  const distinct = filled.filter((value, at) => filled.findIndex((other) => isDeepStrictEqual(other, value)) === at);
  if (distinct.length > 1) return choose({ path: path || "/", values: distinct });
  return distinct.length > 0 ? distinct[0] : given[0];
}
