import type { Raster } from "../core/surface.ts";

/** For each pixel of the result, where its sources begin and their weights: cubic, and widened when shrinking. */
function weightsFor(from: number, to: number): { start: number; weights: number[] }[] {
  const stretch = Math.max(1, from / to);
  const cubic = (x: number): number =>
    x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0;
  return Array.from({ length: to }, (_, i) => {
    const centre = ((i + 0.5) * from) / to - 0.5;
    const start = Math.max(0, Math.ceil(centre - 2 * stretch));
    const length = Math.min(from - 1, Math.floor(centre + 2 * stretch)) - start + 1;
    const raw = Array.from({ length }, (_, k) => cubic(Math.abs(start + k - centre) / stretch));
    const sum = raw.reduce((total, weight) => total + weight, 0);
    return { start, weights: raw.map((weight) => weight / sum) };
  });
}

/** Resizes the rows and turns them into columns, so that doing it twice resizes both ways. */
function resizeAndTurn({ width, height, data }: Raster, to: number): Raster {
  const out = new Uint8ClampedArray(to * height * 4);
  weightsFor(width, to).forEach(({ start, weights }, x) => {
    for (let y = 0; y < height; y++) {
      let [red, green, blue] = [0, 0, 0];
      for (let k = 0, at = (y * width + start) * 4; k < weights.length; k++, at += 4) {
        const weight = weights[k] as number;
        red += weight * (data[at] as number);
        green += weight * (data[at + 1] as number);
        blue += weight * (data[at + 2] as number);
      }
      const at = (x * height + y) * 4;
      out[at] = red;
      out[at + 1] = green;
      out[at + 2] = blue;
      out[at + 3] = 255;
    }
  });
  return { width: height, height: to, data: new Uint8Array(out.buffer) };
}

export function resize(raster: Raster, scale: number): Raster {
  const [width, height] = [raster.width, raster.height].map((side) => Math.max(1, Math.round(side * scale))) as [
    number,
    number,
  ];
  return width === raster.width && height === raster.height
    ? raster
    : resizeAndTurn(resizeAndTurn(raster, width), height);
}
