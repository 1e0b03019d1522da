import type { Rect } from "../core/geometry.ts";

export interface Region extends Rect {
  /** How many pixels it has. */
  size: number;
}

/** The connected stretches of set pixels in a mask. Clears the mask as it goes. */
export function regionsIn(mask: Uint8Array, width: number): Region[] {
  const regions: Region[] = [];
  for (let seed = mask.indexOf(1); seed >= 0; seed = mask.indexOf(1, seed)) {
    let [left, top, right, bottom, size] = [width, Math.floor(seed / width), 0, 0, 0];
    const stack = [seed];
    for (let at = stack.pop(); at !== undefined; at = stack.pop()) {
      if (!mask[at]) continue;
      const y = Math.floor(at / width);
      const rowStart = y * width;
      let [from, to] = [at, at + 1];
      while (from > rowStart && mask[from - 1]) from--;
      while (to < rowStart + width && mask[to]) to++;
      mask.fill(0, from, to);
      [left, right, bottom] = [
        Math.min(left, from - rowStart),
        Math.max(right, to - rowStart),
        Math.max(bottom, y + 1),
      ];
      size += to - from;
      for (const row of [-width, width]) {
        for (let next = from + row; next < to + row; next++) {
          if (mask[next] && (next === from + row || !mask[next - 1])) stack.push(next);
        }
      }
    }
    regions.push({ x: left, y: top, width: right - left, height: bottom - top, size });
  }
  return regions;
}
