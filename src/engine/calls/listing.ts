/** Declared actions in a snapshot. */

import { actionDetails, actionLine, type DeclaredAction } from "../../core/declared.ts";
import type { Line } from "../../core/lines.ts";
import { fold } from "../../core/search.ts";
import { plural } from "../../core/text.ts";

/** A page with very many must leave room for its elements. */
const SCREEN_ROOM = 10_000;

const lineOf = (action: DeclaredAction): Line => ({ text: actionLine(action), slot: `action ${action.name}` });

/** One line each. */
export function briefly(actions: DeclaredAction[]): Line[] {
  const lines: Line[] = [];
  let used = 0;
  for (const action of actions) {
    const line = lineOf(action);
    used += line.text.length;
    if (used > SCREEN_ROOM) break;
    lines.push(line);
  }
  const rest = actions.length - lines.length;
  const footer = { text: `(${plural(rest, "more action")}; snapshot with find or full gives them)`, slot: "actions" };
  return rest > 0 ? [...lines, footer] : lines;
}

export function inFull(action: DeclaredAction): Line[] {
  return [lineOf(action), ...actionDetails(action).map((text) => ({ text }))];
}

export function actionsHolding(actions: DeclaredAction[], text: string): DeclaredAction[] {
  const wanted = fold(text);
  return actions.filter((action) => inFull(action).some((line) => fold(line.text).includes(wanted)));
}
