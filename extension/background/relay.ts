/** Stands in for the browser's end of CDP, for a browser that holds only the tabs of the workspace. */

import type { Protocol } from "devtools-protocol";
import { messageOf } from "../../src/core/errors.ts";
import { type Closing, REFUSAL_CODE, type RelayedTarget } from "../../src/core/extension.ts";
import { Downloads } from "./downloads.ts";
import { type Driver, ignore, type MakeDriver, Refusal } from "./driver.ts";
import { EXTENSION_COMMANDS, giveFocusBack, WINDOW_COMMANDS } from "./windows.ts";
import type { Kind, Workspace } from "./workspace.ts";

/** The hub sends these to every browser. Here they hold anyway, or are the user's to set. */
const NEEDLESS = ["Target.setDiscoverTargets", "Target.setAutoAttach", "Browser.setDownloadBehavior"];

/** A pop-up of a shared tab, or a tab's coming to the front, is the user's own doing unless it follows ours this soon. */
const OUR_DOING_MS = 1000;

interface Command {
  id: number;
  sessionId?: string;
  method: string;
  params?: { targetId?: string; sessionId?: string } & Closing;
}

interface Attachment {
  tabId: number;
  targetId: string;
  sessionId: string;
  /** Set by its first command, so that a tab which nobody uses is left in peace. */
  claiming?: Promise<void>;
  /** For a pop-up, the tab that was in front before it. */
  displaced?: { tabId: number; windowId: number };
  /** That of its opener, so that a pop-up of the user's tab is the user's too. */
  kind?: Kind;
  inputAt?: number;
  /** When a command of ours may last have brought it to the front. */
  frontedAt?: number;
  /** The user has. */
  isVisited?: boolean;
}

export interface RelayParts {
  workspace: Workspace;
  isOn(): boolean;
  send(message: object): void;
  onCancelled(): void;
}

export class Relay {
  private readonly driver: Driver;
  private readonly attachments = new Map<number, Attachment>();
  /** By session, those of frames and workers too. */
  private readonly sessions = new Map<string, Attachment>();
  /** For each window, the tab in front, and the one before that. */
  private readonly fronts = new Map<number, number[]>();
  private releasing: Promise<unknown>;
  /** Answers that were meant for an earlier hub must not reach this one. */
  private era = 0;

  constructor(
    makeDriver: MakeDriver,
    private readonly parts: RelayParts,
  ) {
    const downloads = new Downloads((method, params) => this.emit(method, params));
    this.driver = makeDriver(
      {
        onEvent: (...event) => this.pass(...event),
        onLost: (tabId, reason) => this.detach(tabId, reason),
        onCancelled: parts.onCancelled,
        mayDownload: (url, frameId) => downloads.expect(url, frameId),
        openFor: (tabId, url) => void this.openFor(tabId, url).catch(ignore),
      },
      parts.workspace.run,
    );
    // An earlier run of this script may have held some.
    this.releasing = Promise.all(parts.workspace.tabIds.map((tabId) => this.driver.release(tabId)));
    this.followTabs();
  }

  async handle(message: string): Promise<void> {
    const { id, sessionId, method, params }: Command = JSON.parse(message);
    const { era } = this;
    const outcome = await (sessionId ? this.inTab(sessionId, method, params) : this.inBrowser(method, params)).then(
      (result) => ({ result: result ?? {} }),
      (error) => ({ error: { message: messageOf(error), code: error instanceof Refusal ? REFUSAL_CODE : undefined } }),
    );
    if (era === this.era) this.parts.send({ id, sessionId, ...outcome });
  }

  /** Without a `reason`, the hub has asked for it, or the tab has closed. */
  detach(tabId: number, reason?: string): void {
    const attachment = this.attachments.get(tabId);
    if (!attachment) return;
    const { targetId, sessionId, claiming } = attachment;
    this.attachments.delete(tabId);
    for (const [id, owner] of this.sessions) {
      if (owner !== attachment) continue;
      this.sessions.delete(id);
      this.emit("Target.detachedFromTarget", id === sessionId ? { sessionId, targetId, reason } : { sessionId: id });
    }
    const released = claiming?.then(() => this.driver.release(tabId), ignore);
    this.releasing = Promise.all([this.releasing, released]).then(ignore);
  }

  detachAll(reason: string): void {
    for (const tabId of this.attachments.keys()) this.detach(tabId, reason);
  }

  onHubGone(): void {
    this.era++;
    this.detachAll("");
  }

  private emit(method: string, params: unknown, sessionId?: string): void {
    this.parts.send({ method, params, sessionId });
  }

  private requireOn(): void {
    if (!this.parts.isOn()) throw new Refusal("The user has stopped agents in this browser.");
  }

  private async inTab(sessionId: string, method: string, params: object | undefined): Promise<unknown> {
    this.requireOn();
    const attachment = this.sessions.get(sessionId);
    if (!attachment) throw new Error("the connection to the page has ended");
    const { tabId } = attachment;
    const child = sessionId === attachment.sessionId ? undefined : sessionId;
    if (method === "Runtime.runIfWaitingForDebugger" && !child) return;
    if (method === "Page.navigate" && (params as { url: string }).url.startsWith("data:"))
      throw new Refusal("an extension may not open a data: address; serve the page over http");
    if (method.startsWith("Input.")) attachment.inputAt = Date.now();
    if (method in WINDOW_COMMANDS) attachment.frontedAt = Date.now();
    attachment.claiming ??= this.claim(attachment);
    await attachment.claiming;
    return WINDOW_COMMANDS[method]?.(tabId, params as never) ?? this.driver.send(tabId, child, method, params);
  }

  private async claim({ tabId, displaced, kind }: Attachment): Promise<void> {
    const { workspace } = this.parts;
    if (!workspace.kindOf(tabId)) void (kind === "own" ? workspace.adopt(tabId) : workspace.set(tabId, "shared"));
    // Chromium lets a page go on past its dialog when its tab leaves the front, but not once it has a debugger. And no
    // debugger can answer a dialog that came before it.
    if (displaced) await giveFocusBack(tabId, displaced).catch(ignore);
    await this.releasing;
    await this.driver.claim(tabId);
  }

  private async inBrowser(method: string, params: Command["params"] = {}): Promise<unknown> {
    const { workspace } = this.parts;
    if (NEEDLESS.includes(method)) return;
    if (method === "Target.detachFromTarget")
      return this.detach(this.sessions.get(params.sessionId ?? "")?.tabId ?? -1);
    if (method === "Target.getTargets") return { targetInfos: this.parts.isOn() ? await this.targets() : [] };
    this.requireOn();
    if (method === "Handeye.reload") await workspace.keepThroughReload();
    if (Object.hasOwn(EXTENSION_COMMANDS, method)) return EXTENSION_COMMANDS[method as "Handeye.reload"]();
    if (method === "Target.createTarget") return { targetId: (await this.attach(await workspace.open())).targetId };

    const known = [...this.attachments.values(), ...(await this.targets())];
    const { tabId } = known.find(({ targetId }) => targetId === params.targetId) ?? {};
    if (tabId === undefined) throw new Refusal("That tab is closed, or no longer shared. See list_targets.");
    if (method === "Target.attachToTarget") return { sessionId: (await this.attach(tabId)).sessionId };
    if (method === "Target.closeTarget" && workspace.kindOf(tabId) === "own")
      return params.sparesVisited && this.attachments.get(tabId)?.isVisited
        ? this.detach(tabId)
        : chrome.tabs.remove(tabId);
    throw new Refusal("The extension does not do that in the user's browser.");
  }

  private async targets(): Promise<(Partial<Protocol.Target.TargetInfo> & RelayedTarget & { tabId: number })[]> {
    const described = (await this.parts.workspace.list()).map(async ({ id: tabId, ...tab }) => {
      const targetId = this.attachments.get(tabId)?.targetId ?? (await this.driver.targetIdOf(tabId));
      return targetId ? { ...tab, type: "page", targetId, tabId } : [];
    });
    return (await Promise.all(described)).flat();
  }

  private async attach(tabId: number, opener?: Attachment): Promise<Attachment> {
    const [targetId, tab] = await Promise.all([this.driver.targetIdOf(tabId), chrome.tabs.get(tabId)]);
    if (!targetId) throw new Refusal("The browser has put that tab to sleep. Have the user click on it.");
    this.detach(tabId);
    const { workspace } = this.parts;
    const kind = workspace.kindOf(tabId) ?? workspace.kindOf(opener?.tabId ?? -1);
    const { windowId } = opener && tab.active ? await chrome.tabs.get(opener.tabId) : {};
    const front = this.fronts.get(windowId ?? -1)?.find((id) => id !== tabId);
    const displaced = windowId === undefined || front === undefined ? undefined : { tabId: front, windowId };
    const frontedAt = opener && Date.now();
    const attachment = { tabId, targetId, sessionId: crypto.randomUUID(), displaced, kind, frontedAt };
    this.attachments.set(tabId, attachment);
    this.sessions.set(attachment.sessionId, attachment);
    // Of a pop-up nothing is told until the hub has taken it, since it may be the user's own.
    const { title, url } = opener ? { title: "", url: "about:blank" } : tab;
    const isOwn = kind === "own";
    this.emit("Target.attachedToTarget", {
      sessionId: attachment.sessionId,
      targetInfo: { type: "page", targetId, title, url, isOwn, openerId: opener?.targetId },
      waitingForDebugger: opener !== undefined,
    });
    return attachment;
  }

  private async openFor(openerId: number, url: string): Promise<void> {
    const tabId = await this.parts.workspace.open();
    const { sessionId } = await this.attach(tabId, this.attachments.get(openerId));
    await this.inTab(sessionId, "Page.navigate", { url });
  }

  private pass(tabId: number, child: string | undefined, method: string, params: unknown): void {
    const attachment = this.attachments.get(tabId);
    if (!attachment) return;
    const { sessionId = "" } = (params ?? {}) as { sessionId?: string };
    if (method === "Target.attachedToTarget") this.sessions.set(sessionId, attachment);
    else if (method === "Target.detachedFromTarget") this.sessions.delete(sessionId);
    if (method === "Inspector.targetCrashed" && !child)
      this.emit("Target.targetCrashed", { targetId: attachment.targetId });
    else this.emit(method, params, child ?? attachment.sessionId);
  }

  private followTabs(): void {
    const { workspace } = this.parts;
    const onFront = ({ windowId, tabId }: { windowId: number; tabId: number }): void =>
      void this.fronts.set(windowId, [tabId, ...(this.fronts.get(windowId) ?? []).slice(0, 1)]);
    void chrome.tabs.query({ active: true }).then((tabs) => {
      for (const { windowId, id } of tabs) onFront({ windowId, tabId: id as number });
    });
    chrome.tabs.onActivated.addListener((front) => {
      onFront(front);
      const attachment = this.attachments.get(front.tabId);
      if (attachment && Date.now() - (attachment.frontedAt ?? 0) > OUR_DOING_MS) attachment.isVisited = true;
    });
    chrome.tabs.onRemoved.addListener((tabId) => {
      const targetId = this.attachments.get(tabId)?.targetId;
      this.detach(tabId);
      workspace.set(tabId, undefined);
      if (targetId) this.emit("Target.targetDestroyed", { targetId });
    });
    chrome.tabs.onUpdated.addListener((tabId, change, { title, url }) => {
      const { targetId, claiming } = this.attachments.get(tabId) ?? {};
      if (!claiming || !(change.title || change.url)) return;
      const isOwn = workspace.kindOf(tabId) === "own";
      this.emit("Target.targetInfoChanged", { targetInfo: { type: "page", targetId, title, url, isOwn } });
    });
    chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId }) => {
      const opener = this.attachments.get(sourceTabId);
      const isOurs = workspace.kindOf(sourceTabId) === "own" || Date.now() - (opener?.inputAt ?? 0) < OUR_DOING_MS;
      if (opener?.claiming && isOurs) void this.attach(tabId, opener).catch(ignore);
    });
  }
}
