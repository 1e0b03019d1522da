import { setTimeout as sleep } from "node:timers/promises";
import { DeadlinePassed, HandeyeError } from "../../../core/errors.ts";
import { type Progress, seconds } from "../../../core/progress.ts";
import type { Session } from "../cdp/connection.ts";
import type { Activity } from "./activity.ts";

const PING_EVERY_MS = 200;
const FROZEN_MS = 2300;

/** What keeps a page from answering. */
export interface Hindrance {
  /** As a step lists it among what is pending. */
  label: string;
  message: string;
}

const ENDLESS_SCRIPT: Hindrance = {
  label: "a script that has frozen the page",
  message: `the page is frozen: its script has not let go for ${seconds(FROZEN_MS)}. Wait for it, reload it, or close it`,
};

export class PageFrozen extends HandeyeError {
  constructor(readonly hindrance: Hindrance) {
    super(hindrance.message);
  }
}

/** A dialog or the tab's end has stopped the page from answering. */
export class Interrupted extends HandeyeError {}

/** Waits for a page's answer, and says why when none comes. */
export class Patience {
  /** The last wait ended with the page frozen. */
  isFrozen = false;

  constructor(
    private readonly session: Session,
    private readonly activity: Activity,
    private readonly mainFrameId: string,
    /** What outside the page's own script may be stopping it. */
    private readonly suspect: () => Hindrance | undefined,
  ) {}

  /** With `isOurWork`, it is our own script that may keep the page busy, so that is no sign of a frozen page. */
  async answer<T>(work: Promise<T>, progress: Progress, isOurWork = false): Promise<T> {
    const { activity } = this;
    const interruption = activity.when(() => activity.isInterrupted);
    const done = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const obstacle = new Promise<never>((_, reject) => {
      void interruption.reached.then(() =>
        reject(
          new Interrupted(
            activity.ended
              ? `the tab ${activity.ended}; open the page again`
              : "a dialog has opened; take a snapshot and answer it",
          ),
        ),
      );
      if (!isOurWork)
        timer = setTimeout(
          () => this.watchForFreeze(done.signal).catch((error) => reject(error)),
          this.isFrozen ? PING_EVERY_MS / 4 : PING_EVERY_MS,
        );
    });
    try {
      const result = await progress.race(Promise.race([work, obstacle]), "");
      this.isFrozen = false;
      return result;
    } catch (error) {
      if (error instanceof PageFrozen) this.isFrozen = true;
      if (!(error instanceof DeadlinePassed)) throw error;
      const [navigation] = activity.describeNavigation(this.mainFrameId);
      throw new DeadlinePassed(
        navigation
          ? `${navigation} has had no answer yet; wait, or go elsewhere`
          : (this.suspect()?.message ?? "the page did not answer in time; try again, or close it"),
      );
    } finally {
      clearTimeout(timer);
      done.abort();
      interruption.stop();
    }
  }

  ping(): Promise<unknown> {
    return this.session.send("Runtime.evaluate", { expression: "0" }).catch(() => {});
  }

  private async watchForFreeze(signal: AbortSignal): Promise<void> {
    const answers = (command: Promise<unknown>, ms: number): Promise<boolean> =>
      Promise.race([command.then(() => true), sleep(ms, false, { signal }).catch(() => true)]);
    while (!signal.aborted) {
      if (!(await answers(this.ping(), this.isFrozen ? 0 : FROZEN_MS))) {
        // This command interrupts a running script but not a long layout, which ends by itself.
        const isInScript = await answers(
          this.session.send("Performance.getMetrics").catch(() => {}),
          PING_EVERY_MS,
        );
        const hindrance = isInScript ? ENDLESS_SCRIPT : this.suspect();
        const isStillStuck = hindrance && !(await answers(this.ping(), PING_EVERY_MS / 2));
        if (isStillStuck && !signal.aborted) throw new PageFrozen(hindrance);
      }
      await sleep(PING_EVERY_MS);
    }
  }
}
