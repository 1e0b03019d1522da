import { areaOf, encloses, intersect, overlaps, type Rect } from "../../../core/geometry.ts";
import { holds } from "../dom.ts";

/** What an element inherits from its ancestors about being seen. */
export interface Sight {
  /** The part of the screen that its ancestors leave open. None when the whole document is read. */
  clip?: Rect;
  /** The nearest ancestor that cuts off its content. */
  clipper?: Element;
  /** An ancestor cuts off all of its content. */
  collapsed: boolean;
  /** Its box lies wholly in the clip, so its text needs no measuring. */
  enclosed: boolean;
  invisible: boolean;
  /** It is fully transparent: its text cannot be read, but its controls may show on hover. */
  faded: boolean;
  /** Its font has no size. */
  sizeless: boolean;
  pointerCursor: boolean;
  /** Its parent listens for clicks, perhaps on behalf of its children. */
  parentListens: boolean;
  /** Its text is said already, as the name of a control. */
  spoken: boolean;
}

export function openSight(screen: Rect | undefined): Sight {
  return {
    clip: screen,
    collapsed: false,
    enclosed: false,
    invisible: false,
    faded: false,
    sizeless: false,
    pointerCursor: false,
    parentListens: true,
    spoken: false,
  };
}

/** Fixed boxes, and absolute ones that are placed from further out, are not cut by the clipper. */
export function escapesClipper(element: Element, style: CSSStyleDeclaration, clipper: Element | undefined): boolean {
  if (!clipper) return false;
  const { position } = style;
  if (position !== "fixed" && position !== "absolute") return false;
  const anchor = (element as HTMLElement).offsetParent;
  return !anchor || !holds(clipper, anchor);
}

/** Whether a box and its content certainly lie outside the clip, leaving escapees aside. */
export function isOutside(element: Element, box: Rect, clip: Rect): boolean {
  if (areaOf(box) === 0) return false;
  if (overlaps(box, clip)) return false;
  if (box.y >= clip.y + clip.height || box.x >= clip.x + clip.width) return true;
  // Content may overflow a box that has itself scrolled out, as with `height: 100%`.
  const overflow = {
    ...box,
    width: Math.max(box.width, element.scrollWidth),
    height: Math.max(box.height, element.scrollHeight),
  };
  return !overlaps(overflow, clip);
}

/** The root's overflow belongs to the viewport, and so does the body's unless the root has its own. */
export function overflowIsViewports(element: Element): boolean {
  if (element === document.documentElement) return true;
  return element === document.body && getComputedStyle(document.documentElement).overflow === "visible";
}

/** The sight inside an element that cuts off its content. */
export function sightThrough(sight: Sight, element: Element, style: CSSStyleDeclaration, box: Rect): Sight {
  const cutsX = style.overflowX !== "visible";
  const cutsY = style.overflowY !== "visible";
  const collapsed = sight.collapsed || (cutsX && box.width <= 1) || (cutsY && box.height <= 1);
  const { clip } = sight;
  if (!clip) return { ...sight, collapsed, clipper: element };
  const opening = {
    ...clip,
    ...(cutsX && { x: box.x, width: box.width }),
    ...(cutsY && { y: box.y, height: box.height }),
  };
  const fits = element.scrollHeight <= box.height + 1 && element.scrollWidth <= box.width + 1;
  return {
    ...sight,
    collapsed,
    clipper: element,
    clip: intersect(clip, opening),
    enclosed: fits && encloses(clip, box),
  };
}
