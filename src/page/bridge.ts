/**
 * The line between our two scripts in a page: the tracker, in the page's own world, and the agent,
 * in an isolated one. They share no globals, so they talk in synchronous DOM events.
 */

import { clock, dispatch, events, listen, newCustomEvent, newFocusEvent, windows } from "./builtins/dom.ts";
import { fromJson, toJson, WeakTable } from "./builtins/language.ts";

/** A prefix. It is random where the scripts are injected as source, so that the page cannot listen in. */
declare const CHANNEL: string;

/** Who set off the code that is running now. */
export type Cause =
  /** The step: its click, its keys, and all that descends from them. */
  | "step"
  /** The step's button going down or up, which often only styles the control. */
  | "press"
  /** An interval that the step has started. It may only be winding a clock up again. */
  | "tick"
  /** Something that has nothing to do with the step. */
  | "background"
  /** A loop that was running already, or a source that we do not follow. It may be showing the step's result. */
  | "unknown";

export type Drawer = Extract<Cause, "step" | "unknown" | "background">;

export interface WatchOptions {
  /** Moving the pointer or scrolling is the step itself, and not just the way to a click. */
  motionCounts: boolean;
  /** The click is on a control, so what the last field does as it loses the focus is not that control's doing. */
  discountsLeaving: boolean;
  /** A canvas is on screen. */
  followsDrawing: boolean;
}

export interface TrackerStatus {
  /** Work that the step set off and that we wait for. */
  pending: string[];
  /** The delays of its timers that are too long to wait for. */
  longTimers: number[];
  requests: string[];
  /** The requests that descend from the step, by `requestName`. */
  own: string[];
  /** Requests and error messages that came meanwhile from elsewhere. */
  stray: string[];
  /** Changes of state that no element shows, such as a write to storage. */
  writes: string[];
  /** The texts that scripts have put on the clipboard. */
  copied: string[];
  /** What followed from the step and yet says nothing of the control that it was aimed at. */
  sideEffects: string[];
  /** Of all who drew on a canvas, the one who is closest to the step. */
  drawer?: Drawer;
  /** The longest delay among the page's running timers, any of which may draw the step's result. */
  slowestTimerMs: number;
  /** Set if the field that lost the focus has changed its own text: how many of `requests` came before that. */
  requestsAtRewrite?: number;
  /** The page watches layout, so more may follow in the next frame. */
  watchesLayout: boolean;
  /** A script asked to scroll, which may take many frames. */
  scrolls: boolean;
}

export interface Questions {
  watch(options: WatchOptions): void;
  unwatch(): void;
  sawEveryScript(): boolean;
  /** Counts the running task as the step's own, for input that is given by script. */
  claimTask(): void;
  /** The next event of this type is input of ours, although a script makes it. */
  synthetic(type: string): void;
  cause(): Cause;
  status(): TrackerStatus;
  /** Tells the agent that the step's last pending work has ended. */
  quiet(): void;
  /** Tells the agent that a script has written markup which declares a shadow root. */
  shadowMarkup(): void;
}

export type Discovery = "pointerListener" | "keyListener" | "delegation" | "shadowRoot";

// Unlike `window`, this target keeps its listeners through `document.open()`.
const line: EventTarget = clock;

const detailOf = (event: Event): string => events.detail(event as CustomEvent<string>);

let lastReply: string | undefined;
listen(line, `${CHANNEL}reply`, (event) => {
  lastReply = detailOf(event);
});

export function answer<Topic extends keyof Questions>(topic: Topic, handler: Questions[Topic]): void {
  listen(line, CHANNEL + topic, (event) => {
    const reply = (handler as (argument: unknown) => unknown)(fromJson(detailOf(event)));
    if (reply !== undefined) dispatch(line, newCustomEvent(`${CHANNEL}reply`, toJson(reply)));
  });
}

/** Gives nothing where the other side does not run, as in a frame that forbids scripts. */
export function ask<Topic extends keyof Questions>(
  topic: Topic,
  ...args: Parameters<Questions[Topic]>
): ReturnType<Questions[Topic]> | undefined {
  lastReply = undefined;
  dispatch(line, newCustomEvent(CHANNEL + topic, toJson(args[0])));
  return lastReply === undefined ? undefined : fromJson(lastReply);
}

const synthetic = new WeakTable<Event, true>();
let announcedType: string | undefined;

/** For the tracker, which gets another object than the agent for the same event. */
export function expectSynthetic(type: string): void {
  announcedType = type;
}

/** Whether an event is the user's or ours, and not one that the page has made up. */
export function isInput(event: Event): boolean {
  if (announcedType !== undefined && events.type(event) === announcedType) {
    announcedType = undefined;
    synthetic.set(event, true);
  }
  return event.isTrusted || synthetic.get(event) === true;
}

/** Where there is no real input. Says whether the page has let the event have its default effect. */
export function dispatchAsInput(target: EventTarget, event: Event): boolean {
  synthetic.set(event, true);
  ask("synthetic", events.type(event));
  const isAllowed = dispatch(target, event);
  ask("synthetic", "");
  return isAllowed;
}

/** A frame's script may call straight into the pages around it, if they are of the same origin. */
export function claimTaskInAncestors(): void {
  for (let frame: Window | undefined = window; frame && windows.frameElement(frame); ) {
    frame = windows.parent(frame);
    if (frame) dispatch(windows.performance(frame), newCustomEvent(`${CHANNEL}claimTask`, "null"));
  }
}

/** A file input that is being opened is announced in the same way, where no debugger tells of it. */
type Announcement = Discovery | "chooser";

export function onDiscovery(topic: Announcement, handler: (target: EventTarget) => void): void {
  listen(line, CHANNEL + topic, (event) => handler(events.relatedTarget(event as FocusEvent) as EventTarget));
}

/** `relatedTarget` is the one event field that carries a node from one world to the other. */
export function announce(topic: Announcement, target: EventTarget): void {
  dispatch(line, newFocusEvent(CHANNEL + topic, target));
}
