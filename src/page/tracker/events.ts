import { claimTaskInAncestors, isInput } from "../bridge.ts";
import { attribute, BACKGROUND, currentMark, currentWatch, enter, stepMark, type Watch, watchOf } from "./marks.ts";
import { listenOnWindow, precede, wrapClass, wrapMethod } from "./wrap.ts";

const STEP_EVENTS = [
  ..."click dblclick auxclick contextmenu wheel keydown keypress keyup beforeinput input change".split(" "),
  ..."submit reset toggle paste dragstart dragenter dragover drop dragend hashchange popstate".split(" "),
];
const PRESS_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup"];
const HOVER_EVENTS = ["pointerover", "pointerout", "pointermove", "mouseover", "mouseout", "mousemove"];

const REJECTION_DELAY_MS = 50;

let watchesLayout = false;

export function pageWatchesLayout(): boolean {
  return watchesLayout;
}

function onRealEvents(types: string[], mark: (watch: Watch, event: Event) => void): void {
  listenOnWindow(types, (event) => {
    const watch = currentWatch();
    if (isInput(event) && watch?.loading === false) mark(watch, event);
  });
}

/** A press takes the focus from the last field, in the same task, and that field may answer by itself. */
function followLeaving(): void {
  onRealEvents(["mousedown"], (watch) => Object.assign(watch, { isPressing: watch.discountsLeaving }));
  onRealEvents(["pointerup", "mouseup"], (watch) => Object.assign(watch, { isPressing: false }));
  onRealEvents(["change", "blur", "focusout"], (watch, event) => {
    if (!watch.isPressing) return;
    watch.leftField = event.composedPath()[0];
    enter({ ...stepMark(), isLeaving: true });
  });
  onRealEvents(["focus", "focusin"], (watch) => watch.isPressing && enter({ ...stepMark(), pressOnly: true }));
}

/** Marks the tasks in which our input reaches the page. */
export function followInput(): void {
  onRealEvents(STEP_EVENTS, () => {
    enter(stepMark());
    claimTaskInAncestors();
  });
  onRealEvents(PRESS_EVENTS, () => enter({ ...stepMark(), pressOnly: true }));
  followLeaving();
  listenOnWindow(["click"], (event) => {
    const isScriptLink = (node: EventTarget): boolean =>
      node instanceof HTMLAnchorElement && node.protocol === "javascript:";
    const watch = currentWatch();
    if (watch && isInput(event)) watch.awaitsLinkScript = event.composedPath().some(isScriptLink);
  });
  onRealEvents(HOVER_EVENTS, () => enter(currentWatch()?.motionCounts ? stepMark() : { ...BACKGROUND, isHover: true }));
  onRealEvents(["timeupdate", "animationiteration"], () => enter(BACKGROUND));
  onRealEvents(["scroll"], () => {
    if (currentWatch()?.motionCounts) enter(stepMark());
  });
}

/** Lazy lists fill themselves from these observers, a frame after the scroll or change that we caused. */
export function followLayoutObservers(): void {
  const onLayout = (): void => {
    if (currentWatch()?.motionCounts) enter(stepMark());
  };
  for (const name of ["IntersectionObserver", "ResizeObserver"]) {
    wrapClass(
      name,
      () => {
        watchesLayout = true;
      },
      (args) => precede(args, onLayout),
    );
  }
}

export function followScrolling(): void {
  for (const owner of [window, Element.prototype]) {
    for (const method of ["scroll", "scrollTo", "scrollBy", "scrollIntoView"]) {
      wrapMethod(owner, method, (proceed) => {
        const watch = watchOf(currentMark());
        if (watch) watch.scrolls = true;
        return proceed();
      });
    }
  }
}

export function followErrors(): void {
  listenOnWindow(["error"], (event) => {
    if (event instanceof ErrorEvent) attribute(event.message);
  });
  // This is raised in a task of its own, right after the one that left the promise rejected.
  listenOnWindow(["unhandledrejection"], (event) => {
    const { reason } = event as PromiseRejectionEvent;
    const isLongAfterStep = performance.now() - (currentWatch()?.lastRanAt ?? 0) > REJECTION_DELAY_MS;
    if (reason instanceof Error && reason.message && isLongAfterStep) attribute(reason.message, BACKGROUND);
  });
}
