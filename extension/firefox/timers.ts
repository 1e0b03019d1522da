/**
 * In a tab that is not in front, Firefox runs timers once a second and draws no frames. Each timer therefore gets
 * a second alarm, from the background script, and runs at whichever comes first.
 */

const FRAME_MS = 16;
/** A tab that draws may stop at any moment. */
const LATE_FRAME_MS = 100;
const SHORTEST_INTERVAL_MS = 4;

type Schedule = (callback: unknown, delay?: unknown, ...rest: unknown[]) => number;
type Clock = Record<string, Schedule>;

/** `alarm` calls back after `ms`, if it can. */
export function keepTimersRunning(scope: object, alarm: (ms: number, ring: () => void) => void): void {
  const clock = scope as Clock;
  const report = reportError.bind(window);
  const [timers, frames, idlers] = [new Set<unknown>(), new Set<unknown>(), new Set<unknown>()];
  const replace = (name: string, around: (original: Schedule, args: unknown[]) => unknown): void => {
    clock[name] = new Proxy(clock[name] as Schedule, {
      apply: (original, _self, args) => around(original.bind(window), args),
    });
  };

  const double = (start: string, cancel: string, live: Set<unknown>, argsOf?: () => unknown[]): void => {
    const cancelNative = (clock[cancel] as Schedule).bind(window);
    const repeats = start === "setInterval";
    replace(start, (original, [callback, delay, ...rest]) => {
      if (typeof callback !== "function") return original(callback, delay, ...rest);
      const frameMs = document.hidden ? FRAME_MS : LATE_FRAME_MS;
      const ms = argsOf ? frameMs : Math.max(Number(delay) || 0, repeats ? SHORTEST_INTERVAL_MS : 0);
      let dueAt = performance.now() + ms;
      const run = (): void => {
        if (!live.has(id) || (repeats && performance.now() < dueAt - ms / 2)) return;
        dueAt = performance.now() + ms;
        if (!repeats && live.delete(id)) cancelNative(id);
        try {
          callback.apply(window, argsOf?.() ?? rest);
        } catch (error) {
          report(error);
        }
      };
      const ring = (): void => {
        run();
        if (live.has(id)) alarm(dueAt - performance.now(), ring);
      };
      const id = original(run, delay);
      live.add(id);
      alarm(ms, ring);
      return id;
    });
    replace(cancel, (original, [id]) => {
      live.delete(id);
      return original(id);
    });
  };

  double("setTimeout", "clearTimeout", timers);
  double("setInterval", "clearInterval", timers);
  double("requestAnimationFrame", "cancelAnimationFrame", frames, () => [performance.now()]);
  double("requestIdleCallback", "cancelIdleCallback", idlers, () => [
    { didTimeout: false, timeRemaining: () => FRAME_MS },
  ]);
}
