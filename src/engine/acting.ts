/** The act-and-verify loop. */

import { ActionFailed, Cancelled, DeliveryUnknown } from "../core/errors.ts";
import { seconds } from "../core/progress.ts";
import { isFault, type Judgement, type Step, type StepResult, succeeded } from "../core/step.ts";
import type { EffectKind } from "../core/surface.ts";
import { quote } from "../core/text.ts";
import { Attempt, subjectOf } from "./attempt.ts";
import { resultHolds } from "./calls/answers.ts";
import type { Call } from "./client.ts";
import { judgeFailure } from "./judge.ts";
import { saveDiagnosis } from "./screenshot.ts";
import type { Target } from "./target.ts";
import { validateSteps } from "./validate.ts";
import { RUNNERS, type Run } from "./verbs.ts";
import { countText, until } from "./waiting.ts";

/** A picture of the window would not tell why these have failed. */
const NOT_ON_SCREEN = new Set<Step["do"]>(["goto", "back", "forward", "reload", "call"]);

export interface BatchOutcome {
  results: StepResult[];
  notes: string[];
}

/** Text that was there all along proves nothing, so it must be new, or there once more. */
async function withExpectation(attempt: Attempt, step: Step, text: string): Promise<Judgement> {
  const { target } = attempt;
  const before = await countText(target, text, attempt.progress).catch((error) => {
    // A step that leaves a broken page must still be able to run.
    if (error instanceof Cancelled || step.on !== undefined) throw error;
    return undefined;
  });
  const judgement = await RUNNERS[step.do](attempt, step);
  if (judgement.verdict === "no_match" || judgement.verdict === "pending" || target.surface.ended) return judgement;
  if (resultHolds(attempt.result, text)) return { verdict: "matched" };

  // What was just typed is not the page's answer to it.
  const typed = step.do === "type" && step.text?.toLowerCase().includes(text.toLowerCase()) ? 1 : 0;
  let isOld = false;
  const patience = attempt.progress.allow(attempt.progress.patienceMs);
  const isThere = await until(target, patience, async (progress) => {
    const now = await countText(target, text, progress);
    const count = now.count - Math.min(typed, now.inFields);
    isOld = count > 0 && now.document === before?.document && count <= before.count && now.around === before.around;
    return count > 0 && !(isOld && attempt.pending.length > 0);
  });
  if (isOld) return { ...judgement, detail: `${quote(text, 80)} was there before the step, so it proves nothing` };
  if (isThere) return { verdict: "matched", detail: step.do === "type" ? judgement.detail : undefined };
  const effect = judgement.verdict === "no_change" ? "; the step had no effect" : "";
  return {
    verdict: "no_match",
    detail: `${quote(text, 80)} did not appear in ${seconds(patience.patienceMs)}${effect}`,
  };
}

/** All that is known of one step. */
export interface StepOutcome {
  result: StepResult;
  notes: string[];
  /** It is certain that no input went out. */
  isUnsent: boolean;
  isPending: boolean;
  effects: EffectKind[];
}

/** Runs one step. `run` stands in for its verb's own way, and `place` is its number in a batch. */
export async function runStep(
  target: Target,
  step: Step,
  call: Call,
  { run = RUNNERS[step.do], place }: { run?: Run; place?: number } = {},
): Promise<StepOutcome> {
  const attempt = new Attempt(target, call, step);
  target.calls.forgetTold();
  const { ended } = target.surface;
  const identity = target.surface.describe();
  const obstacle = ended
    ? `[${target.id}] ${ended}`
    : call.progress.signal.aborted
      ? "the call was cancelled"
      : undefined;
  let isUnsent = obstacle !== undefined;
  const own: Judgement = obstacle
    ? { verdict: "failed", detail: `not delivered: ${obstacle}` }
    : await (step.expect === undefined ? run(attempt, step) : withExpectation(attempt, step, step.expect)).catch(
        (error) => {
          isUnsent =
            !attempt.hasDelivered && ![DeliveryUnknown, ActionFailed, Cancelled].some((kind) => error instanceof kind);
          return judgeFailure(error, attempt.hasDelivered);
        },
      );
  const judgement: Judgement =
    attempt.spoilt && !isFault(own.verdict)
      ? { verdict: "no_match", detail: `it was done, but ${attempt.spoilt}` }
      : own;
  const notes = [...attempt.notes, ...target.takeNotes(call.progress)];
  if (isFault(judgement.verdict) && !obstacle && !NOT_ON_SCREEN.has(step.do) && identity.kind === "window")
    notes.push(...(await saveDiagnosis(target, call)));
  const isAnswered = step.expect !== undefined && judgement.verdict === "matched";
  const isPending = attempt.pending.length > 0 && !isAnswered;
  const after = place === undefined ? "" : ` after step ${place}`;
  if (isPending)
    notes.push(`still pending${after}: ${attempt.pending.slice(0, 3).join(", ")}; use wait to see the end of it`);
  if (!isFault(judgement.verdict)) {
    const isPassword = attempt.isConcealed && !/^\{\{[\w-]+\}\}$/.test(step.text ?? "");
    const entry = {
      targetId: target.id,
      identity,
      step: isPassword ? { ...step, text: undefined } : step,
      isIdle: judgement.verdict === "no_change",
      hasOpenedWindow: hasOpenedWindow(attempt),
      ...attempt.meant,
    };
    void attempt.download?.then(({ file }) => Object.assign(entry, { downloaded: file }));
    if (judgement.verdict !== "pending") call.trace?.(entry);
    else void attempt.lateAnswer?.then(({ verdict }) => succeeded(verdict) && call.trace?.(entry));
  }
  const result = {
    do: step.do,
    subject: attempt.subject,
    name: attempt.name,
    channel: attempt.channel,
    ...judgement,
    result: attempt.result,
  };
  return { result, notes, isUnsent, isPending, effects: attempt.effects };
}

/** For a run with nobody to call `wait`: sees a pending call to its end, for as long as the run may last. */
export async function untilAnswered(outcome: StepOutcome, target: Target, { progress }: Call): Promise<StepOutcome> {
  if (outcome.result.verdict !== "pending") return outcome;
  const results = await target.calls.collect(progress.allow(Number.POSITIVE_INFINITY));
  return { ...outcome, result: results.at(-1) ?? outcome.result };
}

/** A person would go on in the new window, so the next keys could overwrite the document in the old one. */
export const hasOpenedWindow = ({ effects }: Pick<StepOutcome, "effects">): boolean => effects.includes("window");

/** Runs steps in order, and stops at the first that is neither `matched` nor `changed`, or that opens a window. */
export async function runSteps(target: Target, steps: Step[], call: Call): Promise<BatchOutcome> {
  validateSteps(steps);
  const outcome: BatchOutcome = { results: [], notes: [] };
  let isOnTrack = true;
  target.calls.startBatch(steps.length);
  for (const [at, step] of steps.entries()) {
    if (!isOnTrack) {
      outcome.results.push({ do: step.do, subject: subjectOf(step), verdict: "skipped" });
      continue;
    }
    const done = await runStep(target, step, call, { place: steps.length > 1 ? at + 1 : undefined });
    const { result, notes } = done;
    outcome.results.push(result);
    const hasLeft = hasOpenedWindow(done) && at < steps.length - 1;
    if (hasLeft)
      outcome.notes.push(
        `the steps after step ${at + 1} would have gone to the old window; send them again to the one that you mean`,
      );
    outcome.notes.push(...notes);
    isOnTrack = succeeded(result.verdict) && !hasLeft;
  }
  return outcome;
}
