/** Whether a view that is ready shows anything. */

import type { Picture } from "../core/surface.ts";
import type { Rendering, ViewProblem } from "../core/views.ts";
import { isUniform } from "../sight/raster.ts";
import type { Call } from "./client.ts";
import { originalPicture } from "./screenshot.ts";
import type { Target } from "./target.ts";

/** A view may draw by a cause that cannot be traced, so an empty one gets this long to do so. */
const LATE_DRAWING_MS = 2000;
/** With one of these, there is no picture of the view at work. */
const FATAL = new Set<ViewProblem["name"]>(["blank", "zero_height", "no_handshake", "not_found"]);

export interface Inspection {
  /** At full size. */
  picture: Picture;
  problems: ViewProblem[];
  isBroken: boolean;
}

export async function inspectView(target: Target, rendering: Rendering, { progress }: Call): Promise<Inspection> {
  for (const grace = progress.allow(LATE_DRAWING_MS); ; await rendering.nextState(grace)) {
    const picture = await originalPicture(target, "screen", progress);
    const { base64: _pixels, ...mapping } = picture;
    target.lastPicture = mapping;
    const problems = rendering.problems();
    if (isUniform(picture)) {
      const detail = "its picture is all of one colour; check that it draws the result, and in this theme";
      problems.unshift({ name: "blank", detail });
    }
    const fatal = problems.filter(({ name }) => FATAL.has(name));
    const mayRecover = fatal.length > 0 && fatal.every(({ name }) => name === "blank" || name === "zero_height");
    if (!mayRecover || grace.remainingMs === 0) return { picture, problems, isBroken: fatal.length > 0 };
  }
}
