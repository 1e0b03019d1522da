import { areaOf, centreOf, intersect, type Rect, scaleRect, shift } from "../../../core/geometry.ts";
import { flatten } from "../../../core/node.ts";
import type { NativeWindow, TreeNode } from "./platform.ts";

/** A frame or a shadow makes a window this much larger or smaller than its tree says. Scaling makes it more. */
const LEAST_SCALING = 1.2;
const LEAST_FIT = 0.35;
const TITLE_BAR = 30;

/**
 * Puts a tree's bounds into physical pixels of the screen. Toolkits give logical pixels on a scaled display, and
 * GTK 4 and everything on Wayland count from the window's corner. The real window tells both.
 */
export function placeTree(root: TreeNode, { bounds: real }: NativeWindow): TreeNode {
  const said = root.bounds;
  if (!said || said.width === 0 || said.height === 0) return root;
  const ratio = Math.min(real.width / said.width, real.height / said.height);
  const scale = ratio > LEAST_SCALING ? Math.round(ratio * 4) / 4 : 1;
  const scaled = scaleRect(said, scale);
  const isRelative = said.x === 0 && said.y === 0 && scaled.width <= real.width + scale;
  if (scale === 1 && !isRelative) return root;
  const gap = { x: centreOf(real).x - centreOf(scaled).x, y: centreOf(real).y - centreOf(scaled).y };
  // Where monitors differ in scale, logical places are no multiple of the physical ones, so the window is the anchor.
  const { x, y } = isRelative || Math.hypot(gap.x, gap.y) > TITLE_BAR * scale ? gap : { x: 0, y: 0 };
  const place = (node: TreeNode, outerFactor: number): void => {
    const factor = node.isPhysical ? 1 : outerFactor;
    node.bounds &&= shift(scaleRect(node.bounds, factor), x, y);
    for (const child of node.children) place(child, factor);
  };
  place(root, scale);
  return root;
}

/**
 * A menu may hang in its owner's tree, and GTK 4 then says wrongly where it is. Finds it by its size, moves it to its
 * window, and gives it.
 */
export function placeMenu(roots: TreeNode[], { bounds: real }: NativeWindow): TreeNode | undefined {
  const menu = flatten(roots).find(({ bounds }) => bounds?.width === real.width && bounds.height === real.height);
  if (!menu?.bounds) return undefined;
  const [x, y] = [real.x - menu.bounds.x, real.y - menu.bounds.y];
  for (const node of flatten([menu])) node.bounds &&= shift(node.bounds, x, y);
  return menu;
}

/** Takes the top of a tree that stands for this window out of the list. */
export function takeMatch<Top extends { key: string; title: string; bounds?: Rect }>(
  tops: Top[],
  window: NativeWindow,
): Top | undefined {
  const fit = ({ key, title, bounds }: Top): number => {
    if (key === window.id) return Number.POSITIVE_INFINITY;
    const larger = Math.max(1, areaOf(window.bounds), bounds ? areaOf(bounds) : 0);
    const overlap = (box: Rect): number => areaOf(intersect(box, window.bounds)) / larger;
    const place = bounds ? overlap(bounds) + overlap({ ...bounds, x: window.bounds.x, y: window.bounds.y }) / 2 : 0;
    return place + Number(title !== "" && title === window.title);
  };
  const [best] = tops.toSorted((a, b) => fit(b) - fit(a));
  return best && fit(best) > LEAST_FIT ? tops.splice(tops.indexOf(best), 1)[0] : undefined;
}
