/** The screen at a failure, with the last matches and clicks marked. */

import { unlessCancelled } from "../core/errors.ts";
import { areaOf, type Rect, shift } from "../core/geometry.ts";
import type { Picture } from "../core/surface.ts";
import type { Call } from "../engine/client.ts";
import { screenshot } from "../engine/screenshot.ts";
import type { Target } from "../engine/target.ts";
import { measure } from "./api/locating.ts";
import type { Mark } from "./matches.ts";
import { mappingOf } from "./stage.ts";

export async function failurePicture(
  target: Target,
  marks: Mark[],
  call: Call,
): Promise<{ picture: Picture; legend: string[] }> {
  const { progress } = call;
  const { origin } = await mappingOf(target, progress);
  const regionOf = async ({ key, region }: Mark): Promise<Rect | undefined> => {
    const now = key === undefined ? undefined : await measure(target, key, progress).catch(unlessCancelled);
    return now && areaOf(now.box) > 0 ? shift(now.box, origin.x, origin.y) : region;
  };
  const { url } = target.surface.describe();
  const shown: { number: number; box: Rect; captions: string[] }[] = [];
  for (const mark of marks.filter((each) => each.target === target && each.url === url)) {
    const box = await regionOf(mark);
    const same = shown.find((other) => JSON.stringify(other.box) === JSON.stringify(box));
    if (same) same.captions.push(mark.caption);
    else if (box) shown.push({ number: shown.length + 1, box, captions: [mark.caption] });
  }
  const { picture } = await screenshot(target, { ownMarks: shown }, call);
  return {
    picture,
    legend: shown.map(({ number, captions }) => `mark ${number}: ${[...new Set(captions)].join("; ")}`),
  };
}
