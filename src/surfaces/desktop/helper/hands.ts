/** The real mouse and keyboard, which go wherever the pointer and the focus are. So each use checks that first. */

import { setTimeout as sleep } from "node:timers/promises";
import { Cancelled, DeliveryUnknown, HandeyeError, messageOf } from "../../../core/errors.ts";
import { centreOf, holdsPoint, type Point, type Rect } from "../../../core/geometry.ts";
import type { Chord } from "../../../core/keys.ts";
import type { Progress } from "../../../core/progress.ts";
import { quote } from "../../../core/text.ts";
import type { BoundWindow } from "./bound-window.ts";
import { ANSWER_MS, type MouseButton, type NativeWindow, NOT_ANSWERING, type WindowSystem } from "./platform.ts";
import type { Group } from "./scene.ts";

/** How long a window manager gets to grant the focus or raise a window, on a busy machine too. */
const GRANT_MS = 2000;
/** GTK takes a press at the very time of the last one for a copy of it. */
const BETWEEN_CLICKS_MS = 10;
const DRAG_MOVES = 12;
const DRAG_PAUSE_MS = 20;
/** The focus is checked again after this many characters, and after each line. */
const PIECES = /[^\n\t]{1,48}|[\n\t]/gu;

/** Where keys belong: a modal dialog, or else the window that has the focus already, or the topmost. */
function keyWindowOf({ usable }: Group, focused: string | undefined): NativeWindow | undefined {
  return usable.find(({ id }) => id === focused) ?? usable.findLast(({ kind }) => kind !== "popup");
}

export class Hands {
  private readonly system: WindowSystem;

  constructor(
    private readonly window: BoundWindow,
    private readonly progress: Progress,
  ) {
    this.system = window.platform.system;
  }

  /** Gives the window that has the focus then, if it is one of ours. */
  async askForFocus(wanted?: NativeWindow): Promise<NativeWindow | undefined> {
    const { system, progress } = this;
    const group = await this.window.group(progress);
    const focused = await system.focusedWindow(progress);
    const window = wanted && wanted.kind !== "popup" ? wanted : keyWindowOf(group, focused);
    if (!window || (window.id === focused && !window.isHidden)) return window;
    await system.activate(window);
    return (await this.granted(async () => (await system.focusedWindow(progress)) === window.id)) ? window : undefined;
  }

  async requireFocus(wanted?: NativeWindow): Promise<NativeWindow | undefined> {
    const group = await this.window.group(this.progress);
    if (group.windows.length === 0) {
      const focused = await this.system.focusedWindow(this.progress);
      return group.all.find(({ id }) => id === focused);
    }
    const window = await this.askForFocus(wanted);
    if (!window)
      throw new HandeyeError(
        "the desktop denies this window the focus, so keys would go to another; have the user click it",
      );
    await this.requireAnswer(window);
    // An open menu takes all keys, whichever window has the focus.
    const foreign = group.all.find((other) => other.kind === "popup" && other.isMenu && !group.windows.includes(other));
    if (foreign)
      throw new HandeyeError(`a menu of ${quote(foreign.app, 40)} is open, and would take the keys; close it first`);
    return window;
  }

  /** A point of the box at which the pointer meets one of our windows. */
  async aim(box: Rect, host?: NativeWindow): Promise<Point> {
    const { system } = this;
    const group = await this.window.group(this.progress);
    const spots = [
      centreOf(box),
      ...[0.15, 0.85].flatMap((across) =>
        [0.5, 0.2, 0.8].map((down) => ({ x: box.x + box.width * across, y: box.y + box.height * down })),
      ),
    ];
    if (group.windows.length === 0) return spots[0] as Point;
    const under = (spot: Point): NativeWindow | undefined =>
      group.windows.findLast(({ bounds }) => holdsPoint(bounds, spot));
    const meant = (spot: Point): boolean => {
      const window = under(spot);
      return window !== undefined && group.usable.includes(window) && (!host || window.id === host.id);
    };
    const candidates = spots.filter(meant);
    const [first] = candidates;
    if (!first)
      throw new HandeyeError(
        under(spots[0] as Point)
          ? "a dialog or menu of this window lies over it; close that first"
          : "it lies outside the window; scroll to it first",
      );
    const window = under(first) as NativeWindow;
    await this.requireAnswer(window.kind === "popup" ? (group.windows[0] as NativeWindow) : window);

    let free: Point | undefined;
    const isFree = async (): Promise<boolean> => {
      for (const spot of candidates) if (!free && (await system.windowAt(spot)) === under(spot)?.id) free = spot;
      return free !== undefined;
    };
    if (window.kind !== "popup") await this.askForFocus(window);
    if (!(await isFree())) {
      await system.activate(window);
      await this.granted(isFree);
    }
    if (free) return free;
    const coverId = await system.windowAt(first);
    const cover = group.all.find(({ id }) => id === coverId);
    throw new HandeyeError(
      cover
        ? `it is covered by a window of ${quote(cover.app, 60)}, which stays on top; move or close that first`
        : "it lies off the screen or under a panel; move the window",
    );
  }

  /** The last check, after the pointer has moved and the window has been looked at. */
  async requireOwn(point: Point): Promise<void> {
    const { windows } = await this.window.group(this.progress);
    const id = windows.length > 0 && (await this.system.windowAt(point));
    if (id !== false && !windows.some((window) => window.id === id))
      throw new HandeyeError("another window came over it at the last moment; try again");
    this.progress.throwIfCancelled();
    await this.system.move(point);
    this.window.pointer = point;
  }

  async click(button: MouseButton, count: number): Promise<void> {
    if (count === 2 && this.system.doubleClick) return this.system.doubleClick();
    for (let clicks = 0; clicks < count; clicks++) {
      if (clicks > 0) await sleep(BETWEEN_CLICKS_MS);
      await this.holding(button, async () => {});
    }
  }

  async drag(start: Point, end: Point): Promise<void> {
    await this.holding("left", async () => {
      for (let move = 1; move <= DRAG_MOVES; move++) {
        await sleep(DRAG_PAUSE_MS);
        // Let go where it began, a drag that is cut short moves nothing.
        if (this.progress.signal.aborted) return this.system.move(start);
        await this.system.move({
          x: start.x + ((end.x - start.x) * move) / DRAG_MOVES,
          y: start.y + ((end.y - start.y) * move) / DRAG_MOVES,
        });
      }
      await sleep(DRAG_PAUSE_MS * 3);
    });
  }

  press({ modifiers, key }: Chord, receiver: NativeWindow | undefined): Promise<void> {
    // People write Control+S for the key that is marked S.
    const isShortcut = modifiers.some((modifier) => modifier !== "Shift");
    return this.system.press({ modifiers, key: isShortcut && /^[A-Z]$/.test(key) ? key.toLowerCase() : key }, receiver);
  }

  hold(key: string, isDown: boolean): Promise<void> {
    if (!this.system.hold)
      throw new HandeyeError(`no key can be held on ${this.system.name}; press it with its modifiers`);
    return this.system.hold(key, isDown);
  }

  /** Says why it stopped early, if it did. */
  async type(text: string, receiver: NativeWindow | undefined): Promise<string | undefined> {
    const { system, progress } = this;
    let typed = 0;
    for (const piece of text.replace(/\r\n?/g, "\n").match(PIECES) ?? []) {
      if (typed > 0) {
        if (receiver) await system.answers?.(receiver, progress.allow(ANSWER_MS));
        progress.throwIfCancelled();
        const hasMoved =
          receiver && this.window.members.windows.length > 0 && (await system.focusedWindow(progress)) !== receiver.id;
        if (hasMoved || progress.remainingMs < ANSWER_MS)
          return `${hasMoved ? "the focus moved to another window" : "time ran out"} after ${typed} characters, so the rest was held back`;
      }
      const key = { "\n": "Enter", "\t": "Tab" }[piece];
      await (key ? system.press({ modifiers: [], key }, receiver) : system.type(piece, receiver)).catch((error) => {
        throw typed > 0 ? new DeliveryUnknown(messageOf(error)) : error;
      });
      typed += piece.length;
    }
    return undefined;
  }

  private async holding(button: MouseButton, work: () => Promise<void>): Promise<void> {
    await this.system.button(button, true);
    try {
      await work();
    } catch (error) {
      throw error instanceof Cancelled ? error : new DeliveryUnknown(messageOf(error));
    } finally {
      await this.system.button(button, false);
    }
  }

  /** Input to an application that hangs would wait in its queue, and act whenever it wakes. */
  private async requireAnswer(window: NativeWindow): Promise<void> {
    if ((await this.system.answers?.(window, this.progress.allow(ANSWER_MS))) === false)
      throw new HandeyeError(NOT_ANSWERING);
  }

  private async granted(holds: () => Promise<boolean>): Promise<boolean> {
    for (const patience = this.progress.allow(GRANT_MS); !(await holds()); await patience.finishes(sleep(10))) {
      if (patience.remainingMs === 0) return false;
    }
    return true;
  }
}
