/** OpenWork's bridge protocol, which the SDK speaks too. A field marked "ours" is an addition that others pass over. */

import type { JsonObject } from "./json.ts";

/** OpenWork cuts the line on a longer request. */
export const LONGEST_REQUEST = 128_000;

export type SideEffect = "none" | "navigation" | "mutation" | "external";

export interface Discovery {
  version: number;
  app: string;
  identifier: string;
  platform: string;
  baseUrl: string;
  token: string;
  /** Ours. */
  pid?: number;
}

export interface WireArgument {
  name: string;
  type: string;
  required: boolean;
  description?: string;
}

export interface Effects {
  data: "none" | "read" | "write";
  ui: "none" | "focus" | "navigate" | "layout" | "dialog";
  external: boolean;
}

/** An action in `/snapshot` and `/actions`. */
export interface WireAction {
  id: string;
  label: string;
  description?: string;
  kind: "query" | "command";
  sideEffect: SideEffect;
  effects: Effects;
  requiresConfirmation: boolean;
  requiresArgs: boolean;
  args: WireArgument[];
  hasPreviewArgs: boolean;
  previewArgs?: unknown;
  disabled: boolean;
  busy: boolean;
  /** Ours: all that `args` cannot say. */
  inputSchema?: JsonObject;
}

export type FailureCode = "unavailable" | "invalid-args" | "conflict" | "failed";

/** Version 1 has no codes, so these words are all that tells a refusal from an action that went wrong. */
export const REFUSALS = {
  unknown: "Unknown action:",
  disabled: "Action is disabled:",
  busy: "Already acting:",
  declined: "User cancelled",
};
