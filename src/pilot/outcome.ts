/** What a run hands back. */

import type { Judgement } from "../core/step.ts";
import { quote } from "../core/text.ts";
import type { Target } from "../engine/target.ts";

export type Status = "done" | "blocked" | "stuck" | "budget" | "timeout";

export type Reason = "challenge" | "consent_overlay" | "redirected" | "password" | "model_error" | "target_error";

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
  return [verb, subject, text === undefined ? "" : quote(text, 80)].filter(Boolean).join(" ");
}

export function describeStep(step: TakenStep, index: number): string {
  const detail = step.detail ? ` (${step.detail})` : "";
  return `${index + 1}. ${describeAction(step)}: ${step.verdict}${detail}${step.remembered ? ", remembered" : ""}`;
}
