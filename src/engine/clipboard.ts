/** Reaches the clipboard of a desktop or a browser, and keeps an agent from pasting the user's. */

import { type ClipboardContent, isOwnCopy, usersClipboardError } from "../core/clipboard.ts";
import { HandeyeError } from "../core/errors.ts";
import { parseChord } from "../core/keys.ts";
import type { Devices, Scripting } from "../core/scripting.ts";
import type { Call } from "./client.ts";
import type { Target } from "./target.ts";

const BOARD = `document.body.innerHTML = "<textarea id=board></textarea>"; board.focus()`;

export function mayUseUsersClipboard({ settings, isUsersMacro }: Call): boolean {
  return settings.desktop === "full" || isUsersMacro === true;
}

export function devicesOf({ client, settings }: Call): Devices | undefined {
  return client.providers.flatMap((provider) => provider.devices?.(settings) ?? [])[0];
}

/** Presses a key in a blank tab, so that no site needs the permission or sees the content. Gives `board.result`. */
async function pressInBlankTab(call: Call, listener: string, key: string): Promise<unknown> {
  if (call.settings.browser?.startsWith("firefox"))
    throw new HandeyeError("Firefox keeps its clipboard from us, and there is no desktop's to use; see list_targets");
  const tab = await call.client.create("tab", call);
  try {
    const progress = call.progress.allow(call.progress.patienceMs);
    const scripting = tab.surface.scripting as Scripting;
    await scripting.evaluate(`${BOARD}; ${listener}; 0`, progress);
    await tab.surface.perform({ do: "press", chord: parseChord(key) }, progress);
    return await scripting.evaluate("board.result", progress);
  } finally {
    await call.client.discard(tab);
  }
}

export async function readBrowserClipboard(call: Call): Promise<ClipboardContent> {
  const listener = `board.onpaste = ({ clipboardData: data }) => { board.result = [data.types.length, data.getData("text/plain")] }`;
  const pasted = await pressInBlankTab(call, listener, "ControlOrMeta+V");
  if (!Array.isArray(pasted)) throw new HandeyeError("the browser's clipboard cannot be read; try again");
  const [types, text] = pasted as [number, string];
  return { holds: types === 0 ? "nothing" : types === 1 && text ? "text" : "more", text };
}

export async function writeBrowserClipboard(call: Call, text: string): Promise<void> {
  const listener = `board.oncopy = (event) => { event.clipboardData.setData("text/plain", ${JSON.stringify(text)}); event.preventDefault() }`;
  await pressInBlankTab(call, listener, "ControlOrMeta+C");
}

/** Throws unless a paste in this target would give only what the client has copied itself. */
export async function checkPaste(target: Target, call: Call): Promise<void> {
  const { kind, browser } = target.surface.describe();
  // Views have a hidden browser to themselves, and so a clipboard that the user never fills.
  if (mayUseUsersClipboard(call) || kind === "view" || kind === "app") return;
  const { ownCopy } = call.client;
  const content =
    ownCopy &&
    (kind === "window"
      ? await devicesOf(call)?.readClipboard(call.progress)
      : await readBrowserClipboard({ ...call, settings: { ...target.grant.settings, browser } }));
  if (!content || !isOwnCopy(content, ownCopy)) throw usersClipboardError();
}

/** On a Linux desktop the middle button pastes whatever the user has last selected. `role` is that of what it is aimed at. */
export function checkMiddleClick(role: string | undefined, call: Call): void {
  const { DISPLAY, WAYLAND_DISPLAY } = call.settings.env;
  const mayPaste =
    process.platform === "linux" && (DISPLAY || WAYLAND_DISPLAY) && !["link", "tab", "button"].includes(role ?? "");
  if (mayPaste && !mayUseUsersClipboard(call))
    throw new HandeyeError(
      "the middle button could paste the user's selection there; aim it at a link, tab or button. The user can allow it with HANDEYE_DESKTOP=full",
    );
}
