/** Tells what a step did from what a window does by itself. A desktop gives no causes, so time has to tell. */

import { setTimeout as sleep } from "node:timers/promises";
import { areaOf, encloses, grow, mergeRects, overlaps, type Rect } from "../../../core/geometry.ts";
import { flatten } from "../../../core/node.ts";
import { type Progress, SETTLE_CAP_MS } from "../../../core/progress.ts";
import type { Effect } from "../../../core/surface.ts";
import type { BoundWindow, Sample } from "./bound-window.ts";
import { type Change, changesBetween, hasEditedText, type Watching } from "./changes.ts";
import { ANSWER_MS, NOT_ANSWERING } from "./platform.ts";
import { isWorking, renderersOf } from "./processes.ts";
import { WindowGone } from "./scene.ts";

/** A few frames without a sign end a burst of drawing. */
const QUIET_MS = 60;
/** A window that never rests is looked at after this long. */
const RESTLESS_MS = 600;
/** How long a first effect may take. GTK 4 shows a button as pressed for 250 ms before it acts. */
const GRACE_MS = 600;
const RENDERER_POLL_MS = 10;
/** A renderer that is at work at this many looks in a row is in a long task, not in its frames and timers. */
const LONG_TASK_POLLS = 15;
/**
 * Fields act once typing has paused, with no sign that they will: GTK's file dialog enables Open after 150 ms. With the
 * quiet before and after it, this covers 300 ms.
 */
const DEBOUNCE_MS = 200;
/** Long enough to see a clock's next tick. */
const STILLNESS_MS = 1100;
const MOTION_REACH = 48;
/** Where the caret of a terminal blinks, a block of at most this area comes and goes. */
const BLOCK_CARET = 600;

function isNearMove(changed: Rect, move: Rect): boolean {
  if (areaOf(move) <= BLOCK_CARET && areaOf(changed) > areaOf(move) * 8) return false;
  const reach = grow(move, MOTION_REACH);
  return overlaps(reach, changed) && areaOf(changed) <= areaOf(reach) * 2;
}

/** What moves beside a drawing area does not wander into it. */
function isWalledOff(changed: Rect, move: Rect, { content }: Sample): boolean {
  return flatten(content.nodes).some(
    ({ isBlind, bounds }) => isBlind && bounds && encloses(bounds, changed) && !overlaps(bounds, move),
  );
}

/** A bar that slides changes as little from frame to frame as a caret does, but it leaves a long trail of its own height. */
function isInLane(changed: Rect, trail: Rect): boolean {
  const isLevel = Math.abs(changed.y - trail.y) <= 1 && Math.abs(changed.height - trail.height) <= 1;
  return isLevel && trail.width > trail.height * 4 && overlaps(grow(trail, trail.width), changed);
}

export interface Outcome {
  effects: Effect[];
  /** Unset once the window has closed. */
  after?: Sample;
  doubts: string[];
  pending: string[];
  isUnanswered?: boolean;
}

/** What happened since the last step says whether the window changes by itself. */
export function learnWhetherCalm(window: BoundWindow, now: Sample): void {
  const last = window.lastSample;
  if (!last) return;
  if (changesBetween(last, now, { dressing: [], focusCounts: false }).length > 0) window.isCalm = false;
  else if (now.at - last.at >= STILLNESS_MS) window.isCalm = true;
}

/** Follows one step, from just before its input. */
export class Verifier {
  private renderers?: number[];

  constructor(
    private readonly window: BoundWindow,
    private readonly before: Sample,
    private readonly watching: Watching,
  ) {}

  /** With `hasArrived`, the verdict comes from a field's value, so that alone is waited for. Trees lag behind keys. */
  async settle(progress: Progress, hasArrived?: (after: Sample) => boolean): Promise<Outcome> {
    try {
      // A long task, such as an export, gets the user's timeout. The time for settling starts once it has ended.
      await this.untilAnswering(progress.atMost(progress.patienceMs));
      const cap = progress.atMost(SETTLE_CAP_MS);
      let after = await this.rested(cap);
      let grace = cap.allow(GRACE_MS);
      let changes = changesBetween(this.before, after, this.watching);
      // A key of a calculator lights up and is put out again by the application, which shows that it has acted.
      const hasFlashed = (): boolean => this.window.signs.toggled?.has(this.watching.key ?? "") ?? false;
      const isAwaited = (): boolean => !(hasArrived?.(after) ?? (changes.length > 0 || hasFlashed()));
      while (isAwaited() && grace.remainingMs > 0) {
        const earlier = after;
        grace = await this.awaitSign(grace, cap);
        after = await this.rested(cap);
        changes = changesBetween(this.before, after, this.watching);
        if (hasEditedText(earlier, after)) grace = cap.atMost(GRACE_MS);
      }
      const doubts: string[] = [];
      if (isAwaited() && cap.remainingMs === 0) doubts.push("it was still at work; look before you repeat it");
      const { isTyping, focusCounts } = this.watching;
      if (isTyping || (focusCounts && hasEditedText(this.before, after))) {
        await cap.finishes(sleep(DEBOUNCE_MS));
        after = await this.rested(cap);
        changes = changesBetween(this.before, after, this.watching);
      }
      if (hasFlashed())
        changes.push({
          effect: { kind: "state", detail: changes.length > 0 ? undefined : "it lit up for a moment" },
          mayBeAmbient: false,
        });
      if (!hasArrived && changes.length > 0 && changes.every((change) => change.mayBeAmbient) && !this.window.isCalm) {
        [changes, after] = await this.withoutAmbient(changes, after, cap);
        if (changes.length === 0 && after.content.absence)
          doubts.push("a part of it moves by itself, which may hide an effect there; look before you repeat it");
      }
      if (!after.raster && after.content.absence)
        doubts.push("this window gives neither a tree nor a picture to check it by");
      this.window.lastSample = after;
      return { effects: changes.map(({ effect }) => effect), after, doubts, pending: [] };
    } catch (error) {
      if (error instanceof WindowGone)
        return { effects: [{ kind: "closed", detail: "the window closed" }], doubts: [], pending: [] };
      throw error;
    }
  }

  /** A web view's window answers while its page is at work in another process, so the grace starts anew meanwhile. */
  private async awaitSign(first: Progress, cap: Progress): Promise<Progress> {
    const { signs, seenSigns } = this.window;
    this.renderers ??= await renderersOf(this.before.group.windows[0]?.pid);
    const pollMs = this.renderers.length > 0 ? RENDERER_POLL_MS : GRACE_MS;
    let [grace, busyPolls] = [first, 0];
    do {
      busyPolls = this.renderers.some(isWorking) ? busyPolls + 1 : 0;
      if (busyPolls >= LONG_TASK_POLLS) grace = cap.atMost(GRACE_MS);
      await signs.after(seenSigns, grace.atMost(pollMs));
    } while (signs.areComplete && signs.count <= seenSigns && grace.remainingMs > 0);
    return grace;
  }

  /** Throws `DeadlinePassed` if the application hangs: its last frame, such as a pressed button, is no effect. */
  private async untilAnswering(progress: Progress): Promise<void> {
    const { window } = this;
    const [main] = this.before.group.windows;
    // An application that quits on the step never answers, so its windows are watched meanwhile.
    while (main && (await window.platform.system.answers?.(main, progress.allow(200))) === false) {
      progress.throwIfOver(NOT_ANSWERING);
      await window.group(progress);
    }
  }

  /** The window once its application has worked off the input and stopped drawing. */
  private async rested(cap: Progress): Promise<Sample> {
    const { window } = this;
    const isBusy = (): boolean => isWorking(this.before.group.windows[0]?.pid);
    await this.untilAnswering(cap.allow(Math.max(cap.remainingMs, ANSWER_MS)));
    await window.signs.quietFor(QUIET_MS, cap.atMost(RESTLESS_MS), isBusy);
    window.seenSigns = window.signs.count;
    return window.sample(cap.allow(Math.max(cap.remainingMs, STILLNESS_MS)));
  }

  /** What changes again while nothing is done to the window was not the step's doing. */
  private async withoutAmbient(found: Change[], first: Sample, cap: Progress): Promise<[Change[], Sample]> {
    const { window, watching } = this;
    const watch = cap.allow(STILLNESS_MS);
    let [changes, last, motions] = [found, first, 0];
    let trails: Rect[] = [];
    while (changes.length > 0 && watch.remainingMs > 0) {
      await window.signs.after(window.seenSigns, watch);
      await window.signs.quietFor(QUIET_MS / 2, watch.allow(QUIET_MS));
      window.seenSigns = window.signs.count;
      const now = await window.sample(cap.allow(SETTLE_CAP_MS));
      const motion = changesBetween(last, now, { ...watching, focusCounts: false });
      last = now;
      // The rest of the step's own work is told from a clock by what it leaves.
      if (motion.some((change) => !change.mayBeAmbient)) return [changesBetween(this.before, now, watching), now];
      motions += motion.length;
      const moves = motion.flatMap(({ box }) => box ?? []);
      trails = mergeRects([...trails, ...moves], 1);
      const isAmbient = ({ key, box }: Change): boolean =>
        key === undefined && box
          ? moves.some((move) => isNearMove(box, move) && !isWalledOff(box, move, now)) ||
            trails.some((trail) => isInLane(box, trail))
          : motion.some((moved) => moved.key === key);
      changes = changes.filter((change) => !isAmbient(change));
    }
    window.isCalm = motions === 0;
    return [changes, last];
  }
}
