import { HandeyeError } from "../../../core/errors.ts";
import { holdsPoint, type Point } from "../../../core/geometry.ts";
import type { UiNode } from "../../../core/node.ts";
import type { Handle } from "./frames.ts";
import type { World } from "./world.ts";

/** Scrolls an element into view, through all the frames around it, and reads it. */
export async function reveal({ world, key }: Handle): Promise<UiNode | undefined> {
  const hosts = world.lineage.flatMap(({ host }) => host ?? []);
  if (hosts.length === 0) return (await world.call("reveal", key, false))?.node;

  const isInView = await world
    .call("aim", key)
    .then((point) => carryToTop(world, point))
    .then(Boolean, () => false);
  if (isInView) return (await world.call("reveal", key, false))?.node;
  for (const host of hosts.toReversed()) await host.world.call("reveal", host.key, true);
  const revealed = await world.call("reveal", key, true);
  // The browser routes input between processes by the last frame that it drew.
  for (let frame = 0; frame < 2; frame++) await Promise.all(world.lineage.map((each) => each.call("nextFrame")));
  return revealed?.node;
}

/** Turns a point of a frame into one of the tab, and refuses if anything lies over it on the way. */
export async function carryToTop(world: World, point: Point): Promise<Point> {
  let carried = point;
  for (const { host } of world.lineage) if (host) carried = await host.world.call("aimThrough", host.key, carried);
  return carried;
}

/** Names the state in which a picture was taken. One of the whole document holds at any scroll position. */
export function viewName(main: World, scroll?: Point): string {
  return scroll ? `${main.serial} at ${scroll.x},${scroll.y}` : String(main.serial);
}

export async function requireView(main: World, view: string): Promise<void> {
  const layout = await main.call("layout");
  if (view === viewName(main) || view === viewName(main, layout.view)) return;
  throw new HandeyeError("the page has scrolled or been replaced since the last screenshot; take a new one");
}

/** Turns a point of the document into one of the viewport, scrolling to it if need be. */
export async function pointOnScreen(main: World, point: Point, view: string): Promise<Point> {
  await requireView(main, view);
  let layout = await main.call("layout");
  if (!holdsPoint(layout.view, point)) {
    await main.call("centreOn", point);
    layout = await main.call("layout");
  }
  return { x: point.x - layout.view.x, y: point.y - layout.view.y };
}
