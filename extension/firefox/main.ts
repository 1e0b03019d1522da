/** Firefox gives extensions no debugger, so a content script and the `webRequest` events stand in for one. */

import { startBackground } from "../background/background.ts";
import { type Driver, type DriverEvents, Refusal } from "../background/driver.ts";
import { FirefoxTab } from "./tab.ts";
import { DOCUMENT_PORT } from "./wire.ts";

function firefoxDriver(events: DriverEvents, run: string): Driver {
  const tabs = new Map<number, FirefoxTab>();
  const targetIdOf = async (tabId: number): Promise<string> => `${run}.${tabId}`;

  chrome.runtime.onConnect.addListener((port) => {
    if (port.name !== DOCUMENT_PORT) return;
    const tab = tabs.get(port.sender?.tab?.id ?? -1);
    if (tab) tab.frames.welcome(port);
    else port.disconnect();
  });
  const { onBeforeNavigate, onCommitted, onErrorOccurred } = chrome.webNavigation;
  onBeforeNavigate.addListener(({ tabId, frameId, url }) => tabs.get(tabId)?.frames.onStart(frameId, url));
  onCommitted.addListener(({ tabId, frameId, url, transitionType, transitionQualifiers: how }) => {
    const isReplaced = transitionType === "reload" || how.includes("client_redirect");
    tabs
      .get(tabId)
      ?.frames.onCommit(frameId, url, how.includes("forward_back") ? "traverse" : isReplaced ? "replace" : "push");
  });
  onErrorOccurred.addListener(({ tabId, frameId, url }) => tabs.get(tabId)?.frames.onFailure(frameId, url));
  chrome.downloads.onCreated.addListener(({ url }) => {
    for (const { frames } of tabs.values()) frames.onDownload(url);
  });

  return {
    targetIdOf,
    async claim(tabId) {
      if (!(await chrome.permissions.contains({ origins: ["<all_urls>"] })))
        throw new Refusal("Have the user give Handeye access to all websites, at about:addons under Permissions.");
      const { url = "about:blank" } = await chrome.tabs.get(tabId);
      tabs.set(tabId, new FirefoxTab(tabId, await targetIdOf(tabId), url, events));
    },
    async release(tabId) {
      tabs.get(tabId)?.close();
      tabs.delete(tabId);
    },
    send: async (tabId, _child, method, params) => tabs.get(tabId)?.send(method, params),
  };
}

startBackground(firefoxDriver);
chrome.action.onClicked.addListener(() => browser.sidebarAction.toggle());
