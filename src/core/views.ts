/** What it takes to render an MCP App, and what comes of it. */

import { HandeyeError } from "./errors.ts";
import type { JsonObject } from "./json.ts";
import type { Progress } from "./progress.ts";

export const THEMES = ["light", "dark"] as const;

/** Pixels a side. */
export const LARGEST_VIEW = 4000;

export type FailureKind = "bad_argument" | "no_view" | "tool_error" | "unauthorized" | "unreachable";

/** Trouble with an MCP server that a script may want to tell apart. */
export class ServerFailure extends HandeyeError {
  constructor(
    readonly kind: FailureKind,
    message: string,
    /** What a tool that failed gave back. */
    readonly result?: JsonObject,
  ) {
    super(message);
  }
}

/** What only the user can ask for, from the shell. */
export interface ShellScreenshot {
  /** The tool's arguments, as typed. */
  words: string[];
  headers: Record<string, string>;
  /** An absolute path, or else the file gets a name of its own in the working folder. */
  output?: string;
  scale?: number;
  waitFor?: string;
  delayMs?: number;
  timeoutMs?: number;
}

export interface ViewRequest extends Partial<ShellScreenshot> {
  /** A saved name, or a URL that the caller may reach. */
  server: string | URL;
  tool: string;
  args?: JsonObject;
  theme: (typeof THEMES)[number];
  width?: number;
  height?: number;
}

export interface ViewProblem {
  name: "blank" | "zero_height" | "uncaught_error" | "csp_blocked" | "load_failed" | "no_handshake" | "not_found";
  detail: string;
}

export interface Rendering {
  /** The tool's whole result. */
  result: JsonObject;
  /** The same for another rendering of the same tool. */
  source: string;
  problems(): ViewProblem[];
  /** Returns once it has changed and settled again, or at the deadline. */
  nextState(progress: Progress): Promise<void>;
}
