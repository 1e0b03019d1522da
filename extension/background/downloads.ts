/** Reports the downloads of driven tabs. The browser does not say which tab began one, so they are known by address. */

import type { Protocol } from "devtools-protocol";

type Item = chrome.downloads.DownloadItem;

/** The browser and the tab tell of a download within this time of each other. */
const MATCH_MS = 5000;

export class Downloads {
  private readonly expected = new Map<string, string>();
  private readonly unclaimed = new Set<Item>();
  /** For each one that is ours, its frame, until it has a name and can be announced. */
  private readonly followed = new Map<number, string | undefined>();

  constructor(private readonly emit: (method: string, params: object) => void) {
    chrome.downloads.onCreated.addListener((item) => {
      this.unclaimed.add(item);
      setTimeout(() => this.unclaimed.delete(item), MATCH_MS);
      this.match();
    });
    chrome.downloads.onChanged.addListener(({ id }) => void this.report(id));
  }

  expect(url: string, frameId: string): void {
    this.expected.set(url, frameId);
    setTimeout(() => this.expected.delete(url), MATCH_MS);
    this.match();
  }

  private match(): void {
    for (const item of this.unclaimed) {
      const frameId = this.expected.get(item.finalUrl) ?? this.expected.get(item.url);
      if (frameId === undefined) continue;
      this.unclaimed.delete(item);
      this.followed.set(item.id, frameId);
      void this.report(item.id);
    }
  }

  private async report(id: number): Promise<void> {
    const [item] = this.followed.has(id) ? await chrome.downloads.search({ id }) : [];
    if (!item || !this.followed.has(id)) return;
    const { filename, state, finalUrl: url = item.url } = item;
    const guid = String(id);
    const frameId = this.followed.get(id);
    if (frameId !== undefined) {
      // It has no name while the browser asks the user where to save it.
      const suggestedFilename = (filename || url.replace(/[?#].*/s, "")).split(/[\\/]/).at(-1) as string;
      this.followed.set(id, undefined);
      const event: Protocol.Browser.DownloadWillBeginEvent = { frameId, guid, url, suggestedFilename };
      this.emit("Browser.downloadWillBegin", event);
    }
    if (state === "in_progress") return;
    this.followed.delete(id);
    this.emit("Browser.downloadProgress", {
      guid,
      state: state === "complete" ? "completed" : "canceled",
      filePath: filename,
    });
  }
}
