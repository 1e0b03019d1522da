/** A long page in parts, and the parts' answers as one. */

import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../core/json.ts";

export interface Part {
  /** The end of the part before, and the start of the next, so that a record at a seam is seen whole. */
  before: string;
  /** The last one before this part. */
  heading?: string;
  lines: string[];
  after: string;
}

const SEAM = 700;

const lengthOf = (lines: string[]): number => lines.reduce((sum, line) => sum + line.length + 1, 0);

export function partsOf(
  lines: string[],
  size: number,
  { before, heading, after }: Omit<Part, "lines"> = { before: "", after: "" },
): Part[] {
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
    heading:
      groups
        .slice(0, at)
        .flat()
        .findLast((line) => line.startsWith("# ")) ?? heading,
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

const isDistinct = (list: unknown[]): boolean => new Set(list.map((item) => JSON.stringify(item))).size === list.length;

/** Whether two records are one, with its inner list spread over two parts. */
function isContinued(a: unknown, b: unknown): boolean {
  if (!isRecord(a) || !isRecord(b) || !Object.values(a).some(Array.isArray)) return false;
  const own = Object.keys(a).filter((name) => !Array.isArray(a[name]));
  return own.length > 0 && own.every((name) => isDeepStrictEqual(a[name], b[name]));
}

/** A model may give the records at a seam for both parts. That can be told only where records do not repeat anyway. */
function joined(first: unknown[], second: unknown[]): unknown[] {
  const most = isDistinct(first) && isDistinct(second) ? Math.min(first.length, second.length) : 0;
  const count = Array.from({ length: most }, (_, less) => most - less).find((length) =>
    isDeepStrictEqual(first.slice(-length), second.slice(0, length)),
  );
  if (count || !isContinued(first.at(-1), second[0])) return [...first, ...second.slice(count)];
  return [...first.slice(0, -1), merged([first.at(-1), second[0]], ({ values }) => values[0]), ...second.slice(1)];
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
