import { answer, ask, type TrackerStatus } from "../../bridge.ts";
import { nextTask, within } from "../clock.ts";

const NO_TRACKER: TrackerStatus = {
  pending: [],
  longTimers: [],
  requests: [],
  own: [],
  stray: [],
  writes: [],
  copied: [],
  sideEffects: [],
  slowestTimerMs: 0,
  watchesLayout: false,
  scrolls: false,
};
/** A busy page gives no sign when its long timer fires, so it is asked again this often. */
const BUSY_CHECK_MS = 50;

let onQuiet: (() => void) | undefined;
answer("quiet", () => void onQuiet?.());

export function trackerStatus(): TrackerStatus {
  return ask("status") ?? NO_TRACKER;
}

/** Waits for the work that descends from our input. While `isBusy`, its long timers count too. */
export async function untilQuiet(deadline: number, isBusy: () => boolean = () => false): Promise<TrackerStatus> {
  for (;;) {
    await nextTask();
    const status = trackerStatus();
    const left = deadline - performance.now();
    const awaitsLongTimer = status.longTimers.some((delay) => delay < left) && isBusy();
    if (left <= 0 || (status.pending.length === 0 && !awaitsLongTimer)) return status;
    await within(status.pending.length > 0 ? left : BUSY_CHECK_MS, (done) => {
      onQuiet = done;
    });
  }
}

/** Waits for the document to be parsed and for what its scripts fetch at once. Gives what is still pending. */
export async function untilLoaded(parseMs: number, settleMs: number): Promise<string[]> {
  if (document.readyState === "loading") {
    await within(parseMs, (done) => document.addEventListener("DOMContentLoaded", done, { once: true }));
    if (document.readyState === "loading") return ["the document itself"];
  }
  const deadline = performance.now() + settleMs;
  if (document.readyState !== "complete")
    await within(settleMs, (done) => addEventListener("load", done, { once: true }));
  const { pending } = await untilQuiet(deadline);
  ask("unwatch");
  return document.readyState === "complete" ? pending : [...pending, "parts of the page"];
}
