export const VERBS = [
  "click",
  "double_click",
  "right_click",
  "hover",
  "drag",
  "type",
  "press",
  "select",
  "check",
  "uncheck",
  "scroll",
  "upload",
  "goto",
  "back",
  "forward",
  "reload",
  "call",
] as const;

export type Verb = (typeof VERBS)[number];

export const DIRECTIONS = ["up", "down", "left", "right", "top", "bottom"] as const;

export type Direction = (typeof DIRECTIONS)[number];

/** One step of `act`, as the caller writes it. */
export interface Step {
  do: Verb;
  on?: string;
  text?: string;
  values?: string[];
  to?: string;
  x?: number;
  y?: number;
  /** For `call`: an object, or its JSON. */
  args?: string | Record<string, unknown>;
  confirm?: boolean;
  expect?: string;
}

export type Verdict = "matched" | "changed" | "no_change" | "no_match" | "failed" | "skipped" | "pending";

export interface Judgement {
  verdict: Verdict;
  detail?: string;
}

export interface StepResult extends Judgement {
  do: Verb;
  /** What the step was aimed at: `[4]`, a quoted description or a point. */
  subject?: string;
  /** The name of that element. */
  name?: string;
  channel?: string;
  /** What a declared action gave back. */
  result?: unknown;
}

export function succeeded(verdict: Verdict): boolean {
  return verdict === "matched" || verdict === "changed";
}

export function isFault(verdict: Verdict): boolean {
  return !succeeded(verdict) && verdict !== "no_change" && verdict !== "pending";
}

export function describeOutcome(result: StepResult): string {
  const subject = result.subject ? ` ${result.subject}` : "";
  const detail = result.detail ? ` (${result.detail})` : "";
  return `${result.do}${subject}: ${result.verdict}${detail}`;
}

export function describeResult(result: StepResult, index: number): string {
  return `${index + 1}. ${describeOutcome(result)}`;
}

/** The options or files of a step. */
export function valuesOf(step: Step): string[] {
  return step.values ?? [step.text as string];
}
