/** Draws the snapshot's numbers on a picture, and covers the passwords and secrets that it would show. */

import { areaOf, encloses, grow, intersect, mapRect, overlaps, type Rect, shift } from "../core/geometry.ts";
import { flatten, type UiNode } from "../core/node.ts";
import type { Progress } from "../core/progress.ts";
import type { Observation, Picture } from "../core/surface.ts";
import { cover, drawMarks } from "../sight/drawing.ts";
import { decodePng, encode } from "../sight/raster.ts";
import { partsAtRisk, secretsInPixels } from "./pixel-secrets.ts";
import type { Target } from "./target.ts";

/** More than this would hide the picture. */
export const MOST_MARKS = 300;

/** Boxes in the surface's coordinates. */
export interface Overlay {
  marks: { number: number; box: Rect }[];
  covers: Rect[];
  /** Parts whose pixels may show a secret. Each picture is read there before it is given out. */
  atRisk: Rect[];
  /** Elements past `MOST_MARKS`. */
  unmarked: number;
  /** Something in the picture scrolls by itself. */
  hasPane: boolean;
}

export async function overlayFor(
  target: Target,
  picture: Picture,
  wantsMarks: boolean,
  progress: Progress,
): Promise<Overlay> {
  const { area, screen } = picture;
  const scope = { extent: encloses(grow(screen, 1), area) ? "screen" : "all", bounds: true } as const;
  const seen: Pick<Observation, "nodes" | "isBlind"> = await target
    .observe({ ...scope, skipsPixels: !wantsMarks }, progress)
    .catch((error) =>
      // A picture is all there is of an application that hangs, and its passwords are dots.
      !wantsMarks && target.surface.describe().kind === "window" && !target.surface.logs
        ? { nodes: [], isBlind: true }
        : Promise.reject(error),
    );
  // What OCR has read stands in the place of a page's own nodes, and only those know a password field.
  const told = target.channel === "ocr" && target.surface.logs ? await target.surface.observe(scope, progress) : seen;
  const inPicture = (nodes: UiNode[]): { node: UiNode; whole: Rect; box: Rect }[] =>
    flatten(nodes).flatMap((node) => {
      const whole = node.bounds && shift(node.bounds, screen.x, screen.y);
      return whole && areaOf(intersect(area, whole)) > 0 ? { node, whole, box: intersect(area, whole) } : [];
    });
  const [shown, known] = [inPicture(seen.nodes), inPicture(told.nodes)];
  const showsSecret = ({ name, value = "", cells = [] }: UiNode): boolean =>
    [name, value, ...cells].some((text) => target.secrets.isIn(text));
  const blind = told.isBlind ? [screen] : known.flatMap(({ node, whole }) => (node.isBlind ? whole : []));
  const marked = wantsMarks ? shown.filter(({ node }) => node.actionable) : [];
  return {
    marks: marked.slice(0, MOST_MARKS).map(({ node, box }) => ({ number: target.ids.idFor(node) as number, box })),
    covers: known.flatMap(({ node, box }) => (node.isLegible || showsSecret(node) ? box : [])),
    atRisk: partsAtRisk(target, picture, blind),
    hasPane: known.some(({ node }) => node.more),
    unmarked: Math.max(0, marked.length - MOST_MARKS),
  };
}

export function isBlank({ marks, covers, atRisk }: Overlay): boolean {
  return marks.length + covers.length + atRisk.length === 0;
}

/** `picture` must be a PNG, unless the overlay is blank. */
export async function withOverlay(
  target: Target,
  picture: Picture,
  overlay: Overlay,
  maxBytes: number,
  progress: Progress,
): Promise<Picture & { isCovered?: boolean }> {
  const drawn = await secretsInPixels(target, picture, overlay.atRisk, progress);
  const covers = [...overlay.covers, ...drawn.filter((box) => overlaps(box, picture.area))];
  const fits = picture.base64.length * 0.75 <= maxBytes;
  if (isBlank(overlay) || (fits && covers.length + overlay.marks.length === 0)) return picture;
  const raster = decodePng(picture.base64);
  const { area } = picture;
  const [a, d] = [picture.width / area.width, picture.height / area.height];
  const inPicture = (box: Rect): Rect => mapRect({ a, b: 0, c: 0, d, e: -area.x * a, f: -area.y * d }, box);
  for (const box of covers) cover(raster, inPicture(box));
  drawMarks(
    raster,
    overlay.marks.map(({ number, box }) => ({ number, box: inPicture(box) })),
  );
  return { ...picture, ...(await encode(raster, maxBytes)), isCovered: covers.length > 0 };
}
