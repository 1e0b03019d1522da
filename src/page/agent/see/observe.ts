import { intersect, type Rect } from "../../../core/geometry.ts";
import { flatten, type More, type UiNode } from "../../../core/node.ts";
import { findText, keepOnly } from "../../../core/search.ts";
import type { Scope } from "../../../core/surface.ts";
import { ancestorsOf, boxOf, viewport } from "../dom.ts";
import { elementOf, keyOf } from "../registry.ts";
import { rememberingAncestors } from "./ancestry.ts";
import { markIfBlind } from "./blind.ts";
import { pathsTo } from "./culling.ts";
import { type Draft, draftOf, moreIn } from "./draft.ts";
import { addExtras } from "./extras.ts";
import { optionLabel, statesOf } from "./fields.ts";
import { unfold } from "./folds.ts";
import { ItemReader } from "./items.ts";
import { putDialogFirst } from "./modals.ts";
import { isControl } from "./roles.ts";
import { Sieve } from "./sieve.ts";
import { straysOn } from "./strays.ts";
import { subjectOf } from "./subjects.ts";
import { Walk } from "./walk.ts";

/** A node as it leaves the page. A frame's content is fetched from that frame. */
export interface PageNode extends UiNode {
  frameClip?: Rect;
  children?: PageNode[];
}

export interface FrameScope extends Scope {
  /** The part of this frame's viewport that is on screen. */
  clip?: Rect;
}

export interface FrameView {
  title: string;
  nodes: PageNode[];
  more?: More;
  matches?: number;
  omissions: string[];
  cut?: string;
}

interface Look {
  drafts: Draft[];
  cut?: string;
  isBlocked?: boolean;
}

export interface ScreenLook extends Look {
  /** Every element that may be on screen, with or without a line of its own. */
  elements: Set<Element>;
}

/** Matches past this many are counted, not returned. */
const MAX_MATCHED_NODES = 2000;

const ESCAPEES_KEPT = 100;

/** What was on screen although its ancestors were not, and was no known stray. Kept, so that a page is not walked twice each time. */
let escapees: Element[] = [];
/** A mere scroll brings up no escapee that is not known, and the search for them is the dearest part of a look. */
let areEscapeesKnown = false;

/** Call this when the document has changed or has had input. */
export function expectEscapees(): void {
  areEscapeesKnown = false;
}

export function lookAtScreen(clip: Rect = viewport()): ScreenLook {
  const screen = intersect(clip, viewport());
  if (!document.documentElement) return { drafts: [], elements: new Set() };
  escapees = escapees.filter((element) => element.isConnected).slice(-ESCAPEES_KEPT);
  const strays = straysOn(screen);
  let walk = new Walk(screen, pathsTo([...strays, ...escapees]));
  let drafts = walk.read(document.documentElement);
  const found = areEscapeesKnown
    ? []
    : walk.culled.findEscapees(screen).filter((element) => !escapees.includes(element));
  areEscapeesKnown = window === top && document.readyState === "complete";
  if (found.length > 0) {
    escapees.push(...found);
    walk = new Walk(screen, pathsTo([...strays, ...escapees]));
    drafts = walk.read(document.documentElement);
  }
  return { ...putDialogFirst(drafts), cut: walk.cut, elements: walk.culled.visited };
}

function lookAtAll(): Look {
  const walk = new Walk(undefined);
  return { ...putDialogFirst(walk.read(document.documentElement)), cut: walk.cut };
}

/** A sieve can only miss matches, so where it finds none, or a dialog may block the page, all is read. */
function lookFor(find: string): Look {
  const sieve = Sieve.for(find);
  const walk = sieve && new Walk(undefined, undefined, sieve);
  const drafts = walk?.read(document.documentElement) ?? [];
  const isEnough = findText(drafts, find).count > 0 && !flatten(drafts).some(({ role }) => role.endsWith("dialog"));
  return walk && isEnough ? { drafts, cut: walk.cut } : lookAtAll();
}

function lookAt({ extent, within, find, keepsRecords, clip }: FrameScope): Look {
  if (within !== undefined) return lookWithin(elementOf(within));
  if (extent === "screen") return lookAtScreen(clip);
  return find === undefined || keepsRecords ? lookAtAll() : lookFor(find);
}

function lookWithin(root: Element): Look {
  if (root instanceof HTMLSelectElement) {
    const children = [...root.options].map(
      (option): Draft => ({
        source: option,
        role: "option",
        name: optionLabel(option),
        states: statesOf(option, "option"),
      }),
    );
    return { drafts: [{ ...draftOf(root), options: undefined, children }] };
  }
  const walk = new Walk(undefined);
  return { drafts: walk.read(root), cut: walk.cut };
}

export function publish(
  drafts: Draft[],
  scope: Pick<Scope, "find" | "bounds" | "keepsRecords"> = {},
  items = new ItemReader(scope.keepsRecords),
): PageNode[] {
  return drafts.map(({ source, itemBox, children, ...node }) => {
    const published: PageNode = node;
    // Found text has a key, so that a step can be aimed at it although it has no number.
    if (node.actionable || children || node.role === "iframe" || scope.find !== undefined)
      published.key = keyOf(source);
    if (itemBox) published.item = items.read(itemBox);
    else if (node.actionable && (node.role === "clickable" || isControl(source, node.role)))
      published.item = subjectOf(source, node.role, scope.keepsRecords);
    if (scope.bounds) published.bounds = boxOf(source);
    if (children?.length) published.children = publish(children, scope, items);
    return published;
  });
}

function lacksRows(table: Element): boolean {
  const count = Number(table.ariaRowCount);
  return count < 0 || count > table.querySelectorAll('tr, [role="row"]').length;
}

export function observe(scope: FrameScope): FrameView {
  return rememberingAncestors(() => viewOf(scope));
}

function viewOf(scope: FrameScope): FrameView {
  if (!document.documentElement) return { title: "", nodes: [], omissions: [] };
  const isScreen = scope.extent === "screen" && scope.within === undefined;
  const look = lookAt(scope);
  const view: FrameView = { title: document.title, nodes: [], omissions: [], cut: look.cut };
  if (view.cut) view.omissions.push(view.cut);
  if (look.isBlocked) view.omissions.push("the dialog blocks the rest of the page");
  else if (isScreen) view.more = moreIn(document.scrollingElement ?? document.documentElement, { x: true, y: true });

  let { drafts } = look;
  flatten(drafts).forEach(markIfBlind);
  if (scope.unfolds) unfold(drafts, scope.find);
  const isUnloaded = (frame: HTMLIFrameElement): boolean => frame.contentDocument?.URL === "about:blank";
  if (
    scope.unfolds &&
    [...document.querySelectorAll<HTMLIFrameElement>('iframe[loading="lazy"][src]')].some(isUnloaded)
  )
    view.omissions.push("a frame loads only once it is scrolled to, and is left out");
  if (scope.unfolds && scope.within === undefined && [...document.querySelectorAll("[aria-rowcount]")].some(lacksRows))
    view.omissions.push("a table holds only the rows that it is scrolled to");
  if (scope.find !== undefined) {
    const matches = findText(drafts, scope.find);
    const found = [...matches.nodes].slice(0, MAX_MATCHED_NODES);
    const records = new Set(scope.keepsRecords ? found.flatMap(({ source }) => ancestorsOf(source)) : []);
    const others = flatten(drafts).filter(
      (draft) =>
        draft.role === "iframe" ||
        draft.isBlind ||
        (scope.keepsRecords && draft.actionable && (!draft.itemBox || records.has(draft.itemBox))),
    );
    drafts = keepOnly(drafts, new Set([...found, ...others]));
    view.matches = matches.count;
    if (matches.nodes.size > MAX_MATCHED_NODES)
      view.omissions.push(`only the first ${MAX_MATCHED_NODES} matches are listed`);
  }
  addExtras(flatten(drafts), scope);
  view.nodes = publish(drafts, scope);
  return view;
}
