import { ask, type Cause, type Drawer, type TrackerStatus, type WatchOptions } from "../bridge.ts";
import { events, now, prototypeOf, windows } from "../builtins/dom.ts";
import {
  apply,
  arrays,
  bare,
  contained,
  each,
  inherits,
  isEmpty,
  newTable,
  type Table,
  takeGetters,
  takeMethods,
  valuesOf,
} from "../builtins/language.ts";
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
  pending: Table<string>;
  longTimers: Table<number>;
  requests: string[];
  own: string[];
  stray: string[];
  writes: string[];
  copied: string[];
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

/** Every mark is a copy of this, and has each field itself: a page may have added `watch` to `Object.prototype`. */
export const BACKGROUND: Mark = {
  watch: undefined,
  pressOnly: false,
  isLeaving: false,
  isEavesdropping: false,
  isHover: false,
  isInterval: false,
  adopted: false,
  laps: 0,
  waitedMs: 0,
  rhythm: undefined,
};

/** For a message that came by itself, and that may yet be an answer to the step. */
export const UNASKED: Mark = { ...BACKGROUND, laps: 2 };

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

let lastKey = 0;

/** For an entry of a watch's tables. */
export const newKey = (): number => ++lastKey;

const { scheduler, setTimeout } = globalThis;
const schedulers = takeMethods(prototypeOf("Scheduler") && scheduler, "postTask");
const documents = takeGetters(document, "body");
const MOUSE_EVENT = prototypeOf("MouseEvent");
const CAPTURING_PHASE = 1;
const AT_ONCE = bare({ priority: "user-blocking" });

export function later(work: () => void, ms = 0): void {
  apply(setTimeout, window, [contained(work), ms]);
}

function endTask(): void {
  taskEndIsDue = false;
  if (watch && running?.watch === watch) watch.lastRanAt = now();
  running = undefined;
  if (watch && isEmpty(watch.pending)) ask("quiet");
}

/** Marks the running task, with its microtasks: that is how a mark survives `await`. */
export function enter(mark: Mark): void {
  running = mark;
  if (!watch || taskEndIsDue) return;
  taskEndIsDue = true;
  afterTask(endTask);
}

export function afterTask(work: () => void): void {
  const posted = scheduler && schedulers.postTask(scheduler, contained(work), AT_ONCE);
  if (!posted) later(work);
}

/** Analytics listens on the whole page, and reports every click. */
export function isInPageWideListener(): boolean {
  const event = windows.event(window);
  const listening = event && events.currentTarget(event);
  return listening === window || listening === document || listening === documents.body(document);
}

export function currentWatch(): Watch | undefined {
  return watch;
}

export function stepMark(): Mark {
  return { ...BACKGROUND, watch };
}

export function currentMark(): Mark {
  const event = running?.watch && windows.event(window);
  if (running && inherits(event, MOUSE_EVENT) && events.eventPhase(event) === CAPTURING_PHASE && isInPageWideListener())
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
  const key = newKey();
  const release = (): void => {
    if (!(key in owner.pending)) return;
    delete owner.pending[key];
    enter(running ?? BACKGROUND);
  };
  owner.pending[key] = label;
  if (expiryMs !== undefined) later(release, expiryMs);
  return release;
}

export function addOnce(list: string[], text: string, most = MAX_EVIDENCE): void {
  if (list.length < most && !arrays.includes(list, text)) arrays.push(list, text);
}

export function record(kind: "requests" | "writes" | "sideEffects", what: string): void {
  const mark = currentMark();
  if (mark.isLeaving && kind !== "sideEffects") {
    if (kind === "requests") record("sideEffects", `the field that lost the focus sent ${what}`);
    return;
  }
  const evidence = mark.adopted ? undefined : watchOf(mark)?.[kind];
  if (evidence) addOnce(evidence, what);
}

/** Notes on whose account a request was made or an error thrown. Of a task of unknown origin nothing is said. */
export function attribute(name: string, mark: Mark | undefined = running): void {
  if (!watch || !mark || mark.adopted) return;
  addOnce(watchOf(mark) ? watch.own : watch.stray, name, MAX_ATTRIBUTED);
}

export function startWatch(options: Partial<WatchOptions>, loading: boolean): void {
  running = undefined;
  watch = bare({
    ...options,
    loading,
    sideEffects: [],
    startedAt: now(),
    lastRanAt: now(),
    adoptions: 0,
    pending: newTable<never>(),
    longTimers: newTable<never>(),
    requests: [],
    own: [],
    stray: [],
    writes: [],
    copied: [],
    scrolls: false,
  });
}

export function endWatch(): void {
  watch = undefined;
}

export function watchStatus(): Omit<TrackerStatus, "watchesLayout" | "slowestTimerMs"> {
  const pending: string[] = [];
  if (watch) each(valuesOf(watch.pending), (label) => addOnce(pending, label, MAX_ATTRIBUTED));
  return {
    pending,
    longTimers: watch ? valuesOf(watch.longTimers) : [],
    requests: watch?.requests ?? [],
    own: watch?.own ?? [],
    stray: watch?.stray ?? [],
    writes: watch?.writes ?? [],
    copied: watch?.copied ?? [],
    sideEffects: watch?.sideEffects ?? [],
    drawer: watch?.drawer,
    requestsAtRewrite: watch?.requestsAtRewrite,
    scrolls: watch?.scrolls ?? false,
  };
}
