/** Runs in an isolated world of every frame, where the page can neither see it nor tamper with it. */

import { HandeyeError } from "../../core/errors.ts";
import type { Point, Rect, Transform } from "../../core/geometry.ts";
import { type Discovery, onDiscovery } from "../bridge.ts";
import { aimThrough } from "./act/aim.ts";
import * as dropping from "./act/dropping.ts";
import { installGuard } from "./act/guard.ts";
import { markSeen, nextChange, watchMotionIn } from "./act/motion.ts";
import { whileScrollingOurselves } from "./act/scrolling.ts";
import { untilLoaded } from "./act/settle.ts";
import * as steps from "./act/steps.ts";
import { nextFrame } from "./clock.ts";
import { boxOf, rememberShadowRoot } from "./dom.ts";
import { placementOf } from "./frames.ts";
import { rememberListener } from "./listeners.ts";
import { elementOf } from "./registry.ts";
import { showBanner } from "./script/banner.ts";
import { locate } from "./script/locate.ts";
import { followEdits } from "./see/edits.ts";
import { type FrameScope, type FrameView, observe } from "./see/observe.ts";
import { followPasswords } from "./see/passwords.ts";
import { noteShadowRoot } from "./shadow-roots.ts";
import { type SurveyNeed, takeSurveyNeed } from "./survey-need.ts";
import { endLoadingWatch, followView, settleView } from "./view.ts";

function discover(kind: Discovery, target: EventTarget): void {
  if (kind !== "shadowRoot") {
    rememberListener(kind, target);
    return;
  }
  rememberShadowRoot(target as ShadowRoot);
  noteShadowRoot(target as ShadowRoot);
  watchMotionIn(target as ShadowRoot);
}

const methods = {
  ...steps,
  ...dropping,
  observe(scope: FrameScope): FrameView & { surveyNeed?: SurveyNeed } {
    markSeen();
    return { ...observe(scope), surveyNeed: takeSurveyNeed() };
  },
  nextChange,
  nextFrame,
  untilLoaded,
  settleView,
  endLoadingWatch,
  locate,
  showBanner,
  origin: (): string => origin,
  origins: (): [string, string] => [origin, location.origin],
  saveLink: (href: string): void => Object.assign(document.createElement("a"), { href, download: "" }).click(),
  aimThrough: (frame: string, point: Point): Point => aimThrough(elementOf(frame), point),
  placementOf: (frame: string): Transform => placementOf(elementOf(frame)),
  boxOf: (key: string): Rect => boxOf(elementOf(key)),
  /** Where the viewport lies in the document, and the document's size. */
  layout(): { view: Rect; width: number; height: number; pixelRatio: number; corner: Point } {
    // A document of which nothing has arrived yet has no element.
    const { scrollWidth = 0, scrollHeight = 0 } = document.scrollingElement ?? document.documentElement ?? {};
    const view = { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight };
    const border = (outerWidth - innerWidth) / 2;
    const corner = { x: screenX + border, y: screenY + outerHeight - innerHeight - border };
    return { view, width: scrollWidth, height: scrollHeight, pixelRatio: devicePixelRatio, corner };
  },
  centreOn: ({ x, y }: Point): Promise<void> =>
    whileScrollingOurselves(() => {
      scrollTo({ left: x - innerWidth / 2, top: y - innerHeight / 2, behavior: "instant" });
      return nextFrame();
    }),
};

export type AgentMethods = typeof methods;

/** A method's result as JSON, which crosses to the hub faster than an object does. */
export type AgentReply = { value?: unknown } | { refusal: string };

async function call(method: keyof AgentMethods, args: unknown[], endsWatch: boolean): Promise<string> {
  try {
    if (endsWatch) steps.end();
    const value = await (methods[method] as (...args: unknown[]) => unknown)(...args.map((arg) => arg ?? undefined));
    return JSON.stringify({ value } satisfies AgentReply);
  } catch (error) {
    if (!(error instanceof HandeyeError)) throw error;
    return JSON.stringify({ refusal: error.message } satisfies AgentReply);
  }
}

Object.assign(globalThis, { handeye: { call, discover, elementOf } });

for (const kind of ["pointerListener", "keyListener", "delegation", "shadowRoot"] as const) {
  onDiscovery(kind, (target) => discover(kind, target));
}
installGuard();
followPasswords();
followEdits();
followView();
// Parsing is not motion, and hearing it would slow the load of a large page.
if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", () => watchMotionIn(document));
else watchMotionIn(document);
