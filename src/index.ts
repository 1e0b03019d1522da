/** The library. Its types stand alone, so that a program which uses them needs none of ours or of Node's. */

import { HubConnection } from "./hub/connection.ts";
import type { CallOptions, ConnectOptions } from "./hub/options.ts";
import type { ToolArguments } from "./tool-arguments.ts";

export type { CallOptions, ConnectOptions, ToolArguments };

export interface StepResult {
  do: string;
  verdict: "matched" | "changed" | "no_change" | "no_match" | "failed" | "skipped" | "pending";
  detail?: string;
  /** The name of the element that it was aimed at. */
  name?: string;
  /** What a declared action gave back. */
  result?: unknown;
}

export interface Reply {
  /** What an agent would read. */
  text: string;
  isError?: boolean;
  images?: { base64: string; mimeType: string }[];
  /** The same facts as data, as `--json` prints them. */
  data?: { steps?: StepResult[]; [fact: string]: unknown };
}

/** The arguments may be left out where a tool needs none. */
type Rest<Args> =
  Partial<Args> extends Args ? [args?: Args, options?: CallOptions] : [args: Args, options?: CallOptions];

export interface Handeye {
  /** A failure is a reply with `isError`, and no call is ever sent twice. */
  call<Tool extends keyof ToolArguments>(tool: Tool, ...rest: Rest<ToolArguments[Tool]>): Promise<Reply>;
  close(): Promise<void>;
}

/** Gives a program the same tools that MCP and the command line have. Close it when you are done. */
export function connect(options?: ConnectOptions): Handeye {
  return new HubConnection(options);
}
