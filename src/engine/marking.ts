/** Draws the snapshot's numbers on a picture, and covers the passwords and secrets that it would show. */

import { areaOf, encloses, grow, intersect, mapRect, type Rect } from "../core/geometry.ts";
import { flatten, type UiNode } from "../core/node.ts";
import type { Progress } from "../core/progress.ts";
import type { Picture } from "../core/surface.ts";
import { cover, drawMarks } from "../sight/drawing.ts";
import { decodePng, encode } from "../sight/raster.ts";
import type { Target } from "./target.ts";

/** More than this would hide the picture. */
export const MOST_MARKS = 300;

/** Boxes in the surface's coordinates. */
export interface Overlay {
  marks: { number: number; box: Rect }[];
  covers: Rect[];
  /** Elements past `MOST_MARKS`. */
  unmarked: number;
  /** Something in the picture scrolls by itself. */
  hasPane: boolean;
}

export async function overlayFor(
  target: Target,
  { area, screen }: Picture,
  wantsMarks: boolean,
  progress: Progress,
): Promise<Overlay> {
  const extent = encloses(grow(screen, 1), area) ? "screen" : "all";
  const { nodes } = await target.observe({ extent, bounds: true, skipsPixels: !wantsMarks }, progress).catch((error) =>
    // A picture is all there is of an application that hangs, and its passwords are dots.
    !wantsMarks && target.surface.describe().kind === "window" && !target.surface.logs
      ? { nodes: [] }
      : Promise.reject(error),
  );
  const shown = flatten(nodes).flatMap((node) => {
    const box =
      node.bounds && intersect(area, { ...node.bounds, x: node.bounds.x + screen.x, y: node.bounds.y + screen.y });
    return box && areaOf(box) > 0 ? { node, box } : [];
  });
  const { redactor } = target.secrets;
  const showsSecret = ({ name, value = "", cells = [] }: UiNode): boolean =>
    [name, value, ...cells].some((text) => redactor.inText(text) !== text);
  const marked = wantsMarks ? shown.filter(({ node }) => node.actionable) : [];
  return {
    marks: marked.slice(0, MOST_MARKS).map(({ node, box }) => ({ number: target.ids.idFor(node) as number, box })),
    covers: shown.flatMap(({ node, box }) => (node.isLegible || showsSecret(node) ? box : [])),
    hasPane: shown.some(({ node }) => node.more),
    unmarked: Math.max(0, marked.length - MOST_MARKS),
  };
}

export function isBlank({ marks, covers }: Overlay): boolean {
  return marks.length + covers.length === 0;
}

/** `picture` must be a PNG. */
export async function withOverlay(picture: Picture, overlay: Overlay, maxBytes: number): Promise<Picture> {
  if (isBlank(overlay)) return picture;
  const raster = decodePng(picture.base64);
  const { area } = picture;
  const [a, d] = [picture.width / area.width, picture.height / area.height];
  const inPicture = (box: Rect): Rect => mapRect({ a, b: 0, c: 0, d, e: -area.x * a, f: -area.y * d }, box);
  for (const box of overlay.covers) cover(raster, inPicture(box));
  drawMarks(
    raster,
    overlay.marks.map(({ number, box }) => ({ number, box: inPicture(box) })),
  );
  return { ...picture, ...(await encode(raster, maxBytes)) };
}
