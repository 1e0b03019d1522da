/** What differs between two samples of a window. */

import { areaOf, grow, overlaps, type Rect, scaleRect, shift } from "../../../core/geometry.ts";
import { flatten, type UiNode } from "../../../core/node.ts";
import type { Effect } from "../../../core/surface.ts";
import { changedPatches } from "../../../sight/difference.ts";
import type { Sample } from "./bound-window.ts";

const FOCUS_RING = 6;

export interface Watching {
  /** Where hover, press and focus may restyle things. */
  dressing: Rect[];
  /** Moving the focus or the caret is an effect. */
  focusCounts: boolean;
  /** Text goes in, whether or not the tree shows it. */
  isTyping?: boolean;
  /** The node that the step is aimed at. */
  key?: string;
}

export interface Change {
  effect: Effect;
  /** The node, or the pixels. */
  key?: string;
  box?: Rect;
  /** A clock or an animation could have done it. */
  mayBeAmbient: boolean;
}

function lineOf({ role, name, value, cells, states, concealed }: UiNode): string {
  return JSON.stringify([role, name, value, cells, concealed, states?.filter((state) => state !== "focused")]);
}

const withoutNumbers = (line: string): string => line.replace(/[\d.]+/g, "");

/** A web view's clock is a new node at each tick, so a text that the `other` sample lacks is known by its words and height. */
function nodesByKey(sample: Sample, other: Sample): Map<string, UiNode> {
  const nodes = new Map<string, UiNode>();
  for (const node of flatten(sample.content.nodes)) {
    const isLasting = node.actionable || other.content.sources.has(node.key ?? "");
    let key = (isLasting && node.key) || `${withoutNumbers(lineOf(node))} ${node.bounds?.y}`;
    while (nodes.has(key)) key += "+";
    nodes.set(key, node);
  }
  return nodes;
}

function treeChanges(before: Sample, after: Sample, { focusCounts }: Watching): Change[] {
  const [old, now] = [nodesByKey(before, after), nodesByKey(after, before)];
  const changes = [...new Set([...old.keys(), ...now.keys()])].flatMap((key): Change[] => {
    const [was, is] = [old.get(key), now.get(key)].map((node) => (node ? lineOf(node) : "")) as [string, string];
    return was === is
      ? []
      : [
          {
            effect: { kind: "content" },
            key,
            box: (now.get(key) ?? old.get(key))?.bounds,
            mayBeAmbient: withoutNumbers(was) === withoutNumbers(is),
          },
        ];
  });
  const [was, is] = [before, after].map(({ content }) =>
    [...content.sources.values()].findLast(({ states }) => states.includes("focused")),
  );
  if ((focusCounts || is?.isEditable) && (was?.key !== is?.key || was?.selection !== is?.selection))
    changes.push({ effect: { kind: "focus" }, mayBeAmbient: false });
  return changes;
}

function pixelChanges(before: Sample, after: Sample, { dressing, focusCounts }: Watching): Change[] {
  if (!before.raster || !after.raster) return [];
  const { area } = after.group;
  const density = after.raster.width / area.width;
  const patches = changedPatches(before.raster, after.raster).map(({ box, shape }) => ({
    shape,
    box: shift(scaleRect(box, 1 / density), area.x, area.y),
  }));
  // A caret that blinks is one stroke, and one that moves is two.
  const hasCaretMoved = focusCounts && patches.filter(({ shape }) => shape === "caret").length > 1;
  const isDressing = (box: Rect): boolean =>
    dressing.some((part) => areaOf(box) <= areaOf(grow(part, FOCUS_RING * 2)) && overlaps(grow(part, FOCUS_RING), box));
  return patches
    .filter(({ box, shape }) => (shape === "caret" ? hasCaretMoved : shape === "ring" ? focusCounts : !isDressing(box)))
    .map(({ box }) => ({ effect: { kind: "pixels", detail: "only in its pixels" }, box, mayBeAmbient: true }));
}

export function changesBetween(before: Sample, after: Sample, watching: Watching): Change[] {
  const outline = ({ group }: Sample): string =>
    JSON.stringify((group.windows.length > 0 ? group.windows : group.all).map(({ id, bounds }) => [id, bounds]));
  const siblings = ({ group }: Sample): number => group.all.filter(({ pid }) => pid === group.windows[0]?.pid).length;
  if (outline(before) !== outline(after) || siblings(after) > siblings(before))
    return [{ effect: { kind: "dialog" }, mayBeAmbient: false }];
  const [oldTitle = "", title = ""] = [before, after].map(({ group }) => group.windows[0]?.title);
  const inTitle: Change[] =
    title === oldTitle
      ? []
      : [
          {
            effect: { kind: "content" },
            key: "title",
            mayBeAmbient: title.replace(/\d/g, "") === oldTitle.replace(/\d/g, ""),
          },
        ];
  const inTree = treeChanges(before, after, watching);
  // The pixels of what the tree has told are the same change.
  const isTold = ({ box }: Change): boolean => inTree.some((change) => change.box && box && overlaps(change.box, box));
  return [...inTitle, ...inTree, ...pixelChanges(before, after, watching).filter((change) => !isTold(change))];
}

export function hasEditedText(before: Sample, after: Sample): boolean {
  return [...before.content.sources.values()].some(({ key, isEditable, states, value }) => {
    const now = isEditable && states.includes("focused") && after.content.sources.get(key);
    return now && now.value !== value;
  });
}
