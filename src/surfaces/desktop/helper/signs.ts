import { setTimeout as sleep } from "node:timers/promises";
import type { Progress } from "../../../core/progress.ts";

/** For a platform that sends no events. */
const POLL_MS = 150;

/** The signs that one window may have changed: it was painted, its tree spoke, or windows came and went. */
export class Signs {
  /** Counts them. */
  count = 0;
  lastAt = 0;
  /** While a step runs: the nodes whose check mark has changed, if only for a moment. */
  toggled?: Set<string>;
  private wakers: (() => void)[] = [];

  constructor(readonly areComplete: boolean) {}

  note(toggled?: string): void {
    if (toggled) this.toggled?.add(toggled);
    this.count++;
    this.lastAt = Date.now();
    for (const wake of this.wakers.splice(0)) wake();
  }

  /** Returns once there may have been more than `count` of them, or at the deadline. */
  async after(count: number, progress: Progress): Promise<void> {
    if (this.count > count) return;
    let wake = (): void => {};
    const woken = new Promise<void>((resolve) => {
      wake = resolve;
    });
    this.wakers.push(wake);
    await progress
      .atMost(this.areComplete ? Infinity : POLL_MS)
      .finishes(woken)
      .finally(() => {
        this.wakers = this.wakers.filter((other) => other !== wake);
      });
  }

  /** Whether `ms` pass from now on without a sign and without `isBusy`, before the deadline. */
  async quietFor(ms: number, progress: Progress, isBusy: () => boolean = () => false): Promise<boolean> {
    for (let since = Date.now(); progress.remainingMs > 0; ) {
      since = Math.max(since, isBusy() ? Date.now() : this.lastAt);
      const left = since + ms - Date.now();
      if (left <= 0) return true;
      await progress.finishes(sleep(Math.min(left, 20)));
    }
    return false;
  }
}
