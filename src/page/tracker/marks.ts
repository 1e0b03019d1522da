import { ask, type Cause, type Drawer, type TrackerStatus, type WatchOptions } from "../bridge.ts";
import { VIEW_ORIGIN } from "../view-origins.ts";

/** Everything that we follow for one step, or for the loading of the document. */
export interface Watch extends Partial<WatchOptions> {
  /** The button is down, and the click has not come yet. */
  isPressing?: boolean;
  /** A link with a `javascript:` address was clicked, which the browser runs in a task of its own. */
  awaitsLinkScript?: boolean;
  /** The field from which the press took the focus. */
  leftField?: EventTarget;
  requestsAtRewrite?: number;
  drawer?: Drawer;
  sideEffects: string[];
  loading: boolean;
  startedAt: number;
  /** When a task of its own last ended. */
  lastRanAt: number;
  adoptions: number;
  pending: Map<object, string>;
  longTimers: Map<object, number>;
  requests: string[];
  own: string[];
  stray: string[];
  writes: string[];
  scrolls: boolean;
}

/** Says where a task came from. It is handed from a task to the work that this task schedules. */
export interface Mark {
  /** The watch that it descends from; none for background work. */
  watch?: Watch;
  pressOnly?: boolean;
  /** It descends from a field's losing the focus to the control that was clicked. */
  isLeaving?: boolean;
  /** It descends from a listener that hears every click of the page before its target does. */
  isEavesdropping?: boolean;
  /** It descends from the pointer's way to a click. */
  isHover?: boolean;
  isInterval?: boolean;
  /** It began in a task of unknown origin, such as a module that just loaded: worth waiting for, but no proof. */
  adopted?: boolean;
  /** Timers and frames in its ancestry, back to the last long timer. */
  laps: number;
  /** The time that those took. */
  waitedMs: number;
  /** The last slow timer's delay, and how often in a row it came: the sign of polling. */
  rhythm?: { delay: number; beats: number };
}

export const BACKGROUND: Mark = { laps: 0, waitedMs: 0 };

/** For a message that came by itself, and that may yet be an answer to the step. */
export const UNASKED: Mark = { laps: 2, waitedMs: 0 };

const MAX_EVIDENCE = 20;
const MAX_ATTRIBUTED = 100;
const MAX_ADOPTIONS = 8;

/** On a page that ran before we came, a task of unknown origin is most likely one of its old timers. */
export const CAME_FIRST = document.readyState === "loading";

/** This document is an MCP App. */
export const IS_VIEW = location.origin === VIEW_ORIGIN;

let watch: Watch | undefined;
let running: Mark | undefined;
let taskEndIsDue = false;

export const later = globalThis.setTimeout.bind(globalThis);
const postTask = globalThis.scheduler?.postTask.bind(globalThis.scheduler);

function endTask(): void {
  taskEndIsDue = false;
  if (watch && running?.watch === watch) watch.lastRanAt = performance.now();
  running = undefined;
  if (watch?.pending.size === 0) ask("quiet");
}

/** Marks the running task, with its microtasks: that is how a mark survives `await`. */
export function enter(mark: Mark): void {
  running = mark;
  if (!watch || taskEndIsDue) return;
  taskEndIsDue = true;
  afterTask(endTask);
}

export function afterTask(work: () => void): void {
  if (postTask) void postTask(work, { priority: "user-blocking" });
  else later(work);
}

/** Analytics listens on the whole page, and reports every click. */
export function isInPageWideListener(): boolean {
  const listening = globalThis.event?.currentTarget;
  return listening === window || listening === document || listening === document.body;
}

export function currentWatch(): Watch | undefined {
  return watch;
}

export function stepMark(): Mark {
  return { watch, laps: 0, waitedMs: 0 };
}

export function currentMark(): Mark {
  const { event } = globalThis;
  if (
    running?.watch &&
    event instanceof MouseEvent &&
    event.eventPhase === Event.CAPTURING_PHASE &&
    isInPageWideListener()
  )
    return { ...running, isEavesdropping: true };
  if (running) return running;
  if (watch?.loading) return stepMark();
  if (watch?.awaitsLinkScript) {
    watch.awaitsLinkScript = false;
    enter(stepMark());
    return stepMark();
  }
  if (!watch || !CAME_FIRST || watch.adoptions++ >= MAX_ADOPTIONS) return BACKGROUND;
  const mark = { ...stepMark(), adopted: true };
  enter(mark);
  return mark;
}

/** The watch that `mark` belongs to, unless that has ended. */
export function watchOf(mark: Mark): Watch | undefined {
  return mark.watch === watch ? watch : undefined;
}

export function currentCause(): Cause {
  if (!watch || watch.loading) return running && running.laps > 0 ? "background" : "unknown";
  if (!running || running.adopted) return "unknown";
  if (running.watch !== watch) return running.laps > 1 ? "unknown" : "background";
  // After the click, a framework may draw the results of both in one go.
  if (running.isLeaving) return watch.isPressing ? "background" : "unknown";
  return running.pressOnly ? "press" : running.isInterval ? "tick" : "step";
}

export function runningMark(): Mark | undefined {
  return running;
}

/** Makes the step wait for a piece of work. The returned function ends the wait. */
export function hold(mark: Mark, label: string, expiryMs?: number): () => void {
  const owner = watchOf(mark);
  if (!owner) return () => {};
  const release = (): void => {
    if (owner.pending.delete(release)) enter(running ?? BACKGROUND);
  };
  owner.pending.set(release, label);
  if (expiryMs !== undefined) later(release, expiryMs);
  return release;
}

export function record(kind: "requests" | "writes" | "sideEffects", what: string): void {
  const mark = currentMark();
  if (mark.isLeaving && kind !== "sideEffects") {
    if (kind === "requests") record("sideEffects", `the field that lost the focus sent ${what}`);
    return;
  }
  const evidence = mark.adopted ? undefined : watchOf(mark)?.[kind];
  if (evidence && evidence.length < MAX_EVIDENCE && !evidence.includes(what)) evidence.push(what);
}

/** Notes on whose account a request was made or an error thrown. Of a task of unknown origin nothing is said. */
export function attribute(name: string, mark: Mark | undefined = running): void {
  if (!watch || !mark || mark.adopted) return;
  const names = watchOf(mark) ? watch.own : watch.stray;
  if (names.length < MAX_ATTRIBUTED && !names.includes(name)) names.push(name);
}

export function startWatch(options: Partial<WatchOptions>, loading: boolean): void {
  running = undefined;
  watch = {
    ...options,
    loading,
    sideEffects: [],
    startedAt: performance.now(),
    lastRanAt: performance.now(),
    adoptions: 0,
    pending: new Map(),
    longTimers: new Map(),
    requests: [],
    own: [],
    stray: [],
    writes: [],
    scrolls: false,
  };
}

export function endWatch(): void {
  watch = undefined;
}

export function watchStatus(): Omit<TrackerStatus, "watchesLayout" | "slowestTimerMs"> {
  return {
    pending: [...new Set(watch?.pending.values())],
    longTimers: [...(watch?.longTimers.values() ?? [])],
    requests: watch?.requests ?? [],
    own: watch?.own ?? [],
    stray: watch?.stray ?? [],
    writes: watch?.writes ?? [],
    sideEffects: watch?.sideEffects ?? [],
    drawer: watch?.drawer,
    requestsAtRewrite: watch?.requestsAtRewrite,
    scrolls: watch?.scrolls ?? false,
  };
}
