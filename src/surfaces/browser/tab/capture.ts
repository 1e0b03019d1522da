import { createHash } from "node:crypto";
import { HandeyeError } from "../../../core/errors.ts";
import { areaOf, encloses, grow, intersect, mapRect, type Rect } from "../../../core/geometry.ts";
import type { CaptureRequest, Frame, Picture } from "../../../core/surface.ts";
import type { TabParts } from "./parts.ts";
import { requireView, reveal, viewName } from "./pointing.ts";
import { moveToTop } from "./seeing.ts";
import { shoot, shootScreen } from "./shot.ts";

/** The browser cannot draw a larger picture at once. */
const LONGEST_SIDE = 16_000;
/** A region is enlarged up to this much, which is drawn afresh and so stays sharp. */
const MOST_ZOOM = 4;
const JPEG_QUALITIES = [80, 55, 30];

async function boxOfElement({ frames }: TabParts, key: string): Promise<Rect> {
  const handle = frames.handleOf(key);
  await reveal(handle);
  const box = await handle.world.call("boxOf", handle.key);
  await moveToTop(handle.world, [box]);
  return box;
}

export async function capture(parts: TabParts, { area: wanted, maxSide, maxBytes }: CaptureRequest): Promise<Picture> {
  const main = await parts.frames.main();
  const box = typeof wanted === "object" && "key" in wanted ? await boxOfElement(parts, wanted.key) : undefined;
  const region = typeof wanted === "object" && "region" in wanted ? wanted : undefined;
  if (region) await requireView(main, region.view);

  const [{ view, width, height, pixelRatio }, metrics] = await Promise.all([
    main.call("layout"),
    parts.session.send("Page.getLayoutMetrics"),
  ]);
  const { zoom = 1 } = metrics.cssVisualViewport;
  const longest = LONGEST_SIDE / pixelRatio;
  const whole = {
    x: Math.min(0, view.x),
    y: 0,
    width: Math.max(width, view.width),
    height: Math.max(height, view.height),
  };
  const asked = box
    ? { ...box, x: box.x + view.x, y: box.y + view.y }
    : (region?.region ?? (wanted === "all" ? whole : view));
  const exact =
    wanted === "screen" ? view : intersect(intersect(asked, whole), { ...asked, width: longest, height: longest });
  // The browser cuts at whole pixels of its window, and the mapping back must be of what it really drew.
  const zoomed = {
    x: Math.round(exact.x * zoom),
    y: Math.round(exact.y * zoom),
    width: Math.round(exact.width * zoom),
    height: Math.round(exact.height * zoom),
  };
  const area = mapRect({ a: 1 / zoom, b: 0, c: 0, d: 1 / zoom, e: 0, f: 0 }, zoomed);
  if (areaOf(area) === 0)
    throw new HandeyeError("it has no size, so there is nothing to show; take a screenshot of the whole screen");

  const isOnScreen = wanted === "screen" || encloses(grow(view, 1), area);
  const scale = Math.min(
    region && !region.keepsSize ? MOST_ZOOM : 1,
    maxSide / (Math.max(area.width, area.height) * pixelRatio),
  );
  const clip = wanted === "screen" && scale === 1 ? undefined : { ...zoomed, scale };
  const take = (quality?: number): Promise<string> =>
    shoot(parts.session, { format: quality ? "jpeg" : "png", quality, clip, captureBeyondViewport: !isOnScreen });

  const png = await take();
  const header = Buffer.from(png.slice(0, 32), "base64");
  let base64 = png;
  for (const quality of JPEG_QUALITIES) if (base64.length * 0.75 > maxBytes) base64 = await take(quality);
  return {
    base64,
    mimeType: base64 === png ? "image/png" : "image/jpeg",
    width: header.readUInt32BE(16),
    height: header.readUInt32BE(20),
    area,
    screen: view,
    isCut: exact.height < intersect(asked, whole).height || exact.width < intersect(asked, whole).width,
    view: viewName(main, isOnScreen ? view : undefined),
  };
}

export async function frame({ frames, session }: TabParts, knownStamp: string | undefined): Promise<Frame> {
  const main = await frames.main();
  const [{ view }, data] = await Promise.all([main.call("layout"), shootScreen(session)]);
  const stamp = createHash("sha1").update(data).digest("base64");
  const width = Buffer.from(data.slice(0, 32), "base64").readUInt32BE(16);
  return {
    stamp,
    width,
    area: view,
    screen: view,
    view: viewName(main, view),
    image: stamp === knownStamp ? undefined : data,
  };
}
