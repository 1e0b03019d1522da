/** GTK 4 gives a page that was shown once its old place and states for ever after. Only a hit test tells that it is hidden. */

import { areaOf, centreOf, intersect, type Point, type Rect } from "../../../../core/geometry.ts";
import type { TreeNode } from "../platform.ts";

/** Pages with no object of their own are known by filling the same place, to this share. */
const LEAST_SHARED = 0.8;

/** Whether the point meets this object or anything in it. */
type HitTest = (node: TreeNode, point: Point) => Promise<boolean>;

function fillOnePlace(a: Rect | undefined, b: Rect | undefined): boolean {
  return !!a && !!b && areaOf(intersect(a, b)) >= Math.max(areaOf(a), areaOf(b)) * LEAST_SHARED;
}

export async function withoutHiddenPages(siblings: TreeNode[], isHit: HitTest): Promise<TreeNode[]> {
  const boxes = siblings.filter(({ role, children }) => role === "container" && children.length > 0);
  const pages = boxes.filter(
    (box) => !box.bounds || boxes.some((other) => other !== box && fillOnePlace(box.bounds, other.bounds)),
  );
  if (pages.length < 2) return siblings;
  const hits = await Promise.all(
    pages.map((page) => {
      const widget = page.bounds ? page : page.children[0];
      return !widget?.bounds || isHit(widget, centreOf(widget.bounds));
    }),
  );
  // Nothing is hit in a stack that is itself hidden, or disabled.
  return hits.includes(true) ? siblings.filter((node) => hits[pages.indexOf(node)] !== false) : siblings;
}
