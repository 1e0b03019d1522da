import type { Download } from "../../../core/download.ts";

const MOST_KEPT = 100;

export interface QueuedDownload {
  ended: Promise<Download>;
  hasEnded?: boolean;
  /** A reply has told how it ended. */
  isReported?: boolean;
  /** A later step has begun, so a caller who waits now may mean that step's download. */
  isEarlier?: boolean;
}

/** The downloads of a tab that no wait has given yet, the oldest first. */
export class DownloadQueue {
  private entries: QueuedDownload[] = [];

  add(ended: Promise<Download>): void {
    const entry: QueuedDownload = { ended };
    void ended.then(() => Object.assign(entry, { hasEnded: true }));
    this.entries = [...this.entries, entry].slice(-MOST_KEPT);
  }

  onStep(): void {
    for (const entry of this.entries) entry.isEarlier = true;
  }

  onReply(): void {
    for (const entry of this.entries) entry.isReported = entry.hasEnded;
  }

  get oldest(): QueuedDownload | undefined {
    return this.entries[0];
  }

  /** The one that a wait means: of the last step if it has any, and never an earlier one that has been reported. */
  get awaited(): QueuedDownload | undefined {
    const latest = this.entries.filter(({ isEarlier }) => !isEarlier);
    const isNews = ({ isReported }: QueuedDownload): boolean => !isReported;
    return latest.find(isNews) ?? latest[0] ?? this.entries.findLast(isNews);
  }

  remove(entry: QueuedDownload): void {
    this.entries = this.entries.filter((other) => other !== entry);
  }

  clear(): void {
    this.entries = [];
  }
}
