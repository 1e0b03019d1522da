/** The tabs that agents may see: those that they have opened, and those that the user shares. */

import type { SeenTab } from "../messages.ts";
import { ignore, Refusal } from "./driver.ts";

const GROUP = { title: "Handeye", color: "orange" } as const;

const RELOAD_MS = 15_000;
/** A tab also leaves its group for a moment as it closes, or as the group moves to another window. */
const REGROUPING_MS = 300;

export type Kind = "own" | "shared";

type Kept = { tabs?: [number, Kind][]; run?: string; at?: number };

export class Workspace {
  /** Two tabs that came at once would each make a group. */
  private grouping: Promise<unknown> = Promise.resolve();

  private constructor(
    /** Names this run of the browser, whose tab ids must not be taken for those of its last. */
    readonly run: string,
    private readonly kinds: Map<number, Kind>,
    private readonly onChange: () => void,
  ) {}

  /** Tab ids mean nothing after the browser's restart, and session storage is gone by then too. */
  static async load(onChange: () => void): Promise<Workspace> {
    const { reloading = {} } = await chrome.storage.local.get<{ reloading?: Kept }>("reloading");
    await chrome.storage.local.remove("reloading");
    if (Date.now() - (reloading.at ?? 0) < RELOAD_MS) await chrome.storage.session.set(reloading);
    const { tabs = [], run = crypto.randomUUID() } = await chrome.storage.session.get<Kept>();
    await chrome.storage.session.set({ run });
    return new Workspace(run, new Map(tabs), onChange);
  }

  /** The extension's reload empties session storage as well. */
  keepThroughReload(): Promise<void> {
    return chrome.storage.local.set({ reloading: { tabs: [...this.kinds], run: this.run, at: Date.now() } });
  }

  get tabIds(): number[] {
    return [...this.kinds.keys()];
  }

  kindOf(tabId: number): Kind | undefined {
    return this.kinds.get(tabId);
  }

  set(tabId: number, kind: Kind | undefined): void {
    if (kind === this.kinds.get(tabId)) return;
    if (kind) this.kinds.set(tabId, kind);
    else this.kinds.delete(tabId);
    void chrome.storage.session.set({ tabs: [...this.kinds] });
    this.onChange();
  }

  async list(): Promise<(SeenTab & { url: string })[]> {
    const tabs = await Promise.all(this.tabIds.map((tabId) => chrome.tabs.get(tabId).catch(ignore)));
    return tabs.flatMap((tab) => {
      const { id, title = "", url = "" } = tab ?? {};
      return id === undefined ? [] : { id, title, url, isOwn: this.kinds.get(id) === "own" };
    });
  }

  /** Calls back when the user has dragged one of our tabs out of its group. */
  onUngrouped(listener: (tabId: number) => void): void {
    const check = async (tabId: number): Promise<void> => {
      const { groupId } = await chrome.tabs.get(tabId);
      const isOurs = groupId >= 0 && (await chrome.tabGroups.get(groupId)).title === GROUP.title;
      if (!isOurs && this.kindOf(tabId) === "own") listener(tabId);
    };
    const onMoved = (tabId: number): void => {
      if (this.kindOf(tabId) === "own")
        setTimeout(() => this.grouping.then(() => check(tabId)).catch(ignore), REGROUPING_MS);
    };
    chrome.tabs.onUpdated.addListener((tabId, { groupId }) => groupId !== undefined && onMoved(tabId));
    // Firefox tells only this of a tab that goes to another window.
    chrome.tabs.onAttached.addListener(onMoved);
  }

  /** In the background, so that the user keeps the tab that they are in. */
  async open(url = "about:blank"): Promise<number> {
    const windows = (await chrome.windows.getAll({ windowTypes: ["normal"] })).filter(({ incognito }) => !incognito);
    const [group] = windows.length > 0 ? await chrome.tabGroups.query({ title: GROUP.title }) : [];
    const window =
      windows.find(({ id }) => id === group?.windowId) ?? windows.find(({ focused }) => focused) ?? windows[0];
    if (!window)
      throw new Refusal('The browser has no window. If the user wants one opened, use open with extension "window".');
    const { id } = await chrome.tabs.create({ url, active: false, windowId: window.id });
    await this.adopt(id as number);
    return id as number;
  }

  async adopt(tabId: number): Promise<void> {
    this.set(tabId, "own");
    const join = async (): Promise<void> => {
      const { windowId } = await chrome.tabs
        .update(tabId, { autoDiscardable: false })
        .then(() => chrome.tabs.get(tabId));
      const [group] = await chrome.tabGroups.query({ title: GROUP.title, windowId });
      const place = group ? { groupId: group.id } : { createProperties: { windowId } };
      const groupId = await chrome.tabs.group({ tabIds: tabId, ...place });
      if (!group) await chrome.tabGroups.update(groupId, GROUP);
    };
    // A pop-up window has no groups.
    this.grouping = this.grouping.then(join).catch(ignore);
    await this.grouping;
  }
}
