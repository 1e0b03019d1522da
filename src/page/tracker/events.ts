import { claimTaskInAncestors, isInput } from "../bridge.ts";
import { events, now, prototypeOf } from "../builtins/dom.ts";
import { each, get, inherits, takeGetters } from "../builtins/language.ts";
import { attribute, BACKGROUND, currentMark, currentWatch, enter, stepMark, type Watch, watchOf } from "./marks.ts";
import { listenOnWindow, precede, wrapClass, wrapMethod } from "./wrap.ts";

const STEP_EVENTS = [
  ..."click dblclick auxclick contextmenu wheel keydown keypress keyup beforeinput input change".split(" "),
  ..."submit reset toggle paste dragstart dragenter dragover drop dragend hashchange popstate".split(" "),
];
const PRESS_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup"];
const HOVER_EVENTS = ["pointerover", "pointerout", "pointermove", "mouseover", "mouseout", "mousemove"];

const REJECTION_DELAY_MS = 50;

const LINK = prototypeOf("HTMLAnchorElement");
const ERROR_EVENT = prototypeOf("ErrorEvent");
const ERROR = globalThis.Error.prototype;
const links = takeGetters(LINK, "protocol");
const errors = takeGetters(ERROR_EVENT, "message");
const rejections = takeGetters(prototypeOf("PromiseRejectionEvent"), "reason");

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
  onRealEvents(["mousedown"], (watch) => {
    watch.isPressing = watch.discountsLeaving;
  });
  onRealEvents(["pointerup", "mouseup"], (watch) => {
    watch.isPressing = false;
  });
  onRealEvents(["change", "blur", "focusout"], (watch, event) => {
    if (!watch.isPressing) return;
    watch.leftField = events.composedPath(event)[0];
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
    const watch = currentWatch();
    if (!watch || !isInput(event)) return;
    watch.awaitsLinkScript = false;
    each(events.composedPath(event), (node) => {
      watch.awaitsLinkScript ||= inherits(node, LINK) && links.protocol(node) === "javascript:";
    });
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
  each(["IntersectionObserver", "ResizeObserver"], (name) => {
    wrapClass(
      name,
      () => {
        watchesLayout = true;
      },
      (args) => precede(args, onLayout),
    );
  });
}

export function followScrolling(): void {
  each([window, prototypeOf("Element")], (owner) => {
    each(["scroll", "scrollTo", "scrollBy", "scrollIntoView"], (method) => {
      wrapMethod(owner, method, (proceed) => {
        const watch = watchOf(currentMark());
        if (watch) watch.scrolls = true;
        return proceed();
      });
    });
  });
}

export function followErrors(): void {
  listenOnWindow(["error"], (event) => {
    if (inherits(event, ERROR_EVENT)) attribute(errors.message(event));
  });
  // This is raised in a task of its own, right after the one that left the promise rejected.
  listenOnWindow(["unhandledrejection"], (event) => {
    const reason: unknown = rejections.reason(event as PromiseRejectionEvent);
    const message: unknown = inherits(reason, ERROR) && get(reason, "message");
    const isLongAfterStep = now() - (currentWatch()?.lastRanAt ?? 0) > REJECTION_DELAY_MS;
    if (typeof message === "string" && message && isLongAfterStep) attribute(message, BACKGROUND);
  });
}
