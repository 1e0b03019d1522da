/** Finds, by OCR, the secrets that only a picture's pixels show: on a canvas, in an image, in a window with no tree. */

import { Cancelled, HandeyeError, messageOf } from "../core/errors.ts";
import { areaOf, encloses, grow, intersect, type Rect } from "../core/geometry.ts";
import type { Progress } from "../core/progress.ts";
import type { Picture } from "../core/surface.ts";
import { linesThatSpell } from "../sight/ocr/spelling.ts";
import type { Target } from "./target.ts";

const UNLIMITED = { maxSide: Number.POSITIVE_INFINITY, maxBytes: Number.POSITIVE_INFINITY };

/** Whether any pixel of the target may show a secret. Elsewhere only what a snapshot would read by OCR is read. */
function isExposed({ secrets, surface, pixels, hasTakenSecret }: Target): boolean {
  const { kind, url = "" } = surface.describe();
  // A window's tree may leave out text that it shows, as that of LibreOffice Calc does with its cells.
  return (
    kind === "window" ||
    hasTakenSecret ||
    secrets.oneFor(url) !== undefined ||
    pixels.hasRead((text) => secrets.isIn(text))
  );
}

/** The parts of a picture to read, in the surface's coordinates. `blind` are those of which no tree tells. */
export function partsAtRisk(target: Target, picture: Picture, blind: Rect[]): Rect[] {
  if (target.secrets.redactor.isEmpty) return [];
  const { area, screen } = picture;
  // A secret may run over the picture's edge, and its end alone would not be recognised.
  const reach = encloses(grow(screen, 1), area) ? screen : grow(area, screen.height);
  return (isExposed(target) ? [reach] : blind).filter((part) => areaOf(intersect(part, area)) > 0);
}

/** The boxes to cover, in the surface's coordinates. `picture` must be a PNG. */
export async function secretsInPixels(
  target: Target,
  picture: Picture,
  parts: Rect[],
  progress: Progress,
): Promise<Rect[]> {
  const { secrets, pixels } = target;
  const read = async (source: Picture, name: string): Promise<Rect[]> => {
    const found = (await pixels.readPicture(source, name, parts, progress)).flatMap((lines) => [
      ...lines.filter(({ text }) => secrets.isIn(text)),
      ...secrets.redactor.values.flatMap((value) => linesThatSpell(lines, value)),
    ]);
    // OCR's boxes are tight, and leave out the tails of letters.
    return found.map(({ box }) => grow(box, box.height / 3));
  };
  if (parts.length === 0) return [];
  try {
    const wider = await widerPicture(target, picture, parts, progress);
    return [...(await read(picture, "picture")), ...(wider ? await read(wider, "wider") : [])];
  } catch (error) {
    if (error instanceof Cancelled) throw error;
    throw new HandeyeError(
      `The picture is held back, since it could not be searched for secrets: ${messageOf(error)}. Try again, or use snapshot.`,
    );
  }
}

/** The parts in full and at their own resolution, unless the picture shows them so itself. */
async function widerPicture(
  { surface }: Target,
  { area, screen, view, width }: Picture,
  parts: Rect[],
  progress: Progress,
): Promise<Picture | undefined> {
  if (width >= area.width * 0.99 && parts.every((part) => encloses(grow(area, 1), part))) return undefined;
  const isOnScreen = parts.every((part) => encloses(grow(screen, 1), part));
  const around = isOnScreen ? "screen" : { region: grow(area, screen.height), view, keepsSize: true };
  return surface.capture?.({ area: around, ...UNLIMITED }, progress);
}
