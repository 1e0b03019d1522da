/** What the mouse and the keyboard have in common. */

import type { Point } from "../../../src/core/geometry.ts";
import { ancestorsOf } from "../../../src/page/agent/dom.ts";

export function modifiersOf(bits = 0): Record<"altKey" | "ctrlKey" | "metaKey" | "shiftKey", boolean> {
  return { altKey: (bits & 1) > 0, ctrlKey: (bits & 2) > 0, metaKey: (bits & 4) > 0, shiftKey: (bits & 8) > 0 };
}

/** Scrolls the nearest pane that can go that way. */
export function scrollFrom(start: Element, { x: left, y: top }: Point): void {
  const panes = ancestorsOf(start).filter((element) => /auto|scroll/.test(getComputedStyle(element).overflow));
  for (const pane of [...panes, document.scrollingElement ?? []].flat()) {
    const before = [pane.scrollLeft, pane.scrollTop].join();
    pane.scrollBy({ left, top, behavior: "instant" });
    if ([pane.scrollLeft, pane.scrollTop].join() !== before) return;
  }
}
