import { areaOf, centreOf, intersect, type Point } from "../../../core/geometry.ts";
import { flatten, type More } from "../../../core/node.ts";
import type { Direction } from "../../../core/step.ts";
import { within } from "../clock.ts";
import { boxOf, closest, viewport } from "../dom.ts";
import { moreIn, scrollAxes } from "../see/draft.ts";
import { lookAtScreen } from "../see/observe.ts";
import { overflowIsViewports } from "../see/sight.ts";

/** Less than a screen, so that no line is lost under a sticky header. */
const SCROLL_SHARE = 0.85;

/** A page hears of a scroll with its next real frame, which Firefox may be slow to give a tab that is not in front. */
const SCROLL_EVENT_MS = 1000;

const SIDES: Record<Direction, keyof More> = {
  up: "above",
  top: "above",
  down: "below",
  bottom: "below",
  left: "left",
  right: "right",
};

let scrollingOurselves = false;

export function isScrollingOurselves(): boolean {
  return scrollingOurselves;
}

export async function whileScrollingOurselves<T>(work: () => Promise<T>): Promise<T> {
  scrollingOurselves = true;
  try {
    return await work();
  } finally {
    scrollingOurselves = false;
  }
}

function pageScroller(): Element {
  return document.scrollingElement ?? document.documentElement;
}

function scrollsAlong(element: Element, direction: Direction): boolean {
  const isSideways = direction === "left" || direction === "right";
  const isPage = element === pageScroller();
  if (!isPage && overflowIsViewports(element)) return false;
  const axes = isPage ? { x: true, y: true } : scrollAxes(getComputedStyle(element));
  return moreIn(element, { x: axes.x && isSideways, y: axes.y && !isSideways }) !== undefined;
}

/** With nothing named: the page, unless it is blocked or fixed and a pane does the scrolling. */
function mainScroller(direction: Direction): Element | undefined {
  const { drafts, isBlocked } = lookAtScreen();
  const shownArea = (element: Element): number => areaOf(intersect(boxOf(element), viewport()));
  const panes = flatten(drafts).filter((draft) => draft.more && scrollsAlong(draft.source, direction));
  const [largest] = panes.map((draft) => draft.source).sort((a, b) => shownArea(b) - shownArea(a));
  const pageScrolls = scrollsAlong(pageScroller(), direction);
  const pageHasMore = moreIn(pageScroller(), { x: true, y: true })?.[SIDES[direction]] !== undefined;
  const paneFillsScreen = largest && shownArea(largest) > areaOf(viewport()) / 2;
  if (largest && (isBlocked || !pageScrolls || (paneFillsScreen && !pageHasMore))) return largest;
  return pageScrolls ? pageScroller() : undefined;
}

/** Scrolls what holds `start`, or the main content. Where nothing scrolls, gives the point for a wheel. */
export async function scroll(
  start: Element | undefined,
  direction: Direction,
): Promise<{ moved: boolean; wheelAt?: Point }> {
  const scroller = start
    ? (closest(start, (element) => scrollsAlong(element, direction)) ?? undefined)
    : mainScroller(direction);
  if (!scroller) return { moved: false, wheelAt: centreOf(start ? intersect(boxOf(start), viewport()) : viewport()) };

  const { scrollTop, scrollLeft, clientHeight, clientWidth, scrollHeight } = scroller;
  const [left, top] = {
    up: [0, -clientHeight * SCROLL_SHARE],
    down: [0, clientHeight * SCROLL_SHARE],
    left: [-clientWidth * SCROLL_SHARE, 0],
    right: [clientWidth * SCROLL_SHARE, 0],
    top: [0, -scrollHeight],
    bottom: [0, scrollHeight],
  }[direction];
  scroller.scrollBy({ left, top, behavior: "instant" });
  const moved = scroller.scrollTop !== scrollTop || scroller.scrollLeft !== scrollLeft;
  const source = scroller === pageScroller() ? document : scroller;
  if (moved) await within(SCROLL_EVENT_MS, (done) => source.addEventListener("scroll", done, { once: true }));
  return { moved };
}
