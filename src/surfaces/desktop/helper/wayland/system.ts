/** Wayland keeps programs apart, so all but the tree depends on what the compositor offers. */

import { execFile } from "node:child_process";
import { codeOf, HandeyeError, messageOf } from "../../../../core/errors.ts";
import type { Point, Rect } from "../../../../core/geometry.ts";
import type { Chord } from "../../../../core/keys.ts";
import type { Progress } from "../../../../core/progress.ts";
import type { Raster } from "../../../../core/surface.ts";
import { quote } from "../../../../core/text.ts";
import { decodePng, wholeOf } from "../../../../sight/raster.ts";
import type { Atspi } from "../atspi/tree.ts";
import { holdingOf } from "../clipboard.ts";
import type { ClipboardFacts, MouseButton, NativeWindow, WheelDirection, WindowSystem } from "../platform.ts";

const KEY_NAMES: Record<string, string> = {
  ...{ Enter: "Return", Backspace: "BackSpace", PageUp: "Prior", PageDown: "Next", ContextMenu: "Menu" },
  ...{ ArrowLeft: "Left", ArrowUp: "Up", ArrowRight: "Right", ArrowDown: "Down" },
  ...{ Shift: "Shift_L", Control: "Control_L", Alt: "Alt_L", Meta: "Super_L" },
};
const MODIFIER_NAMES = { Shift: "shift", Control: "ctrl", Alt: "alt", Meta: "logo" };
/** Each call makes a new keyboard, and an application drops the keys that come before it has taken that up. */
const NEW_KEYBOARD_MS = "60";
/** GTK 3 overlooks the last key of a keymap when it looks for shortcuts, so one with no meaning is released too. */
const SPARE_KEY = ["-p", "VoidSymbol"];
const TREE_STILL_WORKS = "Controls in the tree still work; for the rest, use an X11 session or sway";

/** `purpose` ends the sentence "does not let programs …". No shell is involved. */
export function runTool(program: string, args: string[], purpose: string, input = ""): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const child = execFile(
      program,
      args,
      { encoding: "buffer", maxBuffer: 2 ** 28, timeout: 5000 },
      (error, stdout, stderr) => {
        if (!error) resolve(stdout);
        else if (codeOf(error) === "ENOENT")
          reject(new HandeyeError(`on Wayland it takes ${program} to ${purpose}; install that`));
        else
          reject(
            new HandeyeError(
              `this Wayland compositor does not let programs ${purpose} (${quote(String(stderr).trim(), 100)}). ${TREE_STILL_WORKS}`,
            ),
          );
      },
    );
    child.stdin?.on("error", () => {}).end(input);
  });
}

export function grim(args: string[]): Promise<Raster> {
  return runTool("grim", [...args, "-l", "0", "-"], "capture the screen").then(decodePng);
}

function lacking(what: string): never {
  throw new HandeyeError(`this Wayland compositor does not let programs ${what}. ${TREE_STILL_WORKS}`);
}

/** For a compositor that tells nothing of its windows. They are known from their trees, without their places. */
export class WaylandSystem implements WindowSystem {
  readonly name: string = "Wayland: windows by their trees; no mouse, and no pictures of windows";

  constructor(private readonly tree: () => Promise<Atspi>) {}

  async windows(progress: Progress): Promise<NativeWindow[]> {
    return (await this.tree()).windows(progress);
  }

  async screen(): Promise<Rect> {
    return wholeOf(await grim([]));
  }

  async focusedWindow(progress: Progress): Promise<string | undefined> {
    return (await (await this.tree()).windows(progress)).find(({ isActive }) => isActive)?.id;
  }

  async windowAt(_point: Point): Promise<string | undefined> {
    return lacking("use the mouse");
  }

  /** No program may take the focus here. */
  async activate(_window: NativeWindow): Promise<void> {}

  async close(_window: NativeWindow): Promise<void> {
    lacking("close another's window");
  }

  async capture(window: NativeWindow | undefined): Promise<Raster> {
    return window ? lacking("know where a window is, so it cannot be pictured") : grim([]);
  }

  async move(_point: Point): Promise<void> {
    lacking("use the mouse");
  }

  async button(_button: MouseButton, _isDown: boolean): Promise<void> {
    lacking("use the mouse");
  }

  async wheel(_direction: WheelDirection, _notches: number): Promise<void> {
    lacking("use the mouse");
  }

  async press({ modifiers, key }: Chord): Promise<void> {
    const held = modifiers.map((modifier) => MODIFIER_NAMES[modifier]);
    // Its keys have one level, so Shift makes no capital.
    const letter = modifiers.includes("Shift") && /^[a-z]$/.test(key) ? key.toUpperCase() : key;
    const name =
      [...key].length > 1 ? (KEY_NAMES[key] ?? key) : `U${letter.codePointAt(0)?.toString(16).padStart(4, "0")}`;
    const args = [
      ...held.flatMap((modifier) => ["-M", modifier]),
      "-k",
      name,
      ...held.flatMap((modifier) => ["-m", modifier]),
    ];
    await runTool("wtype", ["-s", NEW_KEYBOARD_MS, ...args, ...SPARE_KEY], "press keys");
  }

  async type(text: string): Promise<void> {
    await runTool("wtype", ["-s", NEW_KEYBOARD_MS, "-"], "press keys", text);
  }

  async clipboard(): Promise<ClipboardFacts> {
    const listing = await runTool("wl-paste", ["--list-types"], "use the clipboard").catch((error) =>
      /nothing is copied|no selection/i.test(messageOf(error)) ? "" : Promise.reject(error),
    );
    return { holds: holdingOf(String(listing).split("\n").filter(Boolean)) };
  }

  /** Our keyboard is gone after each use, and its keys with it. */
  async releaseInput(): Promise<void> {}
}
