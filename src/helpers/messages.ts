import type { Progress } from "../core/progress.ts";

/** Every method of a helper takes the call's `Progress` first. */
export type Methods<Api> = { [Name in keyof Api]: (progress: Progress, ...args: never[]) => unknown };

export type ToHelper =
  | { type: "call"; id: number; method: string; args: unknown[]; remainingMs: number; patienceMs: number }
  | { type: "cancel"; id: number };

export type FromHelper =
  | { type: "result"; id: number; value: unknown }
  /** `kind` is the name of one of our error classes. */
  | { type: "error"; id: number; kind: string; message: string }
  | { type: "event"; event: unknown };
