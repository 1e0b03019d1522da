/** What a target has logged. A surface hands these out with passwords and credentials masked. */

export interface ConsoleEntry {
  level: "debug" | "log" | "info" | "warning" | "error";
  text: string;
  /** The URL and line that it came from. */
  source?: string;
  /** The address of the page that was shown at the time. */
  page: string;
  count: number;
}

export interface RequestEntry {
  number: number;
  method: string;
  url: string;
  /** What was asked for, such as `document` or `fetch`. */
  type: string;
  status?: number;
  /** Why no whole answer came. */
  failure?: string;
  /** Unset while it is under way. */
  ms?: number;
}

/** A body's text, or why there is none to show. */
export type Body = { text: string } | { absence: string };

export interface Exchange extends RequestEntry {
  requestHeaders: Record<string, string>;
  requestBody?: Body;
  responseHeaders: Record<string, string>;
  responseBody?: Body;
}

export interface DownloadEntry {
  url: string;
  outcome: string;
}

export interface Log<Entry> {
  /** The oldest first. */
  entries: Entry[];
  /** How many older ones are no longer kept. */
  dropped: number;
}

export interface Logs {
  console(): Log<ConsoleEntry>;
  requests(): Log<RequestEntry>;
  downloads(): Log<DownloadEntry>;
  exchange(number: number): Promise<Exchange | undefined>;
}

const ENTRIES_KEPT = 500;

export class BoundedLog<Entry> implements Log<Entry> {
  readonly entries: Entry[] = [];
  dropped = 0;

  /** Gives the entry that had to make room, if any. */
  add(entry: Entry): Entry | undefined {
    if (this.entries.push(entry) <= ENTRIES_KEPT) return undefined;
    this.dropped++;
    const oldest = this.entries.findIndex((each) => !this.isPrecious(each));
    return this.entries.splice(oldest >= 0 && oldest < ENTRIES_KEPT / 2 ? oldest : 0, 1)[0];
  }

  /** Such entries may fill half of the log before one of them is dropped. */
  protected isPrecious(_entry: Entry): boolean {
    return false;
  }

  map<Shown>(show: (entry: Entry) => Shown): Log<Shown> {
    return { entries: this.entries.map(show), dropped: this.dropped };
  }
}
