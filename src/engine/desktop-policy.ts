/** What a client may do on the desktop. */

import { HandeyeError } from "../core/errors.ts";
import type { Chord } from "../core/keys.ts";
import type { Settings } from "../core/settings.ts";
import type { Action, Identity } from "../core/surface.ts";

/** Whether the desktop itself would take this key, to start a program or to switch to another. */
export function leavesWindow({ modifiers, key }: Chord, platform: NodeJS.Platform): boolean {
  const held = new Set([...modifiers, key]);
  if (platform === "darwin")
    return (
      (held.has("Meta") && [" ", "Tab", "Escape"].includes(key)) || (held.has("Control") && /^(Arrow|F\d)/.test(key))
    );
  const switches = held.has("Alt")
    ? /^(Tab|Escape|F[12]| )$/.test(key) || held.has("Control")
    : held.has("Control") && key === "Escape";
  return held.has("Meta") || switches;
}

export function checkDesktopInput({ kind, isShell, app }: Identity, action: Action, { desktop }: Settings): void {
  if (kind !== "window" || desktop === "full") return;
  const allow = "the user can allow that with HANDEYE_DESKTOP=full";
  if (isShell)
    throw new HandeyeError(`input to ${app ? "a terminal" : "the whole screen"} can run any command; ${allow}`);
  if (action.do === "press" && leavesWindow(action.chord, process.platform))
    throw new HandeyeError(`that key goes to the desktop and not to this window; ${allow}`);
}
