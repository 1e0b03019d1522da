/** A target's pixels, at their own resolution. */

import { HandeyeError } from "../core/errors.ts";
import { areaOf, intersect, type Rect, scaleRect, shift } from "../core/geometry.ts";
import type { Progress } from "../core/progress.ts";
import type { Picture, Raster } from "../core/surface.ts";
import { originalPicture } from "../engine/screenshot.ts";
import type { Target } from "../engine/target.ts";
import { crop, decodePng } from "../sight/raster.ts";
import { scopeOf } from "./stage.ts";

export class View {
  readonly raster: Raster;

  private constructor(
    private readonly target: Target,
    readonly picture: Picture,
  ) {
    this.raster = decodePng(picture.base64);
  }

  static async of(target: Target, progress: Progress): Promise<View> {
    return new View(target, await originalPicture(target, "screen", progress));
  }

  /** From a script's coordinates to the surface's. */
  toSurface(box: Rect): Rect {
    const { screen } = this.picture;
    return scopeOf(this.target) === "browser" ? shift(box, screen.x, screen.y) : box;
  }

  /** The part of a region of the surface that is on screen, in the raster's pixels. */
  inRaster(region: Rect): Rect {
    const { area } = this.picture;
    const shown = intersect(region, area);
    if (areaOf(shown) === 0) throw new HandeyeError("that area is not on screen; scroll to it first");
    return scaleRect(shift(shown, -area.x, -area.y), this.raster.width / area.width);
  }

  cut(region: Rect): Raster {
    return crop(this.raster, this.inRaster(region));
  }
}
