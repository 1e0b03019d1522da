/** GTK 4 gives a page that was shown once its old place and states for ever after. Only a hit test tells that it is hidden. */

import { areaOf, centreOf, intersect, type Point, type Rect } from "../../../../core/geometry.ts";
import type { TreeNode } from "../platform.ts";

/** Where their holder does not say that it is a stack, pages are known by filling one place, to this share. */
const LEAST_SHARED = 0.8;

export interface Holder {
  isStack(): Promise<boolean>;
  /** Whether the point meets that child, or anything in it. */
  isHit(child: TreeNode, point: Point): Promise<boolean>;
}

const shareOf = (a: Rect, b: Rect): number => areaOf(intersect(a, b)) / Math.max(areaOf(a), areaOf(b));

function overlapping(nodes: TreeNode[], isEnough: (share: number) => boolean): TreeNode[] {
  const fromTop = nodes
    .flatMap((node) => (node.bounds ? { node, box: node.bounds } : []))
    .sort((a, b) => a.box.y - b.box.y);
  const found = new Set<TreeNode>();
  for (const [at, { node, box }] of fromTop.entries()) {
    // A list may have thousands of rows, so each is compared only with those that begin above its end.
    for (let i = at + 1, other = fromTop[i]; other && other.box.y < box.y + box.height; other = fromTop[++i]) {
      if (isEnough(shareOf(box, other.box))) found.add(node).add(other.node);
    }
  }
  return nodes.filter((node) => found.has(node));
}

export async function withoutHiddenPages(children: TreeNode[], holder: Holder): Promise<TreeNode[]> {
  const crowded = overlapping(children, (share) => share > 0);
  if (crowded.length === 0) return children;
  const boxes = crowded.filter((child) => child.role === "container" && child.children.length > 0);
  const pages = (await holder.isStack()) ? children : overlapping(boxes, (share) => share >= LEAST_SHARED);
  const hits = await Promise.all(pages.map((page) => !page.bounds || holder.isHit(page, centreOf(page.bounds))));
  // What is disabled is never hit, so where nothing is, the page in front is such a one.
  const shown = pages.filter((page, i) => (hits.includes(true) ? hits[i] : page.states.includes("disabled")));
  return shown.length > 0 ? children.filter((child) => shown.includes(child) || !pages.includes(child)) : children;
}
