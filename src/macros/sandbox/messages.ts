/** All that passes between the hub and a script. It is text: no object of the one side reaches the other. */

export interface Job {
  code: string;
  /** JSON of `Setup`. */
  setup: string;
  /** How long it may compute between two calls. */
  busyMs: number;
}

export interface Setup {
  /** Such as `page.click`. */
  calls: string[];
  args: unknown;
  context: unknown;
}

export interface Fault {
  name: string;
  message: string;
  stack: string;
  /** The message is the sandbox's, not the script's. */
  isOurs?: boolean;
}

export type FromScript =
  /** `request` is JSON of the call's name and arguments. */
  { type: "call"; request: string; stack: string } | { type: "end"; fault?: Fault; isSpent: boolean };

/** Sent as JSON. */
export type Answer = { value?: unknown } | { error: string };

/** What the script is called in a stack. */
export const SCRIPT_NAME = "macro";
export const MEMORY_LIMIT = 128 * 2 ** 20;
export const LONGEST_REQUEST = 20_000_000;
