import { PNG } from "pngjs";
import { intersect, type Point, type Rect, roundRect } from "../core/geometry.ts";
import type { Picture, Raster } from "../core/surface.ts";

const JPEG_QUALITIES = [80, 55, 30];
/** Filters each row against the one above: nearly as small for screens as trying every filter, and far faster. */
const FILTER_UP = 2;

export function decodePng(png: string | Buffer): Raster {
  const { width, height, data } = PNG.sync.read(typeof png === "string" ? Buffer.from(png, "base64") : png, {
    checkCRC: false,
  });
  return { width, height, data };
}

/** Whether a PNG is all of one colour. */
export function isUniform({ base64, width, height }: Pick<Picture, "base64" | "width" | "height">): boolean {
  // Such a one packs so well that most others need not be unpacked.
  if (base64.length > 2000 + (width * height) / 25) return false;
  const bytes = bytesOf(decodePng(base64));
  return bytes.subarray(4).equals(bytes.subarray(0, -4));
}

export function bytesOf({ data }: Raster): Buffer {
  return Buffer.from(data.buffer, data.byteOffset, data.length);
}

export function wholeOf({ width, height }: Raster): Rect {
  return { x: 0, y: 0, width, height };
}

/** A mid-grey picture. */
export function blank(width: number, height: number): Raster {
  return { width, height, data: Buffer.alloc(width * height * 4, Buffer.from([128, 128, 128, 255])) };
}

/** Copies what fits of `source` into `target`, with its corner at `at`. */
export function paste(target: Raster, source: Raster, at: Point): Raster {
  const { x, y, width, height } = intersect({ ...wholeOf(source), x: at.x, y: at.y }, wholeOf(target));
  for (let row = y; row < y + height && width > 0; row++) {
    const start = ((row - at.y) * source.width + x - at.x) * 4;
    target.data.set(source.data.subarray(start, start + width * 4), (row * target.width + x) * 4);
  }
  return target;
}

export function crop(source: Raster, rect: Rect): Raster {
  const { x, y, width, height } = intersect(roundRect(rect), wholeOf(source));
  if (width === source.width && height === source.height) return source;
  return paste({ width, height, data: new Uint8Array(width * height * 4) }, source, { x: -x, y: -y });
}

/** Window systems keep blue first and leave the fourth byte undefined. Converts in place. */
export function fromBgrx(width: number, height: number, data: Uint8Array): Raster {
  for (let at = 0; at < data.length; at += 4) {
    const blue = data[at] as number;
    data[at] = data[at + 2] as number;
    data[at + 2] = blue;
    data[at + 3] = 255;
  }
  return { width, height, data };
}

/** Whether each row of that part is of one colour, which leaves no room for text. */
export function isFlat(raster: Raster, rect: Rect): boolean {
  const { x, y, width, height } = intersect(roundRect(rect), wholeOf(raster));
  const bytes = bytesOf(raster);
  for (let row = y; row < y + height && width > 1; row++) {
    const start = (row * raster.width + x) * 4;
    if (bytes.compare(bytes, start, start + (width - 1) * 4, start + 4, start + width * 4) !== 0) return false;
  }
  return true;
}

export function greyOf({ width, height, data }: Raster): Uint8Array {
  const grey = new Uint8Array(width * height);
  for (let i = 0, at = 0; i < grey.length; i++, at += 4)
    grey[i] = (77 * (data[at] as number) + 150 * (data[at + 1] as number) + 29 * (data[at + 2] as number)) >> 8;
  return grey;
}

/** As PNG, or as JPEG where that is larger than `maxBytes`. */
export async function encode(
  raster: Raster,
  maxBytes: number,
): Promise<{ base64: string; mimeType: "image/png" | "image/jpeg" }> {
  const png = PNG.sync.write({ ...raster, data: bytesOf(raster) } as PNG, {
    filterType: FILTER_UP,
    colorType: 2,
    deflateStrategy: 0,
    deflateLevel: 6,
  });
  let bytes = png;
  for (const quality of JPEG_QUALITIES) {
    if (bytes.length > maxBytes)
      bytes = (await import("jpeg-js")).default.encode({ ...raster, data: bytesOf(raster) }, quality).data;
  }
  return { base64: bytes.toString("base64"), mimeType: bytes === png ? "image/png" : "image/jpeg" };
}
