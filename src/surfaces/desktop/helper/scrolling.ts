/** Turns the wheel until a node is in view, for toolkits whose trees cannot scroll. */

import { HandeyeError } from "../../../core/errors.ts";
import { flatten } from "../../../core/node.ts";
import type { Progress } from "../../../core/progress.ts";
import type { BoundWindow, Sample } from "./bound-window.ts";
import type { Hands } from "./hands.ts";

const MOST_NOTCHES = 400;
/** At a pane's very edge, the wheel does not turn a slider or a combo box that passes by. */
const EDGE = 4;
const SETTLE_MS = { quiet: 80, most: 800 };

export const isInView = ({ content }: Sample, key: string): boolean =>
  flatten(content.nodes).some((node) => node.key === key && node.bounds);

export async function wheelTo(window: BoundWindow, hands: Hands, key: string, progress: Progress): Promise<void> {
  const { sources, hosts } = (await window.sample(progress, "all")).content;
  const pane = [...sources.values()].findLast(
    (source) => source.role === "pane" && flatten([source]).some((inner) => inner.key === key),
  );
  const outOfReach = new HandeyeError("it is out of view, and the wheel does not bring it in; scroll with a direction");
  if (!pane?.bounds) throw outOfReach;
  const leaves = flatten([pane]).filter((node) => node.children.length === 0 || node.key === key);
  // A grid lists its children from the bottom up.
  const tops = leaves.flatMap(({ bounds }) => bounds?.y ?? []);
  if ((tops[0] ?? 0) > (tops.at(-1) ?? 0)) leaves.reverse();
  const order = leaves.map((node) => node.key);
  /** How many nodes lie between the middle of the view and the one that is wanted. */
  const distanceIn = ({ content }: Sample): number => {
    const shown = new Set(flatten(content.nodes).map((node) => node.key));
    const places = order.flatMap((other, place) => (shown.has(other) ? place : []));
    return order.indexOf(key) - (places[places.length >> 1] ?? Number.NaN);
  };

  const point = await hands.aim({ ...pane.bounds, width: EDGE }, hosts.get(key));
  let sample = await window.sample(progress);
  for (let notches = 1; !isInView(sample, key); ) {
    const distance = distanceIn(sample);
    if (!distance || progress.remainingMs < SETTLE_MS.most) throw outOfReach;
    await hands.requireOwn(point);
    await window.platform.system.wheel(distance > 0 ? "down" : "up", notches);
    await window.signs.quietFor(SETTLE_MS.quiet, progress.allow(SETTLE_MS.most));
    sample = await window.sample(progress);
    const left = distanceIn(sample);
    if (left === distance && notches === MOST_NOTCHES) throw outOfReach;
    const needed = left === distance ? notches * 4 : Math.abs((notches * left) / (distance - left)) * 0.8;
    notches = Math.min(MOST_NOTCHES, Math.ceil(needed));
  }
}
