/** Finds the element that `on` names, and makes sure that it still is that element. */

import { HandeyeError } from "../core/errors.ts";
import { labelInContext } from "../core/lines.ts";
import { flatten, type UiNode } from "../core/node.ts";
import type { Progress } from "../core/progress.ts";
import { fold } from "../core/search.ts";
import { quote } from "../core/text.ts";
import {
  agreesWith,
  bestMatches,
  type Description,
  fitsOnlyInPart,
  isInRow,
  nameIn,
  type Purpose,
  parseDescription,
} from "./description.ts";
import { type Meaning, meansTheSame } from "./ids.ts";
import type { Target } from "./target.ts";

const CANDIDATES_LISTED = 8;

export interface Resolved extends Meaning {
  /** Plain text has none. */
  id?: number;
  /** The description's name, where that is only a part of the element's. */
  words?: string;
  /** The description's row, where that is only a part of a cell. */
  rowWords?: string;
}

/** The number in `4`, `[4]` or a whole line that was copied from a snapshot. */
export function idIn(on: string): number | undefined {
  const digits = /^\s*(?:(\d+)\s*$|\[(\d+)\](?:\s|$))/.exec(on);
  return digits ? Number(digits[1] ?? digits[2]) : undefined;
}

function byId(target: Target, id: number, on: string): Resolved {
  const meaning = target.ids.meaningOf(id);
  const label = on.replace(/^\s*\[?\d+\]?/, "").trim();
  // The caller has read the label with secrets replaced by their names.
  const asShown = (text: string): string => target.secrets.redactor.inText(text);
  // "Keep" may be short for "Keep all", but not where another control has just that name.
  const isAnothers = (own: Meaning): boolean =>
    fold(own.name) !== fold(nameIn(label)) && target.ids.hasNamed(own.role, nameIn(label));
  if (meaning && label && (!agreesWith(meaning, label, asShown) || isAnothers(meaning)))
    throw new HandeyeError(
      `[${id}] is ${labelInContext(meaning)}, not ${quote(label, 80)}; give the right number, or the description alone`,
    );
  if (meaning) return { ...meaning, id };
  throw new HandeyeError(
    target.ids.wasGiven(id)
      ? `[${id}] was on an earlier page; take a new snapshot`
      : `there is no [${id}] in [${target.id}]; take a snapshot and use one of its numbers`,
  );
}

export function listCandidates(target: Target, nodes: UiNode[]): string {
  const candidates = nodes.slice(0, CANDIDATES_LISTED).map((node) => {
    const id = target.ids.idFor(node);
    const isOnScreen = id !== undefined && target.lastLook?.lines.some((line) => line.id === id);
    return { text: `${id === undefined ? "" : `[${id}] `}${labelInContext(node)}`, isOnScreen };
  });
  const isMixed = candidates.some(({ isOnScreen }) => !isOnScreen);
  const listed = candidates.map(({ text, isOnScreen }) => (isOnScreen && isMixed ? `${text} (on screen)` : text));
  return listed.join(", ") + (nodes.length > listed.length ? " and more" : "");
}

export async function matchesFor(
  target: Target,
  description: Description,
  purpose: Purpose,
  progress: Progress,
): Promise<{ best: UiNode[]; near: UiNode[]; cut?: string }> {
  const find = description.context ?? description.name;
  const scope = { extent: "all", find: find || undefined, keepsRecords: description.context !== undefined } as const;
  const { nodes, cut } = await target.observe({ ...scope, skipsPixels: true }, progress);
  const matches = bestMatches(nodes, description, purpose);
  const isCertain = matches.best.some((node) => node.actionable && !fitsOnlyInPart(node, description.name));
  if (isCertain || !flatten(nodes).some((node) => node.isBlind)) return { ...matches, cut };
  return bestMatches((await target.observe(scope, progress)).nodes, description, purpose);
}

export async function resolve(target: Target, on: string, purpose: Purpose, progress: Progress): Promise<Resolved> {
  if (target.surface.describe().kind === "app")
    throw new HandeyeError(
      purpose === "read"
        ? `there is no action ${quote(on, 80)} now; take a snapshot to see what is there`
        : "it is an app, which has actions and no elements; use a call step",
    );
  const id = idIn(on);
  if (id !== undefined) return byId(target, id, on);

  let near: UiNode[] = [];
  let cut: string | undefined;
  for (const description of parseDescription(on)) {
    const matches = await matchesFor(target, description, purpose, progress);
    const [node, another] = matches.best;
    if (another)
      throw new HandeyeError(
        `${quote(on, 80)} fits several: ${listCandidates(target, matches.best)}; use one's number`,
      );
    const words = node && fitsOnlyInPart(node, description.name) ? description.name : undefined;
    const rowWords = node && !isInRow(node, description.context) ? description.context : undefined;
    if (node) return { ...node, key: node.key as string, id: target.ids.idFor(node), words, rowWords };
    if (near.length === 0) near = matches.near;
    cut ??= matches.cut;
  }
  const hint =
    near.length > 0 ? `; close are ${listCandidates(target, near)}` : "; take a snapshot to see what is there";
  throw new HandeyeError(`nothing fits ${quote(on, 80)}${cut ? `, though ${cut}` : ""}${hint}`);
}

/** Brings the element into view, and refuses unless it still means what it did. Gives it as it is now. */
export async function confirm(target: Target, resolved: Resolved, progress: Progress): Promise<UiNode> {
  const node = await target.reveal(resolved.key, progress);
  if (!node) throw new HandeyeError(`${labelInContext(resolved)} is no longer there; take a new snapshot`);
  if (resolved.id === undefined || meansTheSame(resolved, node)) return node;
  const newId = target.ids.idFor(node);
  throw new HandeyeError(
    `it was ${labelInContext(resolved)} and is now ${newId === undefined ? "" : `[${newId}] `}${labelInContext(node)}; take a new snapshot and choose again`,
  );
}
