/** The targets of a run, and the two systems of coordinates in which a script names places on them. */

import { HandeyeError } from "../core/errors.ts";
import { type Point, type Rect, shift } from "../core/geometry.ts";
import type { Progress } from "../core/progress.ts";
import type { Devices, Scripting } from "../core/scripting.ts";
import type { Call } from "../engine/client.ts";
import { devicesOf } from "../engine/clipboard.ts";
import type { Target } from "../engine/target.ts";

/** `browser` counts from the corner of the viewport, and `desktop` from that of the screen. */
export type Scope = "browser" | "desktop";

export const scopeOf = ({ surface }: Target): Scope => (surface.describe().kind === "window" ? "desktop" : "browser");

export function scriptingOf({ surface, id }: Target): Scripting {
  if (!surface.scripting)
    throw new HandeyeError(`[${id}] is no web page; name its controls as the snapshot does, such as 'button "Save"'`);
  return surface.scripting;
}

/** How a script's coordinates lie in those of the surface, at this moment. */
export interface Mapping {
  origin: Point;
  view: string;
  /** What is on screen, in the script's coordinates. */
  bounds: Rect;
}

export async function mappingOf(target: Target, progress: Progress): Promise<Mapping> {
  const { scripting, frame } = target.surface;
  if (scripting) {
    const { area, view } = await scripting.viewport(progress);
    return { origin: area, view, bounds: shift(area, -area.x, -area.y) };
  }
  if (!frame) throw new HandeyeError(`[${target.id}] has no pixels`);
  const { area, view } = await frame.call(target.surface, undefined, progress);
  return { origin: { x: 0, y: 0 }, view, bounds: area };
}

export class Stage {
  /** The last that the script has worked on, whether or not it is current. */
  latest?: Target;
  /** A step of the script has opened another window from it, and the script has chosen none since. */
  forked?: Target;
  private readonly last: Partial<Record<Scope, Target>> = {};

  constructor(private readonly call: Call) {
    const { current } = call.client;
    if (current && !current.surface.ended) this.use(current);
  }

  get devices(): Devices | undefined {
    return devicesOf(this.call);
  }

  use(target: Target): Target {
    this.call.client.current = target;
    this.latest = target;
    this.forked = undefined;
    if (target.surface.describe().kind !== "app") this.last[scopeOf(target)] = target;
    return target;
  }

  current(): Target {
    const { current } = this.call.client;
    if (!current)
      throw new HandeyeError("nothing is open; begin with uiv.goto(url), uiv.launch(app) or uiv.use(title)");
    return this.alive(current);
  }

  /** It may have ended. */
  get lastTab(): Target | undefined {
    return this.last.browser;
  }

  tab(): Target {
    if (!this.last.browser) throw new HandeyeError("no tab is open; begin with uiv.goto(url)");
    return this.alive(this.last.browser);
  }

  /** The window that the script has chosen, or else the whole screen. */
  async window(): Promise<Target> {
    if (!this.devices)
      throw new HandeyeError("there is no desktop: HANDEYE_DESKTOP is off, or there is no display; see list_targets");
    const { client, progress } = this.call;
    this.last.desktop ??= await client.find("screen", { ...this.call, progress: progress.allow(progress.patienceMs) });
    return this.alive(this.last.desktop);
  }

  /** Desktop calls go there from now on, and the current target stays. */
  turnTo(window: Target): Target {
    this.last.desktop = window;
    this.forked = undefined;
    return window;
  }

  /** For keys, which a person would give to the new window. */
  requireChosen(target: Target): void {
    if (target === this.forked)
      throw new HandeyeError(
        "a new window has opened, and these keys would go to the old one; choose the one that you mean with uiv.use",
      );
  }

  /** With no scope, that of the current target. */
  async in(scope: Scope | undefined): Promise<Target> {
    if (scope === undefined) return this.current();
    return scope === "browser" ? this.tab() : this.window();
  }

  private alive(target: Target): Target {
    if (target.surface.ended)
      throw new HandeyeError(`[${target.id}] ${target.surface.ended}; go on with uiv.tabs.select, uiv.goto or uiv.use`);
    return target;
  }
}
