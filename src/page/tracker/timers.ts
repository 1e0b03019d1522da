import { each, max, newTable, type Table, toNumber, valuesOf } from "../builtins/language.ts";
import { BACKGROUND, currentMark, enter, hold, IS_VIEW, type Mark, newKey, watchOf } from "./marks.ts";
import { precede, wrapMethod } from "./wrap.ts";

/** A debounce is shorter than this; a toast's lifetime is longer. */
const LONGEST_TIMER_MS = 1000;
const LONGEST_TIMER_WHILE_LOADING_MS = 100;
/** Ends the wait for a chain of timers or frames that never ends by itself. */
const LONGEST_CHAIN_MS = 1500;
const LONGEST_CHAIN_WHILE_LOADING_MS = 200;
const SLOW_TIMER_MS = 30;
const FRAME_MS = 17;
const SHORTEST_TIMER_MS = 4;
/** The same delay more often than this in one chain is polling. */
const MOST_BEATS = 2;

/** A loop as slow as that is not what shows a step's result, so each of its rounds counts as a first. */
const lapAfter = ({ laps }: Mark, delay: number): number => (delay > LONGEST_TIMER_MS ? 1 : laps + 1);

function markAfter(parent: Mark, delay: number): Mark {
  const beats = parent.rhythm?.delay === delay ? parent.rhythm.beats + 1 : 1;
  return {
    ...parent,
    laps: lapAfter(parent, delay),
    waitedMs: parent.waitedMs + max(delay, SHORTEST_TIMER_MS),
    rhythm: delay >= SLOW_TIMER_MS ? { delay, beats } : parent.rhythm,
  };
}

/** Decides whether the step waits for a timer, and gives the function that ends that wait. */
function follow(mark: Mark, delay: number, repeats: boolean): () => void {
  const watch = watchOf(mark);
  if (!watch) return () => {};
  // A view is loaded to be pictured, so it is given the time of a step.
  const isHasty = watch.loading && !IS_VIEW;
  const longest = isHasty ? LONGEST_TIMER_WHILE_LOADING_MS : LONGEST_TIMER_MS;
  const longestChain = isHasty ? LONGEST_CHAIN_WHILE_LOADING_MS : LONGEST_CHAIN_MS;
  if (delay > longest && !repeats && !isHasty) {
    const key = newKey();
    watch.longTimers[key] = delay;
    return () => delete watch.longTimers[key];
  }
  const isLoop = (repeats && watch.loading) || (mark.rhythm?.beats ?? 0) > MOST_BEATS || mark.waitedMs > longestChain;
  if (delay <= longest && !isLoop) return hold(mark, "a timer");
  mark.watch = undefined;
  return () => {};
}

/** The delays of running timers, by their ids. Faster ones have had their turn by the time that a step is judged. */
const slowTimers = newTable<number>();

export function slowestTimerMs(): number {
  let slowest = 0;
  each(valuesOf(slowTimers), (delay) => {
    slowest = max(slowest, delay);
  });
  return slowest;
}

type Releases = Table<() => void>;

function wrapScheduler(name: string, releases: Releases, delayOf: (args: unknown[]) => number): void {
  const repeats = name === "setInterval";
  wrapMethod(window, name, (proceed, args) => {
    if (typeof args[0] !== "function") return proceed();
    const delay = delayOf(args);
    let mark = markAfter(currentMark(), delay);
    if (repeats) mark.isInterval = true;
    const isSlow = delay >= SLOW_TIMER_MS && delay <= LONGEST_TIMER_MS;
    precede(args, () => {
      enter(mark);
      end(releases, id);
      if (repeats) mark = { ...BACKGROUND, laps: lapAfter(mark, delay) };
      else if (isSlow) delete slowTimers[id];
    });
    const id = proceed() as number;
    if (isSlow) slowTimers[id] = delay;
    if (watchOf(mark)) releases[id] = follow(mark, delay, repeats);
    return id;
  });
}

function end(releases: Releases, id: number): void {
  const release = releases[id];
  if (!release) return;
  delete releases[id];
  release();
}

function wrapCanceller(name: string, releases: Releases, delays?: typeof slowTimers): void {
  wrapMethod(window, name, (proceed, args) => {
    const id = args[0];
    if (typeof id !== "number") return proceed();
    end(releases, id);
    if (delays) delete delays[id];
    return proceed();
  });
}

export function followTimers(): void {
  const timers: Releases = newTable();
  const delayArgument = (args: unknown[]): number => max(0, toNumber(args[1]) || 0);
  wrapScheduler("setTimeout", timers, delayArgument);
  wrapScheduler("setInterval", timers, delayArgument);
  wrapCanceller("clearTimeout", timers, slowTimers);
  wrapCanceller("clearInterval", timers, slowTimers);

  const frames: Releases = newTable();
  wrapScheduler("requestAnimationFrame", frames, () => FRAME_MS);
  wrapCanceller("cancelAnimationFrame", frames);

  const idlers: Releases = newTable();
  wrapScheduler("requestIdleCallback", idlers, () => FRAME_MS);
  wrapCanceller("cancelIdleCallback", idlers);
}
