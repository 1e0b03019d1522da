/** What keeps the cost of a look in step with the screen, and not with the document. */

import { areaOf, overlaps, type Rect } from "../../../core/geometry.ts";
import { boxOf, closest, elementAt, parentOf, plainRect, shadowOf } from "../dom.ts";

/** Up to this many children are simply all measured. */
export const LONG_LIST = 200;
const ORDER_SAMPLES = 12;
const HIDDEN_RUN = 20;
const LONG_TEXT = 1000;
const SCAN_BUDGET = 600;
const GRID = [0.03, 0.27, 0.5, 0.73, 0.97];

/** The first box at or after `index` that is drawn. */
function boxFrom(children: HTMLCollection, index: number): Rect | undefined {
  let child: Element | null | undefined = children[index];
  for (let tries = 0; child && tries < HIDDEN_RUN; tries++, child = child.nextElementSibling) {
    const box = boxOf(child);
    if (box.height > 0) return box;
  }
  return undefined;
}

function firstIndex(length: number, isPast: (index: number) => boolean): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * The stretch of a long list's children that can be in `clip`, found by bisection.
 * Gives nothing unless the children run from top to bottom.
 */
export function stretchInView(parent: ParentNode, clip: Rect): { first: Node | null; end: Node | null } | undefined {
  const { children } = parent;
  const { length } = children;
  let previousTop = Number.NEGATIVE_INFINITY;
  for (let sample = 0; sample < ORDER_SAMPLES; sample++) {
    const top = boxFrom(children, Math.floor((sample * length) / ORDER_SAMPLES))?.y;
    if (top === undefined || top < previousTop) return undefined;
    previousTop = top;
  }

  let isCertain = true;
  const startingPast = (y: number): number =>
    firstIndex(length, (index) => {
      const top = boxFrom(children, index)?.y;
      if (top === undefined && index + HIDDEN_RUN < length) isCertain = false;
      return top === undefined || top > y;
    });
  // The last line that starts above the clip may reach into it, with every child that stands on that line.
  let start = Math.max(0, startingPast(clip.y) - 1);
  const reachesClip = (box: Rect): boolean => box.height === 0 || box.y + box.height > clip.y;
  while (start > 0 && reachesClip(boxOf(children[start] as Element))) start--;
  const end = startingPast(clip.y + clip.height);
  if (!isCertain) return undefined;
  return { first: start === 0 ? parent.firstChild : (children[start] as Element), end: children[end + 1] ?? null };
}

const range = document.createRange();

/** The part of a text node that lies in `clip`, to the line. */
export function textInView(node: Text, clip: Rect): string {
  range.selectNodeContents(node);
  if (!overlaps(plainRect(range.getBoundingClientRect()), clip)) return node.data.trim() ? "" : node.data;
  if (node.length < LONG_TEXT) return node.data;
  const firstOffset = (isPast: (box: DOMRect) => boolean): number =>
    firstIndex(node.length, (offset) => {
      range.setStart(node, 0);
      range.setEnd(node, offset + 1);
      return isPast(range.getBoundingClientRect());
    });
  const start = firstOffset((box) => box.bottom > clip.y);
  const end = firstOffset((box) => box.bottom > clip.y + clip.height + 20);
  return `${start > 0 ? "…" : ""}${node.data.slice(start, end)}${end < node.length ? "…" : ""}`;
}

/** What a walk passed over because it lay outside the screen. */
export class Culled {
  readonly boxes: { element: Element; clip: Rect }[] = [];
  /** Lists of which only a stretch was looked at. */
  readonly lists = new Set<Element>();
  readonly visited = new Set<Element>();

  /**
   * Finds what is on screen although its ancestors are not, such as a fixed banner in the footer.
   * Small remainders are measured in full; larger ones near their top, and by probing the screen.
   */
  findEscapees(screen: Rect): Element[] {
    const found = new Set<Element>();
    const queue = this.boxes.slice();
    let budget = SCAN_BUDGET;
    for (const { element, clip } of queue) {
      for (
        let child = (shadowOf(element) ?? element).firstElementChild;
        child && budget > 0;
        child = child.nextElementSibling
      ) {
        budget--;
        const box = boxOf(child);
        const isOnScreen = areaOf(box) > 0 && overlaps(box, screen);
        if (isOnScreen && (overlaps(box, clip) || /fixed|absolute/.test(getComputedStyle(child).position)))
          found.add(child);
        else queue.push({ element: child, clip });
      }
      if (budget === 0) break;
    }
    if (budget === 0 || this.lists.size > 0) for (const element of this.probe(screen)) found.add(element);
    return [...found].filter((element) => !this.visited.has(element));
  }

  private probe(screen: Rect): Element[] {
    const culled = new Set(this.boxes.map(({ element }) => element));
    const points = GRID.flatMap((x) =>
      GRID.map((y) => ({ x: screen.x + x * screen.width, y: screen.y + y * screen.height })),
    );
    const candidates = points.flatMap((point) => elementAt(point) ?? []);
    return candidates.filter((element) => {
      const known = closest(element, (ancestor) => culled.has(ancestor) || this.visited.has(ancestor));
      return known !== undefined && (culled.has(known) || (known !== element && this.lists.has(known)));
    });
  }
}

/** For each ancestor of the given elements, the children that lead to one. */
export function pathsTo(elements: Element[]): Map<Element, Set<Element>> {
  const paths = new Map<Element, Set<Element>>();
  for (const element of elements) {
    for (let child = element, parent = parentOf(child); parent; child = parent, parent = parentOf(parent)) {
      paths.set(parent, (paths.get(parent) ?? new Set<Element>()).add(child));
    }
  }
  return paths;
}
