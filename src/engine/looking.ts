/** Snapshots and deltas: what the caller is told about the screen. */

import { actionNamed } from "../core/declared.ts";
import { deltaBetween } from "../core/delta.ts";
import { HandeyeError } from "../core/errors.ts";
import { describeMore, type Line, toLines } from "../core/lines.ts";
import { flatten, type UiNode } from "../core/node.ts";
import type { Progress } from "../core/progress.ts";
import type { Channel, Observation } from "../core/surface.ts";
import { plural, quote } from "../core/text.ts";
import { actionsHolding, briefly, inFull } from "./calls/listing.ts";
import { paginate, REPLY_LIMIT, splitLongTexts } from "./paging.ts";
import { resolve } from "./resolve.ts";
import { headerOf, type LastLook, type Target } from "./target.ts";

export interface SnapshotRequest {
  find?: string;
  within?: string;
  full?: boolean;
  page?: number;
  boxes?: boolean;
  channel?: Channel;
}

/** Leaves room for the header, the footer and notes. */
const PAGE_ROOM = REPLY_LIMIT - 1500;
/** A search for a common word should not cost a whole reply. */
const FIND_ROOM = 6000;
const SCREEN_LIMITS = { textLimit: 4000, valueLimit: 400 };
const NO_LIMITS = { textLimit: Number.POSITIVE_INFINITY, valueLimit: Number.POSITIVE_INFINITY };
const EXCERPT = 240;
/** Reading a very large document whole is slow by nature, whatever the user's timeout. */
const WHOLE_READ_MS = 30_000;

export function allowWholeRead(progress: Progress): Progress {
  return progress.allow(Math.max(progress.patienceMs, WHOLE_READ_MS));
}

function linesOf(
  target: Target,
  observation: Observation,
  nodes: UiNode[],
  limits: typeof NO_LIMITS,
  actions: Line[] = briefly(observation.actions ?? []),
): Line[] {
  const lines = toLines(nodes, { idOf: (node) => target.ids.idFor(node), ...limits });
  const isCut = ({ name, value = "", cells = [] }: UiNode): boolean =>
    value.length > limits.valueLimit || [name, ...cells].some((text) => text.length > limits.textLimit);
  const omissions = [...observation.omissions];
  if (limits !== NO_LIMITS && flatten(nodes).some(isCut))
    omissions.push("… marks a cut; snapshot with within or full gives the whole text");
  const more = describeMore(observation.more);
  const footers = omissions.map((omission) => ({ text: `(${omission})` }));
  return [...lines, ...actions, ...footers, ...(more ? [{ text: more, slot: "more" }] : [])];
}

export async function lookAtScreen(target: Target, progress: Progress): Promise<LastLook> {
  const observation = await target.observe({ extent: "screen" }, progress);
  const lines = linesOf(target, observation, observation.nodes, SCREEN_LIMITS);
  return { document: observation.document, header: headerOf(target.id, observation), lines };
}

function keepPages(target: Target, request: SnapshotRequest, header: string, lines: Line[], room: number): string[] {
  const bodies = paginate(
    lines.map((line) => line.text),
    room,
  );
  const pages = bodies.map((body, i) => {
    const next =
      i + 1 < bodies.length
        ? `; for the next, snapshot with ${Object.keys(request).length > 0 ? "the same arguments and " : ""}page ${i + 2}`
        : "";
    return [
      header,
      body || "(nothing is shown)",
      ...(bodies.length > 1 ? [`(page ${i + 1} of ${bodies.length}${next})`] : []),
    ].join("\n");
  });
  if (pages.length > 1) target.reading = { request: JSON.stringify(request), pages };
  else if (target.reading?.request === JSON.stringify(request)) target.reading = undefined;
  return pages;
}

/** Of a long text, the part around the match. */
function excerpt(node: UiNode, wanted: string): UiNode {
  const children = node.children?.map((child) => excerpt(child, wanted));
  if (node.actionable || node.name.length <= EXCERPT) return { ...node, children };
  const start = Math.max(0, node.name.toLowerCase().indexOf(wanted.toLowerCase()) - EXCERPT / 3);
  const end = start + EXCERPT + wanted.length;
  return {
    ...node,
    children,
    name: `${start > 0 ? "…" : ""}${node.name.slice(start, end)}${end < node.name.length ? "…" : ""}`,
  };
}

/** A result can still be read when its action has gone. */
async function describeAction(target: Target, name: string, progress: Progress): Promise<Line[] | undefined> {
  const action = actionNamed((await target.surface.actions?.(progress)) ?? [], name);
  const results = target.calls.keptLines(action?.name ?? name).map((text) => ({ text }));
  if (action) target.checkAllowed();
  return action || results.length > 0 ? [...(action ? inFull(action) : []), ...results] : undefined;
}

async function readPages(target: Target, request: SnapshotRequest, progress: Progress): Promise<string[]> {
  const { find, full, boxes } = request;
  if (find === undefined && request.within === undefined && !full && !boxes) {
    target.lastLook = await lookAtScreen(target, progress);
    return keepPages(target, request, target.lastLook.header, target.lastLook.lines, PAGE_ROOM);
  }

  const aboutAction = request.within !== undefined && (await describeAction(target, request.within, progress));
  if (aboutAction) return keepPages(target, request, target.header, aboutAction, PAGE_ROOM);

  const within =
    request.within === undefined ? undefined : (await resolve(target, request.within, "read", progress)).key;
  const isScreen = find === undefined && within === undefined && !full;
  const scope = { extent: isScreen ? "screen" : "all", find, within, bounds: boxes, unfolds: !isScreen } as const;
  const observation = await target.observe(scope, isScreen ? progress : allowWholeRead(progress));
  const header = headerOf(target.id, observation);
  const actions = within === undefined ? (observation.actions ?? []) : [];
  if (find === undefined) {
    const lines = isScreen
      ? linesOf(target, observation, observation.nodes, SCREEN_LIMITS)
      : linesOf(
          target,
          observation,
          splitLongTexts(observation.nodes, target.secrets.redactor),
          NO_LIMITS,
          actions.flatMap((action) => inFull(action)),
        );
    return keepPages(target, request, header, lines, PAGE_ROOM);
  }
  const found = actionsHolding(actions, find);
  const count = (observation.matches ?? 0) + found.length;
  const summary =
    count === 0
      ? `(no match for ${quote(find, 80)}; try fewer words${observation.kind === "app" ? "" : ", open what is collapsed, or scroll if more loads as you go"})`
      : `(${count} ${count === 1 ? "match" : "matches"})`;
  const lines = linesOf(
    target,
    observation,
    observation.nodes.map((node) => excerpt(node, find)),
    SCREEN_LIMITS,
    found.flatMap((action) => inFull(action)),
  );
  return keepPages(target, request, header, [{ text: summary }, ...lines], FIND_ROOM);
}

export async function snapshot(
  target: Target,
  { page = 1, find, within, full, boxes, channel }: SnapshotRequest,
  progress: Progress,
): Promise<string> {
  const request: SnapshotRequest = JSON.parse(
    JSON.stringify({ find, within, full: full || undefined, boxes: boxes || undefined, channel }),
  );
  const kept = page > 1 && target.reading?.request === JSON.stringify(request) ? target.reading.pages : undefined;
  const earlier = target.channel;
  target.channel = channel;
  const pages =
    kept ??
    (await readPages(target, request, progress).catch((error) => {
      target.channel = earlier;
      throw error;
    }));
  const text = pages[page - 1];
  if (text === undefined) throw new HandeyeError(`There is no page ${page}: this has ${plural(pages.length, "page")}.`);
  return text;
}

/** What `look` adds to what the caller last saw: a delta, or the snapshot where that is shorter. */
export function describeChange(target: Target, look: LastLook, room: number): string {
  const before = target.lastLook;
  target.lastLook = look;
  const delta = before?.document === look.document ? deltaBetween(before.lines, look.lines) : undefined;
  const text = [...(before?.header === look.header ? [] : [`~ ${look.header}`]), ...(delta ?? [])].join("\n");
  const snapshotLength = look.lines.reduce((length, line) => length + line.text.length + 1, look.header.length);
  if (delta && text.length <= Math.min(snapshotLength, room)) return text;
  return keepPages(target, {}, look.header, look.lines, Math.min(room, PAGE_ROOM))[0] as string;
}
