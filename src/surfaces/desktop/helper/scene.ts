/** A window with its menus and dialogs, as it is at one moment. */

import { Cancelled, DeadlinePassed, HandeyeError } from "../../../core/errors.ts";
import { areaOf, boundsOf, type Rect, roundRect, scaleRect, shift } from "../../../core/geometry.ts";
import { flatten, type UiNode } from "../../../core/node.ts";
import type { Progress } from "../../../core/progress.ts";
import type { Raster } from "../../../core/surface.ts";
import { blank, paste } from "../../../sight/raster.ts";
import { placeMenu } from "./placing.ts";
import type { NativeWindow, Platform, TreeNode } from "./platform.ts";
import { shapeTree } from "./shape.ts";

export const SCREEN = "screen";
const IN_MENUS = /^(menu|option|row)/;

/** The id by which the hub knows a window. A window system gives a closed window's own id to the next program's. */
export const lastingIdOf = ({ id, pid }: NativeWindow): string => `${id} of ${pid}`;

export class WindowGone extends HandeyeError {
  constructor() {
    super("the window was closed, or its application has ended; use open to go on");
  }
}

export interface Group {
  /** The bound window, then its dialogs and menus from the bottom to the top. Empty for the whole screen. */
  windows: NativeWindow[];
  /** Those that no modal dialog blocks. */
  usable: NativeWindow[];
  /** Every window of the desktop. */
  all: NativeWindow[];
  /** The bound window's own place, and that of all of them. */
  home: Rect;
  area: Rect;
}

export async function groupOf({ system }: Platform, id: string, progress: Progress): Promise<Group> {
  const all = await system.windows(progress);
  if (id === SCREEN) {
    const area = await system.screen();
    return { windows: [], usable: [], all, home: area, area };
  }
  const main = all.find((window) => lastingIdOf(window) === id);
  if (!main) throw new WindowGone();
  const belongs = (window: NativeWindow, depth = 0): boolean => {
    if (window === main) return true;
    const owner = all.find((other) => other.id === window.owner);
    if (owner && depth < 8) return belongs(owner, depth + 1);
    return window.kind !== "main" && window.pid !== undefined && window.pid === main.pid && main.owner !== window.id;
  };
  const windows = [main, ...all.filter((window) => window !== main && !window.isHidden && belongs(window))];
  const modal = windows.findLastIndex((window) => window.isModal && window.kind === "dialog");
  return {
    windows,
    usable: windows.slice(Math.max(0, modal)),
    all,
    home: main.bounds,
    area: boundsOf(windows.map(({ bounds }) => bounds)),
  };
}

export async function captureGroup({ system }: Platform, { windows, area }: Group): Promise<Raster> {
  const [main, ...others] = windows;
  if (main?.isHidden)
    throw new HandeyeError("the window is minimised or on another workspace; use open to bring it back");
  const own = await system.capture(main);
  if (others.length === 0) return own;
  const density = own.width / (main as NativeWindow).bounds.width;
  const cornerOf = ({ bounds }: NativeWindow): Rect => roundRect(scaleRect(shift(bounds, -area.x, -area.y), density));
  const { width, height } = roundRect(scaleRect(area, density));
  const whole = paste(blank(width, height), own, cornerOf(main as NativeWindow));
  for (const window of others) {
    // A menu may close at any moment.
    const part = await system.capture(window).catch(() => undefined);
    if (part) paste(whole, part, cornerOf(window));
  }
  return whole;
}

export interface Content {
  /** With bounds in pixels of the screen. */
  nodes: UiNode[];
  sources: Map<string, TreeNode>;
  /** The window that shows each node. */
  hosts: Map<string, NativeWindow>;
  /** Why there is no tree at all. */
  absence?: string;
  isCut: boolean;
}

/** Chromium, with its accessibility switched off, and some others give nothing but empty boxes. */
const isHollow = (nodes: UiNode[]): boolean => flatten(nodes).every((node) => node.isBlind);

export async function readContent(
  platform: Platform,
  { windows, usable }: Group,
  extent: "screen" | "all",
  progress: Progress,
): Promise<Content> {
  const content: Content = { nodes: [], sources: new Map(), hosts: new Map(), isCut: false };
  if (windows.length === 0) return { ...content, absence: "the whole screen has no tree; open one of its windows" };
  let roots: (TreeNode | undefined)[] = [];
  try {
    roots = await (await platform.tree()).read(usable, extent, progress);
  } catch (error) {
    if (error instanceof DeadlinePassed || error instanceof Cancelled || !(error instanceof HandeyeError)) throw error;
    content.absence = error.message;
  }

  const told = roots.filter((root) => root !== undefined);
  const tops = usable.map((window, i) => roots[i] ?? (window.kind === "popup" ? placeMenu(told, window) : undefined));
  // Qt says that the options of a closed list are showing.
  for (const source of usable.some(({ kind }) => kind === "popup") ? [] : flatten(told))
    if (source.role === "combobox")
      source.children = source.children.filter((child) => !flatten([child]).some(({ role }) => role === "option"));

  const seen: UiNode[] = [];
  for (const [i, window] of usable.entries()) {
    const [root, top] = [roots[i], tops[i]];
    const drawn = top ? flatten([top]) : [];
    for (const source of drawn) {
      content.sources.set(source.key, source);
      content.hosts.set(source.key, window);
      content.isCut ||= source.isCut ?? false;
    }
    const shaped = root
      ? shapeTree(root, extent === "screen" && areaOf(window.bounds) > 0 ? window.bounds : undefined)
      : [];
    seen.push(...flatten(shaped));
    // A menu's entries may have come under the menu bar.
    const isTold =
      window.kind === "popup" &&
      (root !== undefined ||
        drawn.some(({ name }) => name) ||
        seen.some(({ role, bounds }) => IN_MENUS.test(role) && bounds && isWithin(bounds, window.bounds)));
    const role = window.kind === "popup" ? "menu" : "dialog";
    const wrapper: UiNode = {
      role,
      name: window.kind === "popup" ? "" : window.title,
      key: `window ${window.id}`,
      bounds: window.bounds,
    };
    if (isHollow(shaped)) {
      if (!isTold) content.nodes.unshift({ ...wrapper, role: window === windows[0] ? "img" : role, isBlind: true });
    } else if (window === windows[0]) content.nodes.push(...shaped);
    else
      content.nodes.unshift(
        shaped.length === 1 && shaped[0]?.role === role ? shaped[0] : { ...wrapper, children: shaped },
      );
  }
  if (isHollow(seen)) content.absence ??= "the application offers no accessibility tree";
  return content;
}

function isWithin(inner: Rect, outer: Rect): boolean {
  return (
    Math.abs(inner.width - outer.width) < 40 &&
    inner.y >= outer.y &&
    inner.y < outer.y + outer.height &&
    Math.abs(inner.x - outer.x) < 20
  );
}
