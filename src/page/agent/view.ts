/** In an MCP App: when it has finished drawing, and what it was not allowed to load. */

import { ask } from "../bridge.ts";
import { VIEW_ORIGIN } from "../view-origins.ts";
import { untilQuiet } from "./act/settle.ts";
import { allAnimations, animationsEnd, endsWithin } from "./animations.ts";
import { nextFrame, within } from "./clock.ts";

const VIOLATIONS_KEPT = 50;
const LONGEST_ENTRANCE_MS = 3000;
/** Libraries, the official SDK's zod among them, make one only to learn whether they may. */
const EMPTY_FUNCTION = /^(\(?function anonymous)?\(\s*\)\s*\{\s*\}\)?$/;

export interface Violation {
  directive: string;
  address: string;
}

export interface ViewState {
  pending: string[];
  /** As the SDK measures it. */
  contentHeight: number;
  contentWidth: number;
  violations: Violation[];
}

const violations = new Map<string, Violation>();

/** A shim may have taken it, and the view itself may connect later. */
let isResultUnshown = false;

export function followView(): void {
  if (location.origin !== VIEW_ORIGIN) return;
  const note = (event: SecurityPolicyViolationEvent): void => {
    const { isTrusted, effectiveDirective: directive, blockedURI: address, sample } = event;
    if (!isTrusted || violations.size === VIOLATIONS_KEPT || (address === "eval" && EMPTY_FUNCTION.test(sample)))
      return;
    violations.set(`${directive} ${address}`, { directive, address });
  };
  addEventListener("securitypolicyviolation", note, true);
  const drawing = new MutationObserver(() => {
    isResultUnshown = false;
    drawing.disconnect();
  });
  const onMessage = ({ data }: MessageEvent): void => {
    if (data?.method !== "ui/notifications/tool-result") return;
    isResultUnshown = true;
    drawing.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  };
  addEventListener("message", onMessage, true);
}

function contentHeight(): number {
  const root = document.documentElement;
  // Unlike a change of its style, this leaves nothing that the page could observe.
  const stretch = root?.animate({ height: ["max-content", "max-content"] }, { duration: 1, fill: "both" });
  const height = Math.ceil(root?.getBoundingClientRect().height ?? 0);
  stretch?.cancel();
  return height;
}

/** The fonts and pictures that are on their way. */
function loads(): Promise<unknown>[] {
  const images = [...document.images].filter((image) => !image.complete && image.loading !== "lazy");
  return [
    ...(document.fonts.status === "loading" ? [document.fonts.ready] : []),
    ...images.map((image) => image.decode()),
  ];
}

/** With `isFirst`, it also waits for a slow entrance, and for a view that has not taken its result yet. */
export async function settleView(capMs: number, isFirst: boolean): Promise<ViewState> {
  const deadline = performance.now() + capMs;
  const left = (): number => Math.max(0, deadline - performance.now());
  if (document.readyState !== "complete") await within(capMs, (done) => addEventListener("load", done, { once: true }));
  const longest = isFirst ? LONGEST_ENTRANCE_MS : undefined;
  const waitedFor = new Set<Animation>();
  for (;;) {
    await untilQuiet(deadline, () => isFirst && isResultUnshown);
    // Only a frame that is laid out asks for its fonts, starts its transitions and tells its observers.
    await nextFrame();
    const { pending } = await untilQuiet(deadline);
    const animations = waitedFor.size > 0 ? [] : allAnimations().filter((each) => endsWithin(each, longest));
    const loading = loads();
    if (left() === 0 || animations.length + loading.length === 0) {
      const parts = loading.length > 0 || document.readyState !== "complete" ? ["fonts, pictures or scripts"] : [];
      return {
        pending: [...pending, ...parts],
        contentHeight: contentHeight(),
        contentWidth: document.scrollingElement?.scrollWidth ?? 0,
        violations: [...violations.values()],
      };
    }
    for (const animation of animations) waitedFor.add(animation);
    await Promise.all([
      animationsEnd(animations, longest),
      within(left(), (done) => void Promise.allSettled(loading).then(done)),
    ]);
  }
}

export function endLoadingWatch(): void {
  ask("unwatch");
}
