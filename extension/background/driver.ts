/** The part that differs between browsers: how one tab is made to answer CDP. */

/** An error whose message is for the agent to read. */
export class Refusal extends Error {}

export interface DriverEvents {
  /** `child` is the session of a frame or worker in another process. */
  onEvent(tabId: number, child: string | undefined, method: string, params: unknown): void;
  /** The tab is still there, but can no longer be driven. */
  onLost(tabId: number, reason: string): void;
  /** The user has ended it by the browser's own means. */
  onCancelled(): void;
  /** A download of this address would be that frame's. */
  mayDownload(url: string, frameId: string): void;
  /** The tab has asked for a window, which the browser would not open. */
  openFor(tabId: number, url: string): void;
}

export interface Driver {
  /** It is also the id of the tab's main frame. */
  targetIdOf(tabId: number): Promise<string | undefined>;
  claim(tabId: number): Promise<void>;
  release(tabId: number): Promise<void>;
  send(tabId: number, child: string | undefined, method: string, params: object | undefined): Promise<unknown>;
}

export type MakeDriver = (events: DriverEvents, run: string) => Driver;

export const ignore = (): undefined => undefined;
