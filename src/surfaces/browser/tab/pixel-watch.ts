/** The evidence for a step on a screen with a canvas, where an effect may leave nothing but pixels. */

import { setTimeout as sleep } from "node:timers/promises";
import { grow, holdsPoint, mapRect, overlaps, type Point, type Rect } from "../../../core/geometry.ts";
import type { Progress } from "../../../core/progress.ts";
import type { Raster } from "../../../core/surface.ts";
import type { Canvases } from "../../../page/agent/act/watch.ts";
import { changedTiles } from "../../../sight/difference.ts";
import { decodePng } from "../../../sight/raster.ts";
import type { Session } from "../cdp/connection.ts";
import { shootScreen } from "./shot.ts";
import type { World } from "./world.ts";

/** Long enough to see a clock's next tick. */
const STILLNESS_MS = 1100;
/** What moves by itself is taken to reach this far between two pictures. */
const MOTION_REACH = 48;
/** Long enough for a slide that takes a second, as is usual. */
const LONGEST_SLIDE_MS = 1400;
/** The end of a slide moves by less than a pixel in a frame. */
const EASING_MS = 150;
/** A timer fires late, and what it draws shows in a later frame. */
const LATENESS_MS = 50;
const FOCUS_RING = 8;

export type PixelFinding = "changed" | "same" | "restless" | "late";

/** Documents that were waited for in vain. */
const neverStill = new WeakSet<World>();

export class PixelWatch {
  private constructor(
    private readonly session: Session,
    private readonly main: World,
    private readonly screenWidth: number,
    readonly canvases: Canvases,
    /** Two pictures from before the input, whose difference is the canvas's own motion. */
    private readonly before: [string, string],
  ) {}

  static async start(session: Session, main: World, canvases: Canvases): Promise<PixelWatch> {
    const { view } = await main.call("layout");
    const earliest = await shootScreen(session);
    // Firefox may give two pictures of one frame, in which nothing would seem to move.
    await main.call("nextFrame");
    return new PixelWatch(session, main, view.width, canvases, [earliest, await shootScreen(session)]);
  }

  /** A chart that is still sliding into place would hide what a step does to it. Says whether time has passed. */
  async awaitRest(progress: Progress): Promise<boolean> {
    if (neverStill.has(this.main) || !this.moves(...this.before)) return false;
    const patience = progress.allow(Math.min(LONGEST_SLIDE_MS, progress.remainingMs / 2));
    for (let [, last] = this.before; await patience.finishes(sleep(EASING_MS)); ) {
      const next = await shootScreen(this.session);
      if (!this.moves(last, next)) return true;
      last = next;
    }
    neverStill.add(this.main);
    return true;
  }

  private moves(a: string, b: string): boolean {
    return a !== b && this.differences(decodePng(a), decodePng(b)).length > 0;
  }

  /** `at` is where the pointer acted. With `isDrawnByStep`, any difference is the step's. A timer may yet draw within `timerMs`. */
  async compare(isDrawnByStep: boolean, at: Point | undefined, timerMs: number): Promise<PixelFinding> {
    const [earliest, before] = this.before;
    const after = await shootScreen(this.session);
    if (!this.moves(before, after)) return timerMs > 0 && (await this.changesWithin(timerMs)) ? "late" : "same";
    if (isDrawnByStep) return "changed";
    const [beforePixels, afterPixels] = [decodePng(before), decodePng(after)];
    let unexplained = this.differences(beforePixels, afterPixels);

    const explain = (motion: Rect[]): void => {
      const reach = motion.map((tile) => grow(tile, MOTION_REACH));
      unexplained = unexplained.filter((tile) => !reach.some((area) => overlaps(area, tile)));
    };
    if (earliest !== before) explain(this.differences(decodePng(earliest), beforePixels));
    const isUnderPointer = (tile: Rect): boolean => at !== undefined && holdsPoint(tile, at);
    for (const end = Date.now() + STILLNESS_MS; unexplained.length > 0 && Date.now() < end; ) {
      const later = await shootScreen(this.session);
      if (earliest === before && unexplained.some(isUnderPointer)) return "changed";
      if (later !== after) explain(this.differences(afterPixels, decodePng(later)));
    }
    return unexplained.length > 0 ? "changed" : "restless";
  }

  /** A loop of timers shows a result only in its next round, where it cannot be told from the loop's own work. */
  private async changesWithin(timerMs: number): Promise<boolean> {
    const end = Date.now() + timerMs + LATENESS_MS;
    for (let left = end - Date.now(); left > 0; ) {
      await sleep(Math.min(EASING_MS, left));
      left = end - Date.now();
      if (this.moves(this.before[1], await shootScreen(this.session))) return true;
    }
    return false;
  }

  private differences(a: Raster, b: Raster): Rect[] {
    const scale = this.screenWidth / a.width;
    const { boxes, dressing } = this.canvases;
    return changedTiles(a, b)
      .map((tile) => mapRect({ a: scale, b: 0, c: 0, d: scale, e: 0, f: 0 }, tile))
      .filter((tile) => boxes.some((box) => overlaps(grow(box, -FOCUS_RING), tile)))
      .filter((tile) => !dressing.some((box) => overlaps(grow(box, FOCUS_RING), tile)));
  }
}
