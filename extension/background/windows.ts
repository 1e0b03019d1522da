/** The commands that concern windows and the extension itself, which no debugger of a single tab can serve. */

import type { Protocol } from "devtools-protocol";
import type { ExtensionCommands } from "../../src/core/extension.ts";

type Bounds = Protocol.Browser.Bounds;

/** Time for the answer to leave. */
const RELOAD_DELAY_MS = 50;

async function windowOf(tabId: number): Promise<{ windowId: number; bounds: Bounds }> {
  const { windowId } = await chrome.tabs.get(tabId);
  const { left, top, width, height, state } = await chrome.windows.get(windowId);
  return { windowId, bounds: { left, top, width, height, windowState: state as Bounds["windowState"] } };
}

export async function bringToFront(tabId: number): Promise<void> {
  await chrome.tabs.update(tabId, { active: true });
  await chrome.windows.update((await windowOf(tabId)).windowId, { focused: true });
}

/** After a pop-up has come to the front, as a tab or as a window. */
export async function giveFocusBack(
  popup: number,
  { tabId, windowId }: { tabId: number; windowId: number },
): Promise<void> {
  await chrome.tabs.update(tabId, { active: true });
  if ((await windowOf(popup)).windowId !== windowId) await chrome.windows.update(windowId, { focused: true });
}

export const WINDOW_COMMANDS: Record<string, (tabId: number, params: never) => Promise<unknown>> = {
  "Page.bringToFront": bringToFront,
  "Browser.getWindowForTarget": windowOf,
  "Browser.getWindowBounds": windowOf,
  async "Browser.setWindowBounds"(tabId, { bounds: { windowState, ...rect } }: { bounds: Bounds }) {
    await chrome.windows.update((await windowOf(tabId)).windowId, windowState ? { state: windowState } : rect);
  },
  async "Browser.setContentsSize"(tabId, wanted: { width: number; height: number }) {
    // A tab in the background keeps the size that it had.
    const { width = 0, height = 0 } = (await chrome.tabs.update(tabId, { active: true })) ?? {};
    const { windowId, bounds } = await windowOf(tabId);
    await chrome.windows.update(windowId, {
      width: (bounds.width ?? 0) + wanted.width - width,
      height: (bounds.height ?? 0) + wanted.height - height,
    });
  },
};

export const EXTENSION_COMMANDS: { [Name in keyof ExtensionCommands]: () => Promise<ExtensionCommands[Name]> } = {
  async "Handeye.openWindow"() {
    await chrome.windows.create();
  },
  /** Both families open a side panel only in answer to the user's own click. */
  async "Handeye.showPanel"() {
    const url = chrome.runtime.getURL("panel.html");
    const [shown] = await chrome.runtime.getContexts({ documentUrls: [url] });
    if (shown && shown.contextType !== "TAB") return "side";
    if (shown) await bringToFront(shown.tabId);
    else await chrome.windows.create({ url, type: "popup", width: 420, height: 720 });
    return "window";
  },
  async "Handeye.reload"() {
    setTimeout(() => chrome.runtime.reload(), RELOAD_DELAY_MS);
  },
};
