/**
 * In a tab that is not in front, Firefox runs timers once a second and draws no frames. Each timer therefore gets
 * a second alarm, from the background script, and runs at whichever comes first.
 */

import { now } from "../../src/page/builtins/dom.ts";
import {
  apply,
  arrays,
  get,
  max,
  newTable,
  type Table,
  takeGetters,
  toNumber,
} from "../../src/page/builtins/language.ts";
import { wrapMethod } from "../../src/page/tracker/wrap.ts";

const FRAME_MS = 16;
/** A tab that draws may stop at any moment. */
const LATE_FRAME_MS = 100;
const SHORTEST_INTERVAL_MS = 4;

const { reportError } = window;
const documents = takeGetters(document, "hidden");

/** `alarm` calls back after `ms`, if it can. */
export function keepTimersRunning(scope: object, alarm: (ms: number, ring: () => void) => void): void {
  const double = (start: string, cancel: string, live: Table<true>, argsOf?: () => unknown[]): void => {
    const cancelNative = get(scope, cancel);
    const repeats = start === "setInterval";
    wrapMethod(scope, start, (proceed, args) => {
      const callback = args[0];
      if (typeof callback !== "function") return proceed(window);
      const rest: unknown[] = [];
      for (let i = 2; i < args.length; i++) arrays.push(rest, args[i]);
      const frameMs = documents.hidden(document) ? FRAME_MS : LATE_FRAME_MS;
      const ms = argsOf ? frameMs : max(toNumber(args[1]) || 0, repeats ? SHORTEST_INTERVAL_MS : 0);
      let dueAt = now() + ms;
      const run = (): void => {
        if (!live[id] || (repeats && now() < dueAt - ms / 2)) return;
        dueAt = now() + ms;
        if (!repeats) {
          delete live[id];
          apply(cancelNative, window, [id]);
        }
        try {
          apply(callback, window, argsOf?.() ?? rest);
        } catch (error) {
          apply(reportError, window, [error]);
        }
      };
      const ring = (): void => {
        run();
        if (live[id]) alarm(dueAt - now(), ring);
      };
      args[0] = run;
      const id = proceed(window) as number;
      live[id] = true;
      alarm(ms, ring);
      return id;
    });
    wrapMethod(scope, cancel, (proceed, args) => {
      delete live[toNumber(args[0])];
      return proceed(window);
    });
  };

  const timers = newTable<true>();
  double("setTimeout", "clearTimeout", timers);
  double("setInterval", "clearInterval", timers);
  double("requestAnimationFrame", "cancelAnimationFrame", newTable(), () => [now()]);
  double("requestIdleCallback", "cancelIdleCallback", newTable(), () => [
    { didTimeout: false, timeRemaining: () => FRAME_MS },
  ]);
}
