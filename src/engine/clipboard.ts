/** Reaches the clipboard of a desktop or a browser, and keeps an agent from pasting the user's. */

import {
  type ClipboardContent,
  type ClipboardGuard,
  copyBetween,
  isCopyKey,
  isOwnCopy,
  isPasteKey,
  isSelectionPasteKey,
  usersClipboardError,
} from "../core/clipboard.ts";
import { HandeyeError, unlessCancelled } from "../core/errors.ts";
import { parseChord } from "../core/keys.ts";
import type { Devices, Scripting } from "../core/scripting.ts";
import type { Action, Receipt } from "../core/surface.ts";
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

/** Views have a hidden browser to themselves, and so a clipboard that the user never fills. */
function isGuarded({ surface }: Target, call: Call): boolean {
  return !mayUseUsersClipboard(call) && ["tab", "window"].includes(surface.describe().kind);
}

async function readClipboardOf({ surface, grant }: Target, call: Call): Promise<ClipboardContent | undefined> {
  const { kind, browser } = surface.describe();
  const progress = call.progress.allow(call.progress.patienceMs);
  if (kind === "window") return devicesOf(call)?.readClipboard(progress);
  return readBrowserClipboard({ ...call, progress, settings: { ...grant.settings, browser } });
}

/** Throws unless a paste in this target would give only what the client has copied itself. */
export async function checkPaste(target: Target, call: Call): Promise<void> {
  if (!isGuarded(target, call)) return;
  const { ownCopy } = call.client;
  const content = ownCopy && (await readClipboardOf(target, call));
  if (!content || !isOwnCopy(content, ownCopy)) throw usersClipboardError();
}

/** Sends an action unless it would paste what is the user's, and remembers what it copies. */
export async function withClipboardCheck(
  action: Action,
  target: Target,
  call: Call,
  send: (guard?: ClipboardGuard) => Promise<Receipt>,
): Promise<Receipt> {
  if (!isGuarded(target, call)) return send();
  const { client } = call;
  if (action.do === "press" && isSelectionPasteKey(action.chord)) throw usersClipboardError();
  if (action.do === "press" && isPasteKey(action.chord)) await checkPaste(target, call);
  // A page cannot tell what the browser makes of a selection with images or fields, so the clipboard itself is asked.
  const read = (): Promise<ClipboardContent | undefined> => readClipboardOf(target, call).catch(unlessCancelled);
  const old = action.do === "press" && isCopyKey(action.chord) ? await read() : undefined;
  const receipt = await send({ own: client.ownCopy });
  const copied = old && copyBetween(old, await read());
  // The same selection was copied again, and the text that was read then is more exact than what the page reports.
  const isRepeated = old && old.holds !== "nothing" && isOwnCopy(old, client.ownCopy);
  client.ownCopy = copied ?? (isRepeated ? undefined : receipt.copied) ?? client.ownCopy;
  // A window shows nothing of a copy.
  const isUnseen = (copied ?? receipt.copied) && receipt.effects.length === 0;
  return isUnseen ? { ...receipt, effects: [{ kind: "state", detail: "copied" }] } : receipt;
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
