import { Cancelled, DeadlinePassed } from "./errors.ts";

/** The longest that one step waits for the work that it set off. */
export const SETTLE_CAP_MS = 5000;

/** How long the user has to answer a question. A client may never send the answer, and MCP's own SDK waits as long. */
export const QUESTION_TIMEOUT_MS = 600_000;

/** Carries the deadline and the abort signal into every wait. */
export class Progress {
  constructor(
    readonly signal: AbortSignal,
    /** The user's timeout for a navigation, an `expect` or a `wait`. */
    readonly patienceMs: number,
    readonly deadline: number = Date.now() + patienceMs,
  ) {}

  get remainingMs(): number {
    return Math.max(0, this.deadline - Date.now());
  }

  /** The same call, with a deadline `ms` from now. */
  allow(ms: number): Progress {
    return new Progress(this.signal, this.patienceMs, Date.now() + ms);
  }

  /** The same call, with a deadline `ms` from now unless its own comes first. */
  atMost(ms: number): Progress {
    return this.allow(Math.min(ms, this.remainingMs));
  }

  /** For work that must go on when the call is over or cancelled. */
  afresh(ms: number): Progress {
    return new Progress(new AbortController().signal, this.patienceMs).allow(ms);
  }

  throwIfCancelled(): void {
    if (this.signal.aborted) throw this.cancellation();
  }

  throwIfOver(lateMessage: string): void {
    this.throwIfCancelled();
    if (this.remainingMs === 0) throw new DeadlinePassed(lateMessage);
  }

  /** Gives the result of `work`, or throws on cancel or, with `lateMessage`, at the deadline. */
  race<T>(work: Promise<T>, lateMessage: string): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      const end = (outcome: () => void): void => {
        clearTimeout(timer);
        this.signal.removeEventListener("abort", onAbort);
        outcome();
      };
      const onAbort = (): void => end(() => reject(this.cancellation()));
      // A timer may fire up to 1 ms early, and callers take `remainingMs` for the sign of being late.
      const timer = Number.isFinite(this.deadline)
        ? setTimeout(() => end(() => reject(new DeadlinePassed(lateMessage))), this.remainingMs + 1)
        : undefined;
      this.signal.addEventListener("abort", onAbort);
      work.then(
        (value) => end(() => resolve(value)),
        (error) => end(() => reject(error)),
      );
      if (this.signal.aborted) onAbort();
    });
  }

  /** Whether `work` ended before the deadline. Throws on cancel. */
  async finishes(work: Promise<unknown>): Promise<boolean> {
    try {
      await this.race(work, "");
      return true;
    } catch (error) {
      if (error instanceof DeadlinePassed) return false;
      throw error;
    }
  }

  private cancellation(): Cancelled {
    const { reason } = this.signal;
    return reason instanceof Cancelled ? reason : new Cancelled("The call was cancelled.");
  }
}

export function seconds(ms: number): string {
  return `${Number((ms / 1000).toFixed(1))} s`;
}
