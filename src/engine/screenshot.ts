import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import path from "node:path";
import { HandeyeError, UsageError } from "../core/errors.ts";
import { areaOf, intersect, type Point, type Rect } from "../core/geometry.ts";
import type { Progress } from "../core/progress.ts";
import type { CaptureRequest, Picture, Place } from "../core/surface.ts";
import { quote } from "../core/text.ts";
import { writeWhole } from "../files/whole-file.ts";
import type { Call } from "./client.ts";
import { allowedPath, downloadsFolder } from "./file-access.ts";
import { isBlank, MOST_MARKS, type Overlay, overlayFor, withOverlay } from "./marking.ts";
import { confirm, resolve } from "./resolve.ts";
import type { Target } from "./target.ts";

export interface ScreenshotRequest {
  on?: string;
  /** x, y, width and height in the last picture. */
  region?: number[];
  full?: boolean;
  marks?: boolean;
  /** Drawn in place of the snapshot's numbers. */
  ownMarks?: Overlay["marks"];
  save?: string;
}

export interface Screenshot {
  picture: Picture;
  text: string;
  savedTo?: string;
}

/** What every MCP client passes on unscaled. A scaled picture would shift the model's coordinates. */
const FOR_CLIENTS = { maxSide: 1568, maxBytes: 700_000 };
const UNLIMITED = { maxSide: Number.POSITIVE_INFINITY, maxBytes: Number.POSITIVE_INFINITY };
/** Drawing a long page takes a while, whatever the user's timeout. */
const CAPTURE_MS = 30_000;

const DIAGNOSIS_MS = 2000;
const DIAGNOSES_KEPT = 20;

export function fitsClients({ width, height, base64 }: Picture): boolean {
  return Math.max(width, height) <= FOR_CLIENTS.maxSide && base64.length * 0.75 <= FOR_CLIENTS.maxBytes;
}

function lastPictureOf(target: Target): Omit<Picture, "base64"> {
  if (!target.lastPicture)
    throw new HandeyeError("pixels refer to the last screenshot, and there is none yet; take one first");
  return target.lastPicture;
}

export function toSurface({ area, width, height }: Omit<Picture, "base64">, rect: Rect): Rect {
  const [scaleX, scaleY] = [area.width / width, area.height / height];
  return {
    x: area.x + rect.x * scaleX,
    y: area.y + rect.y * scaleY,
    width: rect.width * scaleX,
    height: rect.height * scaleY,
  };
}

export function pointOfPicture(target: Target, point: Point): Extract<Place, { point: Point }> {
  const picture = lastPictureOf(target);
  if (!(point.x >= 0 && point.y >= 0 && point.x < picture.width && point.y < picture.height)) {
    throw new HandeyeError(
      `${point.x},${point.y} is outside the last screenshot, which is ${picture.width}x${picture.height}; give a pixel of it`,
    );
  }
  const { x, y } = toSurface(picture, { ...point, width: 0, height: 0 });
  return { point: { x, y }, view: picture.view };
}

export function regionOfPicture(target: Target, region: number[]): { region: Rect; view: string } {
  if (region.length !== 4) throw new UsageError("region takes four numbers: x, y, width and height.");
  const picture = lastPictureOf(target);
  const [x = 0, y = 0, width = 0, height = 0] = region;
  const inside = intersect({ x, y, width, height }, { x: 0, y: 0, width: picture.width, height: picture.height });
  if (areaOf(inside) === 0)
    throw new HandeyeError(
      `The region lies outside the last screenshot, which is ${picture.width}x${picture.height}. Give x, y, width and height.`,
    );
  return { region: toSurface(picture, inside), view: picture.view };
}

async function areaFor(
  target: Target,
  { on, region, full }: ScreenshotRequest,
  progress: Progress,
): Promise<CaptureRequest["area"]> {
  if ([on, region, full || undefined].filter((choice) => choice !== undefined).length > 1)
    throw new UsageError("Give only one of on, region and full.");
  if (on !== undefined) {
    const element = await resolve(target, on, "read", progress);
    await confirm(target, element, progress);
    const seen = target.pixels.regionOf(element.key);
    return seen ? { ...seen, keepsSize: true } : { key: element.key };
  }
  if (!region) return full ? "all" : "screen";
  return regionOfPicture(target, region);
}

function save(file: string, picture: Picture): void {
  writeWhole(file, Buffer.from(picture.base64, "base64"), { flush: false });
}

export async function screenshot(
  target: Target,
  request: ScreenshotRequest,
  { client, settings, progress }: Call,
): Promise<Screenshot> {
  const { surface } = target;
  if (!surface.capture) throw new HandeyeError(`[${target.id}] has no pixels. Use snapshot.`);
  // Only a picture may be replaced by a picture.
  if (request.save !== undefined && !/\.png$/i.test(request.save))
    throw new UsageError("save takes a path that ends in .png.");
  let savedTo = request.save === undefined ? undefined : allowedPath(request.save, settings);
  if (savedTo && existsSync(savedTo) && !settings.mayReplace && !client.savedPictures.has(savedTo))
    throw new HandeyeError(`${quote(savedTo)} exists, and is not a picture that you have saved. Choose another name.`);
  target.checkAllowed();

  const patient = (): Progress => progress.allow(Math.max(progress.patienceMs, CAPTURE_MS));
  const area = await areaFor(target, request, patient());
  const capture = (limits: typeof UNLIMITED): Promise<Picture> =>
    surface.capture?.({ area, ...limits }, patient()) as Promise<Picture>;
  let plain = await capture(FOR_CLIENTS);
  const overlay = await overlayFor(target, plain, request.marks ?? false, patient());
  overlay.marks.push(...(request.ownMarks ?? []));
  if (plain.mimeType !== "image/png" && !isBlank(overlay))
    plain = await capture({ ...UNLIMITED, maxSide: FOR_CLIENTS.maxSide });
  const { isCovered, ...picture } = await withOverlay(target, plain, overlay, FOR_CLIENTS.maxBytes, patient());
  const { base64: _pixels, ...mapping } = picture;
  target.lastPicture = mapping;

  const scale = picture.width / picture.area.width;
  const isReduced = scale < 0.99;
  if (isReduced && request.full)
    savedTo ??= path.join(downloadsFolder(settings), `screenshot-${target.id}-${Date.now()}.png`);
  const isOriginal =
    picture.mimeType === "image/png" && Math.max(picture.width, picture.height) < FOR_CLIENTS.maxSide - 1;
  if (savedTo)
    save(
      savedTo,
      isOriginal
        ? picture
        : await withOverlay(target, await capture(UNLIMITED), overlay, UNLIMITED.maxBytes, patient()),
    );
  if (savedTo) client.savedPictures.add(savedTo);

  const lines = [target.header, `screenshot ${picture.width}x${picture.height}, scale ${Number(scale.toFixed(3))}`];
  if (picture.isCut)
    lines.push(
      `note: only the first ${Math.round(picture.area.width)}x${Math.round(picture.area.height)} pixels fit in one picture; scroll for the rest`,
    );
  if (overlay.unmarked > 0)
    lines.push(`note: only the first ${MOST_MARKS} elements are marked; zoom in with region for the rest`);
  if (request.full && overlay.hasPane)
    lines.push("note: a pane scrolls by itself, and only its visible part is shown; scroll it for the rest");
  if (isCovered) lines.push("note: each grey bar covers a password or secret that was found there");
  if (savedTo) lines.push(`saved${isReduced ? " at full size" : ""} to ${quote(savedTo)}`);
  return { picture, text: lines.join("\n"), savedTo };
}

/** A PNG at the screen's own resolution, with legible passwords and secrets covered. */
export async function originalPicture(
  target: Target,
  area: CaptureRequest["area"],
  progress: Progress,
): Promise<Picture> {
  if (!target.surface.capture) throw new HandeyeError(`[${target.id}] has no pixels. Use snapshot.`);
  target.checkAllowed();
  const patient = progress.allow(Math.max(progress.patienceMs, CAPTURE_MS));
  const picture = await target.surface.capture({ area, ...UNLIMITED }, patient);
  return withOverlay(target, picture, await overlayFor(target, picture, false, patient), UNLIMITED.maxBytes, patient);
}

/** Saves what a window looked like when a step went wrong, and gives the note that says where. */
export async function saveDiagnosis(target: Target, call: Call): Promise<string[]> {
  const folder = path.join(downloadsFolder(call.settings), "diagnostics");
  const file = path.join(folder, `${new Date().toISOString().replace(/[:.]/g, "-")}-${target.id}.png`);
  try {
    const progress = call.progress.allow(DIAGNOSIS_MS);
    const picture = (await target.surface.capture?.({ area: "screen", ...UNLIMITED }, progress)) as Picture;
    target.checkAllowed();
    // Only a web view shows a password that we can know of, and a window that hangs has no tree to ask.
    const mayShowSecret = target.surface.logs || !target.secrets.redactor.isEmpty;
    const overlay = mayShowSecret && (await overlayFor(target, picture, false, progress));
    save(file, overlay ? await withOverlay(target, picture, overlay, UNLIMITED.maxBytes, progress) : picture);
    for (const old of (await readdir(folder)).sort().slice(0, -DIAGNOSES_KEPT))
      await rm(path.join(folder, old), { force: true });
    return [`a screenshot of the window is in ${quote(file)}`];
  } catch {
    // The step's own verdict says what is wrong.
    return [];
  }
}
