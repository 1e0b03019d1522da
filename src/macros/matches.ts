/** What finders have found. A script gets a copy; what it was found as stays here, to be checked before any input. */

import { centreOf, type Point, type Rect } from "../core/geometry.ts";
import type { Target } from "../engine/target.ts";
import type { Scope } from "./stage.ts";

const MATCHES_KEPT = 50_000;
const MARKS_KEPT = 6;

export interface Found {
  target: Target;
  /** For the log. */
  label: string;
  /** In the script's coordinates. */
  box: Rect;
  /** Its number in the engine. A place that a model has pointed at has none. */
  id?: number;
  /** Of an element, which may move. */
  key?: string;
  /** Of what is known by its pixels: its box in the surface's coordinates, and the view that it holds for. */
  seen?: { region: Rect; view: string };
}

export interface Match extends Point {
  handle: number;
  rect: { left: number; top: number; width: number; height: number };
  scope: Scope | "image";
}

/** Something to draw on the picture of a failure. */
export interface Mark extends Pick<Found, "target" | "key"> {
  caption: string;
  /** In the surface's coordinates. */
  region?: Rect;
  url?: string;
}

const rounded = (value: number): number => Math.round(value * 100) / 100;

export const middleOf = (box: Rect): Point => ({ x: rounded(centreOf(box).x), y: rounded(centreOf(box).y) });

export function matchAt(box: Rect, scope: Match["scope"], handle: number): Match {
  const [left, top, width, height] = [box.x, box.y, box.width, box.height].map(rounded) as [
    number,
    number,
    number,
    number,
  ];
  return { ...middleOf(box), rect: { left, top, width, height }, scope, handle };
}

export class Matches {
  readonly marks: Mark[] = [];
  private readonly found = new Map<number, Found>();
  private lastHandle = 0;

  /** Gives the handle that the script's copy carries. */
  keep(found: Found): number {
    this.found.set(++this.lastHandle, found);
    this.found.delete(this.lastHandle - MATCHES_KEPT);
    return this.lastHandle;
  }

  get(handle: number): Found | undefined {
    return this.found.get(handle);
  }

  mark(mark: Mark): void {
    if (this.marks.push({ ...mark, url: mark.target.surface.describe().url }) > MARKS_KEPT) this.marks.shift();
  }
}
