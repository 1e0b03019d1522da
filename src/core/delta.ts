import { diffArrays } from "diff";
import type { Line } from "./lines.ts";

/** Past this many edits the snapshot is the shorter account, so the search may stop. */
const MAX_EDITS = 600;

/**
 * What turns one look into the next: `+` and `~` lines in reading order, then `-` lines.
 * Gives nothing when the two have too little in common.
 */
export function deltaBetween(before: Line[], after: Line[]): string[] | undefined {
  const identity = (line: Line): number | string => line.id ?? line.slot ?? line.text;
  const changes = diffArrays(before.map(identity), after.map(identity), { maxEditLength: MAX_EDITS });
  if (!changes) return undefined;

  const signs = new Map<Line, "+" | "~">();
  const removed: Line[] = [];
  let oldIndex = 0;
  let newIndex = 0;
  for (const change of changes) {
    const oldLines = change.added ? [] : before.slice(oldIndex, oldIndex + change.count);
    const newLines = change.removed ? [] : after.slice(newIndex, newIndex + change.count);
    oldIndex += oldLines.length;
    newIndex += newLines.length;
    if (change.removed) removed.push(...oldLines);
    newLines.forEach((line, i) => {
      if (change.added) signs.set(line, "+");
      else if (line.text !== oldLines[i]?.text) signs.set(line, "~");
    });
  }

  // An element that has only moved is neither new nor gone.
  const [oldIds, newIds] = [before, after].map((lines) => new Set(lines.flatMap((line) => line.id ?? [])));
  for (const line of signs.keys()) if (line.id !== undefined && oldIds?.has(line.id)) signs.set(line, "~");
  const gone = removed.filter((line) => line.id === undefined || !newIds?.has(line.id));

  // An indented line would seem to belong to whatever is printed above it, so its group is repeated.
  for (const line of signs.keys()) {
    if (line.parent && !signs.has(line.parent)) signs.set(line.parent, "~");
  }
  const present = after.filter((line) => signs.has(line)).map((line) => `${signs.get(line)} ${line.text}`);
  return [...present, ...gone.map((line) => `- ${line.text}`)];
}
