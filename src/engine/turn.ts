import { HandeyeError } from "../core/errors.ts";
import { familyOf } from "../core/extension.ts";
import type { Call } from "./client.ts";
import { requireAllowed } from "./consent.ts";
import type { Target } from "./target.ts";

/** Throws unless this call may use the target, and shows the call to the user whose browser it is in. */
export function admit({ id, surface, guarded }: Target, { settings, onBrowser, onBrowserWindow }: Call): void {
  const { browser, kind, app, isShell } = surface.describe();
  if (browser) onBrowser?.(browser);
  // STOP must hold for the browser's window and the whole screen too, or an agent could go on there, and switch itself on again.
  const family = kind === "window" ? familyOf(app ?? "") : undefined;
  if (family || (isShell && !app)) onBrowserWindow?.(family);
  requireAllowed(guarded, settings);
  if (settings.desktop === "off" && kind === "window")
    throw new HandeyeError(`[${id}] is a window, and HANDEYE_DESKTOP is off. Have the user remove that setting.`);
}

/** Runs `work` if this call's settings allow the target, with no other call on it meanwhile. */
export async function inTurn<T>(target: Target, call: Call, work: (call: Call) => Promise<T>): Promise<T> {
  admit(target, call);
  if (call.settings.allowHosts && target.surface.describe().kind === "tab" && !target.hasHostsOf(call.settings))
    throw new HandeyeError(
      `[${target.id}] was opened without this HANDEYE_ALLOW_HOSTS. Use open with a url, which gives a new tab.`,
    );
  return target.exclusively(call.progress, () => {
    if (target.surface.ended) throw new HandeyeError(`[${target.id}] ${target.surface.ended}. Use open to go on.`);
    target.latestSettings = call.settings;
    // The time spent in the queue does not count against this call.
    return work({ ...call, progress: call.progress.allow(call.progress.patienceMs) });
  });
}
