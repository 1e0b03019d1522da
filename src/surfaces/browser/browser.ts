import { setTimeout as sleep } from "node:timers/promises";
import type { Protocol } from "devtools-protocol";
import { HandeyeError } from "../../core/errors.ts";
import type { Closing, Loss, RelayedTarget } from "../../core/extension.ts";
import { isSameHostList } from "../../core/hosts.ts";
import type { Progress } from "../../core/progress.ts";
import type { Candidate, Owner } from "../../core/surface.ts";
import { type Connection, ignoreFailure } from "./cdp/connection.ts";
import { directDownloads, followDownloads } from "./downloads.ts";
import { fenceOptions } from "./fence.ts";
import type { Fate } from "./tab/activity.ts";
import type { Site } from "./tab/gate.ts";
import { type Origin, type Relay, Tab } from "./tab/tab.ts";

type TargetInfo = Protocol.Target.TargetInfo & RelayedTarget;

/** The size of a tab that has no window to give it one. */
const HEADLESS_VIEWPORT = { width: 1280, height: 720, deviceScaleFactor: 0, mobile: false };

const LOCAL_PERMISSIONS = ["local-network-access", "local-network", "loopback-network"];

/** A tab that is awake answers long before this. */
const ASLEEP_AFTER_MS = 700;

export interface BrowserOptions {
  /** Ours to set up. A browser that we attach to keeps its own folder and window sizes. */
  launched?: { downloads: string; headless: boolean; allowHosts?: string[] };
  relayed?: Relay;
}

/** One running browser and its tabs. */
export class Browser {
  private readonly pages = new Map<string, TargetInfo>();
  private readonly tabs = new Map<string, Tab>();
  /** The browser gives us a session for every tab. A tab is not set up until a client takes it. */
  private readonly sessions = new Map<string, string>();
  /** The private windows of clients whose list of hosts is not the browser's, by that list. */
  private readonly privateWindows = new Map<string, Promise<string>>();
  private creating = 0;

  private constructor(
    private readonly connection: Connection,
    private readonly options: BrowserOptions,
  ) {}

  static async over(connection: Connection, options: BrowserOptions): Promise<Browser> {
    const browser = new Browser(connection, options);
    await browser.start();
    return browser;
  }

  get isOpen(): boolean {
    return this.connection.isOpen;
  }

  get isInUse(): boolean {
    return this.tabs.size + this.creating > 0;
  }

  async createTab(owner: Owner, progress: Progress): Promise<Tab> {
    const { allowHosts } = owner.settings;
    this.requireFence(owner);
    // An extension cannot make a private window with a proxy of its own.
    if (this.options.relayed || isSameHostList(allowHosts, this.options.launched?.allowHosts))
      return this.createIn(undefined, owner, progress);
    const tab = await this.createIn(this.privateWindowFor(allowHosts), owner, progress);
    tab.activity.note(
      "this is a private window, without the profile's logins, because the running browser has another HANDEYE_ALLOW_HOSTS",
    );
    return tab;
  }

  /** A tab with no cookies or storage but its own, which go with it. */
  async createThrowawayTab(owner: Owner, site: Site, progress: Progress): Promise<Tab> {
    const { root } = this.connection;
    const { allowHosts } = owner.settings;
    const context = root
      .send("Target.createBrowserContext", { ...(allowHosts && fenceOptions(allowHosts)), disposeOnDetach: true })
      .then(({ browserContextId }) => {
        // Browsers differ in which of these they know.
        for (const name of site.isLocal ? LOCAL_PERMISSIONS : [])
          ignoreFailure(
            root.send("Browser.setPermission", { permission: { name }, setting: "granted", browserContextId }),
          );
        return browserContextId;
      });
    const creating = this.createIn(context, owner, progress, site);
    const ended = creating.then((tab) => tab.activity.when(() => tab.ended).reached).catch(() => {});
    ignoreFailure(
      ended.then(async () => root.send("Target.disposeBrowserContext", { browserContextId: await context })),
    );
    return creating;
  }

  private async createIn(
    context: Promise<string> | undefined,
    owner: Owner,
    progress: Progress,
    site?: Site,
  ): Promise<Tab> {
    this.creating++;
    const create = (browserContextId?: string): Promise<{ targetId: string }> =>
      this.connection.root.send("Target.createTarget", {
        url: "about:blank",
        newWindow: this.options.launched?.headless || undefined,
        browserContextId,
      });
    const creation = context ? context.then(create) : create();
    try {
      const { targetId } = await progress.race(
        creation,
        "The browser did not open a tab in time. Try again, or run: handeye stop",
      );
      return await this.attach(targetId, owner, progress, "created", site);
    } catch (error) {
      ignoreFailure(creation.then(({ targetId }) => this.connection.root.send("Target.closeTarget", { targetId })));
      throw error;
    } finally {
      this.creating--;
    }
  }

  async candidates(): Promise<Candidate[]> {
    const { targetInfos } = await this.connection.root.send("Target.getTargets");
    const isFree = ({ type, subtype, targetId, url }: TargetInfo): boolean =>
      type === "page" && !subtype && !this.tabs.has(targetId) && !(this.creating > 0 && url === "about:blank");
    return Promise.all(
      targetInfos.filter(isFree).map(async ({ targetId, title, url, isOwn }: TargetInfo): Promise<Candidate> => {
        // To ask one of the user's tabs, an extension would have to show that it is debugging it.
        const isAsleep = !this.options.relayed && !(await this.answers(targetId));
        const bind = async (owner: Owner, progress: Progress): Promise<Tab> => {
          this.requireFence(owner);
          if (isAsleep) await this.wake(targetId);
          return this.attach(targetId, owner, progress, "borrowed");
        };
        return {
          handle: targetId,
          identity: { kind: "tab", title, url, browser: this.options.relayed?.label },
          isOurs: isOwn,
          isAsleep,
          bind,
          release: () => this.release(targetId),
        };
      }),
    );
  }

  /** An extension hears of a pop-up only after its first request, and never of a shared worker. */
  private requireFence({ settings }: Owner): void {
    if (this.options.relayed && settings.allowHosts)
      throw new HandeyeError(
        'HANDEYE_ALLOW_HOSTS cannot be held in the user\'s own browser, where pop-ups and workers would get past it. Use open with browser "own", or have the user remove that setting.',
      );
  }

  private async sessionOf(targetId: string): Promise<string> {
    const known = this.sessions.get(targetId);
    if (known) return known;
    const { sessionId } = await this.connection.root.send("Target.attachToTarget", { targetId, flatten: true });
    this.sessions.set(targetId, sessionId);
    return sessionId;
  }

  private answers(targetId: string, ms = ASLEEP_AFTER_MS): Promise<boolean> {
    const ping = this.sessionOf(targetId).then((sessionId) =>
      this.connection.root.child(sessionId).send("Runtime.evaluate", { expression: "0" }),
    );
    return Promise.race([ping.then(Boolean, () => false), sleep(ms, false)]);
  }

  /** A browser loads a discarded tab again when it comes to the front. */
  private async wake(targetId: string): Promise<void> {
    ignoreFailure(this.connection.root.send("Target.activateTarget", { targetId }));
    if (await this.answers(targetId, ASLEEP_AFTER_MS * 2)) return;
    throw new HandeyeError(
      "That tab is asleep, frozen or behind a dialog, and does not answer. Reload it in the browser, or open its URL in a tab of your own.",
    );
  }

  private privateWindowFor(hosts: string[] | undefined): Promise<string> {
    const { root } = this.connection;
    const list = hosts?.toSorted().join() ?? "";
    const create = async (): Promise<string> => {
      const { browserContextId } = await root.send("Target.createBrowserContext", {
        ...fenceOptions(hosts),
        disposeOnDetach: true,
      });
      await directDownloads(root, this.options.launched?.downloads, browserContextId);
      return browserContextId;
    };
    const context = this.privateWindows.get(list) ?? create();
    this.privateWindows.set(list, context);
    context.catch(() => this.privateWindows.delete(list));
    return context;
  }

  private async start(): Promise<void> {
    const { root } = this.connection;
    root.on("Target.attachedToTarget", (event) => this.onAttached(event));
    root.on("Target.targetInfoChanged", ({ targetInfo }) => {
      if (this.pages.has(targetInfo.targetId)) this.pages.set(targetInfo.targetId, targetInfo);
    });
    root.on("Target.targetDestroyed", ({ targetId }) => {
      this.pages.delete(targetId);
      this.forget(targetId, "was closed");
    });
    root.on(
      "Target.detachedFromTarget",
      ({ targetId, sessionId, reason }: Protocol.Target.DetachedFromTargetEvent & Loss) => {
        if (!targetId || this.sessions.get(targetId) !== sessionId) return;
        this.sessions.delete(targetId);
        this.forget(targetId, reason ?? "was closed", reason === undefined ? "closed" : "lost");
      },
    );
    root.on("Target.targetCrashed", ({ targetId }) => {
      if (!this.tabs.has(targetId)) return;
      this.forget(targetId, "crashed", "died");
      if (this.options.launched) ignoreFailure(root.send("Target.closeTarget", { targetId }));
    });
    void this.connection.closed.then(() => {
      const { relayed } = this.options;
      const reason = relayed ? `has lost its connection to ${relayed.label}` : "ended with its browser";
      for (const targetId of this.tabs.keys()) this.forget(targetId, reason, relayed ? "lost" : "died");
    });
    await Promise.all([
      root.send("Target.setDiscoverTargets", { discover: true }),
      // A new tab is paused until we answer, so that a pop-up of ours gets our scripts before its own.
      root.send("Target.setAutoAttach", {
        autoAttach: true,
        waitForDebuggerOnStart: true,
        flatten: true,
        filter: [{ type: "page" }],
      }),
      followDownloads(root, this.options.launched?.downloads, (download) => {
        // A link to a file may open a tab that lives only to start the download.
        const opener = this.pages.get(download.frameId)?.openerId;
        const owner = this.tabs.get(opener ?? "");
        const source = [...this.tabs.values()].find((tab) => tab.hasFrame(download.frameId));
        (source?.hasLoaded ? source : (owner ?? source))?.onDownload(download);
      }),
    ]);
  }

  private onAttached({ sessionId, targetInfo, waitingForDebugger }: Protocol.Target.AttachedToTargetEvent): void {
    const { targetId, openerId = "" } = targetInfo;
    this.pages.set(targetId, targetInfo);
    this.sessions.set(targetId, sessionId);
    if (!waitingForDebugger) return;
    const opener = this.tabs.get(openerId);
    opener?.onPopup((progress, origin) => this.attach(targetId, opener.owner, progress, origin));
    ignoreFailure(this.connection.root.child(sessionId).send("Runtime.runIfWaitingForDebugger"));
  }

  /** Where the tab has a session already, all set-up commands are sent before this first yields. */
  private async attach(targetId: string, owner: Owner, progress: Progress, origin: Origin, site?: Site): Promise<Tab> {
    const { root } = this.connection;
    const sessionId = this.sessions.get(targetId) ?? (await this.sessionOf(targetId));
    if (this.tabs.has(targetId))
      throw new HandeyeError("Another client has just taken that tab. Open a tab of your own.");
    const session = root.child(sessionId);
    const { relayed: relay } = this.options;
    const isUsers = relay !== undefined && !this.pages.get(targetId)?.isOwn;
    const close = (closing?: Closing): Promise<unknown> =>
      isUsers ? this.release(targetId) : root.send("Target.closeTarget", { targetId, ...(relay && closing) });
    const isHeadless = this.options.launched?.headless;
    const link = {
      session,
      mainFrameId: targetId,
      close,
      isHeadless,
      site,
      relay,
      isUsers,
      info: () => this.pages.get(targetId),
    };
    const tab = new Tab(link, owner, origin);
    this.tabs.set(targetId, tab);
    if (isHeadless && !site) ignoreFailure(session.send("Emulation.setDeviceMetricsOverride", HEADLESS_VIEWPORT));
    try {
      await tab.start(progress);
      return tab;
    } catch (error) {
      await this.release(targetId);
      throw error;
    }
  }

  private async release(targetId: string): Promise<void> {
    const sessionId = this.sessions.get(targetId);
    this.sessions.delete(targetId);
    this.forget(targetId, "was let go");
    if (sessionId) ignoreFailure(this.connection.root.send("Target.detachFromTarget", { sessionId }));
  }

  private forget(targetId: string, reason: string, fate: Fate = "closed"): void {
    const tab = this.tabs.get(targetId);
    this.tabs.delete(targetId);
    tab?.activity.end(reason, fate);
  }
}
