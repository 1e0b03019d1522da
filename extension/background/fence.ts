/**
 * Holds to a list of hosts the requests that no driver of a tab sees: those of shared and service workers, and those of
 * a pop-up before we have heard of it. Only rules that the browser applies by itself come in time for them.
 */

import { ignore } from "./driver.ts";
import { fenceRules, type TabFence } from "./fence-rules.ts";

/** How Chromium and Firefox report a navigation that a rule has stopped. */
const BLOCKED = { chromium: "net::ERR_BLOCKED_BY_CLIENT", firefox: "Error code 2147500036" };

const hostsOf = (pages: { url?: string }[]): string[] =>
  pages.flatMap(({ url = "" }) => (/^https?:/.test(url) ? new URL(url).hostname : []));

export class Fence {
  private readonly fenced = new Map<number, TabFence>();
  /** Tabs that the rules leave alone: the user's, and those whose driver holds them to their list. */
  private readonly spared = new Set<number>();
  /** Tabs that fenced ones have opened. They are never spared: no driver sees the redirects of their first requests. */
  private readonly popups = new Set<number>();
  /** Tabs of the user's whose first request may have come before they were spared. */
  private readonly unsure = new Set<number>();
  private readonly usersHosts = new Set<string>();
  private applying: Promise<unknown> = Promise.resolve();

  constructor() {
    // Rules outlast a run of this script.
    void this.apply().catch(ignore);
    const { onCreatedNavigationTarget, onBeforeNavigate, onCommitted, onErrorOccurred } = chrome.webNavigation;
    onCreatedNavigationTarget.addListener(({ sourceTabId, tabId }) => {
      if (!this.fenced.has(sourceTabId) && !this.popups.has(sourceTabId)) return;
      this.popups.add(tabId);
      if (this.spared.delete(tabId)) void this.apply().catch(ignore);
    });
    onBeforeNavigate.addListener((navigation) => navigation.frameId === 0 && this.onNavigation(navigation));
    onCommitted.addListener(({ tabId, frameId, url }) => {
      if (frameId !== 0 || url === "about:blank") return;
      this.onNavigation({ tabId, url });
      this.unsure.delete(tabId);
    });
    onErrorOccurred.addListener(({ tabId, frameId, url, error }) => {
      if (frameId !== 0 || !this.unsure.delete(tabId) || this.popups.has(tabId)) return;
      // Firefox shows no error page that could be reloaded.
      if (error === BLOCKED.chromium) this.applying.then(() => chrome.tabs.reload(tabId)).catch(ignore);
      else if (error === BLOCKED.firefox) this.applying.then(() => chrome.tabs.update(tabId, { url })).catch(ignore);
    });
    chrome.tabs.onRemoved.addListener((tabId) => {
      for (const tabs of [this.spared, this.popups, this.unsure]) tabs.delete(tabId);
    });
  }

  /** For a tab whose driver has begun to hold its own requests to `hosts`. */
  async raise(tabId: number, hosts: string[]): Promise<void> {
    const isFirst = this.fenced.size === 0;
    const isPopup = this.popups.has(tabId);
    const fence: TabFence = { hosts, framed: [], popup: isPopup ? tabId : undefined };
    this.fenced.set(tabId, fence);
    if (!isPopup) this.spared.add(tabId);
    const [tabs, frames] = await Promise.all([
      isFirst ? chrome.tabs.query({}) : [],
      chrome.webNavigation.getAllFrames({ tabId }),
    ]);
    // A pop-up's address may be that of the page which was blocked.
    if (!isPopup) fence.framed = hostsOf(frames ?? []);
    for (const { id = -1 } of tabs) if (!this.popups.has(id)) this.spared.add(id);
    for (const host of hostsOf(tabs)) this.usersHosts.add(host);
    await this.apply();
  }

  lower(tabId: number): void {
    if (!this.fenced.delete(tabId)) return;
    if (this.fenced.size === 0)
      for (const known of [this.spared, this.popups, this.unsure, this.usersHosts]) known.clear();
    void this.apply().catch(ignore);
  }

  /** For a tab that we open ourselves. */
  async spare(tabId: number): Promise<void> {
    if (this.fenced.size === 0) return;
    this.spared.add(tabId);
    await this.apply();
  }

  /** The browser tells of a pop-up before it tells of its navigation, so any other tab is the user's. */
  private onNavigation({ tabId, url }: { tabId: number; url: string }): void {
    if (this.fenced.size === 0 || this.fenced.has(tabId) || this.popups.has(tabId) || url === "about:blank") return;
    const known = this.spared.size + this.usersHosts.size;
    if (!this.spared.has(tabId)) this.unsure.add(tabId);
    this.spared.add(tabId);
    for (const host of hostsOf([{ url }])) this.usersHosts.add(host);
    if (this.spared.size + this.usersHosts.size > known) void this.apply().catch(ignore);
  }

  private apply(): Promise<void> {
    const { declarativeNetRequest } = chrome;
    const applied = this.applying.then(async () => {
      const removeRuleIds = (await declarativeNetRequest.getSessionRules()).map(({ id }) => id);
      const addRules = fenceRules([...this.fenced.values()], [...this.spared], [...this.usersHosts]);
      if (removeRuleIds.length + addRules.length > 0)
        await declarativeNetRequest.updateSessionRules({ removeRuleIds, addRules });
    });
    this.applying = applied.catch(ignore);
    return applied;
  }
}
