/** Keeps track of elements that stand apart from their parents, and so may be on screen when those are not. */

import { areaOf, overlaps, type Rect } from "../../../core/geometry.ts";
import { boxOf, parentOf, shadowOf } from "../dom.ts";

const FIRST_SEARCH = 30_000;
const LATER_SEARCH = 1000;
const MOST_KEPT = 1000;
/** These hold most of a large document's elements, and hardly ever a stray. */
const UNSEARCHED = new Set(["tr", "svg", "pre", "code", "select", "head"]);

const strays = new Set<Element>();
/** What has been added or restyled since the last search. Before the first, the whole document. */
let unsearched: Set<Element> | undefined;

export function noteIfStray(element: Element, { position }: CSSStyleDeclaration): void {
  if ((position !== "fixed" && position !== "absolute") || strays.has(element)) return;
  if (position === "absolute") {
    const [box, parent] = [boxOf(element), parentOf(element)];
    if (areaOf(box) <= 1 || !parent || overlaps(box, boxOf(parent))) return;
  }
  strays.add(element);
  if (strays.size > MOST_KEPT) strays.delete(strays.values().next().value as Element);
}

export function searchLater(node: Node): void {
  if (node instanceof Element && unsearched && unsearched.size < LATER_SEARCH) unsearched.add(node);
}

export function straysOn(screen: Rect): Element[] {
  const queue = unsearched ? [...unsearched] : [document.documentElement];
  const limit = unsearched ? LATER_SEARCH : FIRST_SEARCH;
  if (document.readyState !== "loading") unsearched = new Set();
  for (const element of queue) {
    if (UNSEARCHED.has(element.localName)) continue;
    noteIfStray(element, getComputedStyle(element));
    for (const root of [element, shadowOf(element)]) {
      for (let child = root?.firstElementChild; child && queue.length < limit; child = child.nextElementSibling)
        queue.push(child);
    }
  }
  for (const stray of strays) if (!stray.isConnected) strays.delete(stray);
  return [...strays].filter((stray) => overlaps(boxOf(stray), screen));
}
