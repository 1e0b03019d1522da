/** Makes one move through the engine. */

import { flatten, hasState, type UiNode } from "../core/node.ts";
import { seconds } from "../core/progress.ts";
import { isFault, type Judgement } from "../core/step.ts";
import { runStep, type StepOutcome, untilAnswered } from "../engine/acting.ts";
import { callAction } from "../engine/calls/calling.ts";
import type { Call } from "../engine/client.ts";
import type { Target } from "../engine/target.ts";
import type { Run } from "../engine/verbs.ts";
import { until } from "../engine/waiting.ts";
import { type Move, stepsOf } from "./moves.ts";
import type { Scene } from "./scene.ts";

export interface Performed extends Partial<Pick<StepOutcome, "isUnsent" | "isPending" | "effects">> {
  judgement: Judgement;
  notes: string[];
  /** What a call gave back. */
  result?: unknown;
}

/** A page that shows itself busy is given this many times the user's timeout. */
const BUSY_PATIENCE = 6;
const BUSY_TEXT = /please wait|\b(loading|working|in progress)\b|ing\b.*(…|\.\.\.|\d ?%)$/i;

/** The action may have come to need confirmation since it was offered. */
const callUnconfirmed: Run = (attempt, step) => callAction(attempt, step, false);

export async function perform(move: Move, scene: Scene, target: Target, call: Call): Promise<Performed> {
  let performed: Performed = { judgement: { verdict: "skipped" }, notes: [] };
  // One at a time, since a click into a field may show nothing.
  for (const step of stepsOf(move, scene, target)) {
    const outcome = await runStep(target, step, call, step.do === "call" ? { run: callUnconfirmed } : {});
    const { result, notes, ...facts } = await untilAnswered(outcome, target, call);
    const { verdict, detail } = result;
    performed = {
      ...facts,
      judgement: { verdict, detail },
      result: result.result,
      notes: [...performed.notes, ...notes],
    };
    if (isFault(verdict)) break;
  }
  return performed;
}

export function looksBusy({ screen, lines }: Scene): boolean {
  const isBusy = (node: UiNode): boolean => node.role === "progressbar" || hasState(node, "busy");
  return flatten(screen.nodes).some(isBusy) || lines.some((line) => BUSY_TEXT.test(line.slice(-100)));
}

/** Waits until `hasChanged`, which is asked whenever the target stirs. */
export async function waitForChange(
  target: Target,
  { progress }: Call,
  isBusy: boolean,
  hasChanged: () => Promise<boolean>,
): Promise<Performed> {
  const ms = progress.patienceMs * (isBusy ? BUSY_PATIENCE : 1);
  const judgement: Judgement = (await until(target, progress.allow(ms), hasChanged))
    ? { verdict: "changed" }
    : { verdict: "no_change", detail: `nothing new in ${seconds(ms)}` };
  return { judgement, notes: target.takeNotes() };
}
