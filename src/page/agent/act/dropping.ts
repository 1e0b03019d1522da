/** The page's half of a drag, once the load is over its drop place. */

import { centreOf, holdsPoint, intersect, type Point } from "../../../core/geometry.ts";
import { allAnimations, animationsEnd, endingSoon } from "../animations.ts";
import { within } from "../clock.ts";
import { boxOf, viewport } from "../dom.ts";
import { elementOf } from "../registry.ts";
import { bringIntoView } from "./aim.ts";

const POLL_MS = 60;
/** A sortable list may take a wrong turn while its items slide, and mends that at its first poll after they have. */
const REORDERING_MS = 260;
const LONGEST_HOVER_MS = 1500;

/** The middle of a drop place. What is being dragged lies over it, so a cover is no obstacle. */
export async function aimDrop(key: string): Promise<Point> {
  const element = elementOf(key);
  if (!holdsPoint(viewport(), centreOf(boxOf(element)))) await bringIntoView(element, false);
  return centreOf(intersect(boxOf(element), viewport()));
}

function movesElement(records: MutationRecord[]): boolean {
  const removed = new Set(records.flatMap(({ removedNodes }) => [...removedNodes]));
  return records.some(({ addedNodes }) => [...addedNodes].some((node) => node instanceof Element && removed.has(node)));
}

/** Libraries look for the drop place on a timer, and not while its neighbours are still moving aside. */
export async function hoverWithLoad(): Promise<void> {
  let hasReordered = false;
  const observer = new MutationObserver((records) => {
    hasReordered ||= movesElement(records);
  });
  observer.observe(document, { childList: true, subtree: true });
  await within(POLL_MS, () => {});
  await animationsEnd(allAnimations().filter(endingSoon));
  for (const end = performance.now() + LONGEST_HOVER_MS; hasReordered && performance.now() < end; ) {
    hasReordered = false;
    await within(REORDERING_MS, () => {});
  }
  observer.disconnect();
}
