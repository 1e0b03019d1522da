/** What a client has done that worked, kept so that it can be made into a macro. */

import type { Point } from "../core/geometry.ts";
import type { JsonObject } from "../core/json.ts";
import type { Step } from "../core/step.ts";
import type { Identity } from "../core/surface.ts";
import type { Meaning } from "./ids.ts";

const ENTRIES_KEPT = 500;

export interface Aimed extends Meaning {
  /** Another element has had the same role and name. */
  hasTwin: boolean;
  /** One on screen has the same row as well. */
  isAmbiguous: boolean;
  /** The names of its row's other controls, but for links, which may name the row. */
  commands: string[];
}

export interface TraceEntry {
  targetId: string;
  /** The target before the step. */
  identity: Identity;
  /** It has no text if that was a password. */
  step?: Step;
  /** What `on` and `to` meant. */
  on?: Aimed;
  to?: Aimed;
  action?: { name: string; args?: JsonObject };
  /** In a tab's viewport, or on the desktop. */
  points?: Point[];
  /** It cleared something away that need not be there next time. */
  isOptional?: boolean;
  /** It was delivered, and nothing was seen to follow. */
  isIdle?: boolean;
  hasOpenedWindow?: boolean;
  /** The file that the step has brought. */
  downloaded?: string;
  launched?: string;
  awaited?: Record<string, string | undefined>;
}

export class Trace {
  /** Since the last that was saved. */
  entries: TraceEntry[] = [];
  hasLostSome = false;
  /** Those of the last `browse`, if it ended done. */
  browsed?: TraceEntry[];

  add(entry: TraceEntry): void {
    if (this.entries.push(entry) <= ENTRIES_KEPT) return;
    this.entries.shift();
    this.hasLostSome = true;
  }

  clear(): void {
    this.entries = [];
    this.hasLostSome = false;
  }
}
