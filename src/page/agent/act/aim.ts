import { HandeyeError } from "../../../core/errors.ts";
import { areaOf, centreOf, intersect, type Point, type Rect } from "../../../core/geometry.ts";
import { labelOf } from "../../../core/lines.ts";
import { quote, squeeze } from "../../../core/text.ts";
import { allAnimations, animationsEnd, endingSoon } from "../animations.ts";
import { nextFrame } from "../clock.ts";
import { boxOf, closest, elementAt, holds, isRendered, parentOf, plainRect, viewport } from "../dom.ts";
import { pointOutsideFrame } from "../frames.ts";
import { labelsOf } from "../labels.ts";
import { listensToPointer } from "../listeners.ts";
import { draftOf } from "../see/draft.ts";
import { nameOf } from "../see/names.ts";
import { isControl, roleOf } from "../see/roles.ts";
import { takesText } from "../see/text-fields.ts";
import { whileScrollingOurselves } from "./scrolling.ts";

/** Where in a box to try, the middle first. */
const SPOTS = [0.5, 0.15, 0.85].flatMap((y) => [0.5, 0.1, 0.9].map((x) => ({ x, y })));

/** A placeholder or floating caption drawn over its own field. */
function decorates(hit: Element, field: Element): boolean {
  const wrapper = closest(field, (ancestor) => holds(ancestor, hit));
  if (!wrapper || wrapper === document.body || closest(hit, isControl)) return false;
  return (
    boxOf(wrapper).height < boxOf(field).height * 2 + 30 &&
    wrapper.querySelectorAll(':is(input, textarea):not([aria-hidden="true"])').length <= 1
  );
}

/** Whether input at `hit` goes to `target`, and not to something else in it or over it. */
export function reaches(hit: Element | undefined, target: Element): boolean {
  if (!hit) return false;
  const owner = [target, ...labelsOf(target)].find((candidate) => holds(candidate, hit));
  if (!owner) return (takesText(target) || target instanceof HTMLInputElement) && decorates(hit, target);
  const takesClicks = (element: Element): boolean =>
    isControl(element) || (!isControl(target) && listensToPointer(element));
  const inner = closest(hit, (element) => element === owner || takesClicks(element)) as Element;
  return (
    inner === owner ||
    inner === target ||
    takesText(target) ||
    squeeze(inner.textContent ?? "") === squeeze(owner.textContent ?? "")
  );
}

function boxesOf(element: Element): Rect[] {
  const own = [...element.getClientRects()].map(plainRect).filter((box) => areaOf(box) > 1);
  // Plain text is clicked on its letters; a control with no box of its own, on its content.
  const isWide = !element.firstElementChild && !isControl(element) && !draftOf(element).actionable;
  if (own.length > 0 && !isWide) return own;
  const range = document.createRange();
  range.selectNodeContents(element);
  return [...[...range.getClientRects()].map(plainRect), ...own];
}

function* spotsOn(element: Element): Generator<Point> {
  for (const candidate of [element, ...labelsOf(element)]) {
    for (const box of boxesOf(candidate).slice(0, 6)) {
      const shown = intersect(box, viewport());
      if (areaOf(shown) === 0) continue;
      for (const spot of SPOTS) yield { x: shown.x + shown.width * spot.x, y: shown.y + shown.height * spot.y };
    }
  }
}

function freeSpotOn(element: Element): Point | undefined {
  for (const spot of spotsOn(element)) if (reaches(elementAt(spot), element)) return spot;
  return undefined;
}

/** Names what lies over the target, by the nearest thing that the snapshot would show. */
export function describeCover(hit: Element | undefined, target: Element | undefined): string {
  if (!hit || holds(hit, target)) return "something that takes no clicks, or the edge of its container";
  const isAbove = (element: Element): boolean => holds(element, target);
  const named = closest(
    hit,
    (element) => isAbove(element) || isControl(element) || /dialog|iframe/.test(roleOf(element) ?? ""),
  );
  if (named && !isAbove(named)) {
    const draft = draftOf(named);
    return labelOf(draft.name ? draft : { ...draft, name: nameOf(named, "text") });
  }
  const layer = closest(hit, (element) => isAbove(parentOf(element) ?? element)) ?? hit;
  const text = nameOf(hit, "text") || nameOf(layer, "text");
  const selector = hit.localName + (hit.id ? `#${hit.id}` : hit.classList[0] ? `.${hit.classList[0]}` : "");
  return text ? `an element that reads ${quote(text, 80)}` : `an element with no text, ${quote(selector, 60)}`;
}

function coveredBy(hit: Element | undefined, target: Element): HandeyeError {
  return new HandeyeError(`it is covered by ${describeCover(hit, target)}; close or move that first`);
}

/** The point at which input reaches the element. Refuses when there is none. */
export function aimAt(element: Element): Point {
  const free = freeSpotOn(element);
  if (free) return free;
  if (![element, ...labelsOf(element)].some(isRendered))
    throw new HandeyeError("it is hidden now; take a new snapshot");
  const [spot] = spotsOn(element);
  if (!spot)
    throw new HandeyeError("it has no size, or lies where scrolling cannot reach; take a screenshot to see why");
  if (getComputedStyle(element).pointerEvents === "none" && holds(elementAt(spot) ?? element, element)) {
    throw new HandeyeError("the page has switched off the pointer for it; it may be disabled or blocked for now");
  }
  throw coveredBy(elementAt(spot), element);
}

/** A listener may serve several things, so where only some of an element's words were named, those are aimed at. */
export function aimAtWords(element: Element, words: string): Point | undefined {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node = texts.nextNode(); node; node = texts.nextNode()) {
    const start = (node as Text).data.toLowerCase().indexOf(words.toLowerCase());
    if (start < 0) continue;
    const range = document.createRange();
    range.setStart(node, start);
    range.setEnd(node, Math.min(start + words.length, (node as Text).length));
    const [spot] = [...range.getClientRects()].map(plainRect).map(centreOf);
    if (spot && reaches(elementAt(spot), element)) return spot;
  }
  return undefined;
}

/** Carries a point of a frame out into this document, and checks that nothing here lies over it. */
export function aimThrough(frame: Element, inner: Point): Point {
  const point = pointOutsideFrame(frame, inner);
  const hit = elementAt(point);
  if (hit !== frame) throw coveredBy(hit, frame);
  return point;
}

/** With `content-visibility: auto`, parts get their real size a few frames after a scroll has brought them near. */
let laysOutLazily = false;
addEventListener(
  "contentvisibilityautostatechange",
  () => {
    laysOutLazily = true;
  },
  { capture: true, once: true },
);
const LAZY_LAYOUT = { rounds: 8, frames: 3 };

const isSamePlace = (one: Point, other: Point): boolean => one.x === other.x && one.y === other.y;

/** Scrolls until the element can be reached. Says whether anything moved. */
export async function bringIntoView(element: Element, wholly: boolean): Promise<boolean> {
  if (!wholly && freeSpotOn(element)) return false;
  const before = boxOf(element);
  const drawn = [element, ...labelsOf(element)].find((candidate) => boxesOf(candidate).length > 0) ?? element;
  const scrollThere = (): Rect => {
    drawn.scrollIntoView({ block: wholly ? "nearest" : "center", inline: "nearest", behavior: "instant" });
    if (wholly && !freeSpotOn(element))
      drawn.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    return boxOf(element);
  };
  const hasMoved = await whileScrollingOurselves(async () => {
    const moved = !isSamePlace(scrollThere(), before);
    // A virtual list gives its rows new content in the frame after a scroll.
    if (moved) await nextFrame();
    for (let round = 0; moved && laysOutLazily && round < LAZY_LAYOUT.rounds; round++) {
      const placed = scrollThere();
      for (let frame = 0; frame < LAZY_LAYOUT.frames; frame++) await nextFrame();
      if (isSamePlace(boxOf(element), placed)) break;
    }
    return moved;
  });
  // What covers it may be on its way out, or it may itself be sliding in.
  const running = freeSpotOn(element) ? [] : allAnimations().filter(endingSoon);
  if (running.length > 0) await animationsEnd(running).then(nextFrame);
  return hasMoved;
}
