/** Joins the line to the hub, the relay and the panels. */

import type { PanelNews, Work } from "../../src/core/extension.ts";
import { type FromPanel, PANEL_PORT, type ToPanel } from "../messages.ts";
import type { MakeDriver } from "./driver.ts";
import { Line } from "./line.ts";
import { Relay } from "./relay.ts";
import { enterPairing, loadStored, type Stored, store } from "./stored.ts";
import { Workspace } from "./workspace.ts";

const WORKS_KEPT = 200;

class Background {
  private readonly panels = new Set<chrome.runtime.Port>();
  /** Kept here, since the panel need not be open. */
  private readonly works = new Map<string, Work>();
  private readonly line: Line;
  private readonly relay: Relay;
  private labels: string[] = [];

  constructor(
    makeDriver: MakeDriver,
    private readonly stored: Stored,
    private readonly workspace: Workspace,
  ) {
    this.line = new Line(stored, {
      onState: () => void this.showState(),
      onCdp: (message) => void this.relay.handle(message),
      onNews: (news) => this.onNews(news),
      onDrop: () => this.onDrop(),
    });
    this.relay = new Relay(makeDriver, {
      workspace,
      isOn: () => stored.isOn,
      send: (message) => this.line.sendCdp(message),
      onCancelled: () => this.switchTo(false),
    });
    chrome.tabs.onUpdated.addListener((tabId, { title }) => title && workspace.kindOf(tabId) && this.showState());
    workspace.onUngrouped((tabId) => this.giveUp(tabId));
    void this.line.keepUp();
  }

  addPanel(panel: chrome.runtime.Port): void {
    this.panels.add(panel);
    panel.onDisconnect.addListener(() => {
      this.panels.delete(panel);
      if (this.panels.size === 0) this.line.send({ type: "panel", id: "", call: "editMacro", args: [null] });
    });
    for (const work of this.works.values()) panel.postMessage({ type: "work", work } satisfies ToPanel);
    void this.showState();
  }

  async onPanel(message: FromPanel): Promise<void> {
    const { line, workspace } = this;
    if (message.type === "call") line.send({ ...message, type: "panel" });
    else if (message.type === "switch") this.switchTo(message.isOn);
    else if (message.type === "share") {
      const { tabId, isShared } = message;
      const isOwn = workspace.kindOf(tabId) === "own";
      if (isShared) return workspace.set(tabId, isOwn ? "own" : "shared");
      this.giveUp(tabId);
      if (isOwn) await chrome.tabs.ungroup(tabId);
    } else {
      if (message.type === "pair") await enterPairing(this.stored, message.port, message.secret);
      line.dialNow();
    }
  }

  async showState(): Promise<void> {
    const tabs = this.panels.size > 0 ? await this.workspace.list() : [];
    const { state: line, port } = this.line;
    const { isOn, lastLabel } = this.stored;
    const isConnected = line === "connected";
    const state = { line, port, isOn, tabs, label: isConnected ? lastLabel : undefined, labels: this.labels };
    this.tell({ type: "state", state });
    void chrome.action.setBadgeText({ text: !isOn ? "off" : isConnected ? "on" : "" });
    void chrome.action.setBadgeBackgroundColor({ color: isOn ? "#1a7f37" : "#c62828" });
  }

  private giveUp(tabId: number): void {
    const isOwn = this.workspace.kindOf(tabId) === "own";
    this.workspace.set(tabId, undefined);
    this.relay.detach(tabId, isOwn ? "was taken over by the user" : "is no longer shared by the user");
  }

  /** The hub hears first, so that it answers its calls as stopped, and not as cut off. */
  private switchTo(isOn: boolean): void {
    void store(this.stored, { isOn });
    this.line.send({ type: "switch", isOn });
    if (!isOn) this.relay.detachAll("was let go, since the user has stopped agents in this browser");
    void this.showState();
  }

  private onNews(news: PanelNews): void {
    if (news.type === "browsers") {
      this.labels = news.labels;
      void this.showState();
      return;
    }
    if (news.type === "work") this.works.set(news.work.id, news.work);
    if (this.works.size > WORKS_KEPT) this.works.delete(this.works.keys().next().value as string);
    this.tell(news);
  }

  private onDrop(): void {
    this.relay.onHubGone();
    this.labels = [];
    for (const work of this.works.values())
      if (work.state === "running")
        this.onNews({ type: "work", work: { ...work, state: "error", lines: ["the connection ended"] } });
  }

  private tell(message: ToPanel): void {
    for (const panel of this.panels) panel.postMessage(message);
  }
}

/** The listeners here are added at once, since only those can wake a background script that was ended. */
export function startBackground(makeDriver: MakeDriver): void {
  const showState = (): void => void starting.then((background) => background.showState());
  const starting = Promise.all([loadStored(), Workspace.load(showState)]).then(
    (loaded) => new Background(makeDriver, ...loaded),
  );
  chrome.runtime.onConnect.addListener((panel) => {
    // A content script can connect too, and lives in a page's process.
    if (panel.name !== PANEL_PORT || !panel.sender?.url?.startsWith(chrome.runtime.getURL(""))) return;
    void starting.then((background) => background.addPanel(panel));
    panel.onMessage.addListener((message) => void starting.then((background) => background.onPanel(message)));
  });
  for (const waker of [chrome.runtime.onStartup, chrome.alarms.onAlarm, chrome.tabs.onActivated])
    waker.addListener(() => {});
  void chrome.alarms.create("wake", { periodInMinutes: 0.5 });
}
