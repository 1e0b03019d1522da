/** What a run hands back. */

import type { Judgement } from "../core/step.ts";
import { quote, toJsonLine } from "../core/text.ts";
import type { Target } from "../engine/target.ts";

const TEXT_LIMIT = 80;

export type Status = "done" | "blocked" | "stuck" | "budget" | "timeout";

export type Reason =
  "challenge" | "consent_overlay" | "redirected" | "password" | "confirmation" | "model_error" | "target_error";

export interface Ending {
  status: Status;
  reason?: Reason;
  /** Why it ended, in a sentence. */
  detail?: string;
  /** Words of the final screen that show the goal met. */
  evidence?: string;
}

export interface TakenStep extends Judgement {
  do: string;
  subject?: string;
  text?: string;
  /** What a call gave back. */
  result?: unknown;
  /** No model was asked for it. */
  remembered?: true;
}

export interface Outcome extends Ending {
  /** Where the run ended, which may be a pop-up. */
  target: Target;
  /** Set when the page sent the run elsewhere at the start. */
  requestedUrl?: string;
  steps: TakenStep[];
  notes: string[];
}

export function describeAction({ do: verb, subject, text }: Pick<TakenStep, "do" | "subject" | "text">): string {
  const isShortJson = verb === "call" && text !== undefined && text.length <= TEXT_LIMIT;
  const shown = text === undefined ? "" : isShortJson ? toJsonLine(JSON.parse(text)) : quote(text, TEXT_LIMIT);
  return [verb, subject, shown].filter(Boolean).join(" ");
}

export function describeStep(step: TakenStep, index: number): string {
  const detail = step.detail ? ` (${step.detail})` : "";
  return `${index + 1}. ${describeAction(step)}: ${step.verdict}${detail}${step.remembered ? ", remembered" : ""}`;
}
