/** The `call` step. */

import { argumentsFromWords } from "../../core/argument-words.ts";
import { actionNamed, type DeclaredAction, signatureOf } from "../../core/declared.ts";
import { HandeyeError } from "../../core/errors.ts";
import { type JsonObject, parseJson, showName } from "../../core/json.ts";
import { fold } from "../../core/search.ts";
import type { Judgement, Step } from "../../core/step.ts";
import { quote } from "../../core/text.ts";
import { faultIn } from "../../schemas/arguments.ts";
import type { Attempt } from "../attempt.ts";
import { countText, until } from "../waiting.ts";
import { resultHolds } from "./answers.ts";

const NAMES_LISTED = 8;

/** The step does not fit the actions as they were read. */
class Misfit extends HandeyeError {}

function unknownAction(actions: DeclaredAction[], on: string): string {
  const missing = `there is no action ${quote(on, 80)} now`;
  if (actions.length === 0) return `${missing}, nor any other; use click and type, or see list_targets for an app`;
  const words = fold(on).match(/[\p{L}\p{N}]+/gu) ?? [];
  const likeness = ({ name, summary }: DeclaredAction): number =>
    words.filter((word) => fold(`${name} ${summary.slice(0, 200)}`).includes(word)).length;
  const closest = actions.toSorted((a, b) => likeness(b) - likeness(a)).slice(0, NAMES_LISTED);
  const names = closest.map(({ name }) => showName(name)).join(", ");
  return `${missing}; there ${actions.length > 1 ? "are" : "is"} ${names}${actions.length > closest.length ? " and more" : ""}`;
}

async function checkedArguments({ args, values }: Step, action: DeclaredAction): Promise<JsonObject> {
  const given = (typeof args === "string" ? parseJson(args) : args) as JsonObject | undefined;
  const taken = given ?? argumentsFromWords(values ?? [], action.schema);
  const fault = await faultIn(taken, action.schema);
  if (fault) throw new Misfit(`${fault}; its form is ${signatureOf(action)}`);
  return taken;
}

async function chosen(attempt: Attempt, step: Step, mayBeAsSeen: boolean): Promise<[DeclaredAction, JsonObject]> {
  const { surface, calls } = attempt.target;
  const actions = (await surface.actions?.(attempt.progress.allow(attempt.progress.patienceMs), mayBeAsSeen)) ?? [];
  const action = actionNamed(actions, step.on as string);
  if (!action) throw new Misfit(unknownAction(actions, step.on as string));
  const { name, isDisabled, whyDisabled } = action;
  attempt.subject = showName(name);
  calls.requireAnswered(name);
  if (isDisabled)
    throw new Misfit(
      `it is disabled${whyDisabled ? `: ${quote(whyDisabled, 200)}` : ""}; do first what it is waiting for`,
    );
  return [action, await checkedArguments(step, action)];
}

async function judgeLate(
  { target, progress }: Attempt,
  expected: string | undefined,
  result: unknown,
): Promise<Judgement> {
  if (expected === undefined) return { verdict: "changed" };
  const isThere =
    resultHolds(result, expected) ||
    (await until(
      target,
      progress.afresh(progress.patienceMs),
      async (look) => (await countText(target, expected, look)).count > 0,
    ).catch(() => false));
  return isThere ? { verdict: "matched" } : { verdict: "no_match", detail: `${quote(expected, 80)} did not appear` };
}

/** Without `mayNeedConfirmation`, an action that anyone would have to agree to is refused. */
export async function callAction(attempt: Attempt, step: Step, mayNeedConfirmation = true): Promise<Judgement> {
  const { secrets, calls } = attempt.target;
  // Only a refusal of ours has to rest on a fresh look.
  const [action, args] = await chosen(attempt, step, mayNeedConfirmation).catch((error) =>
    error instanceof Misfit ? chosen(attempt, step, false) : Promise.reject(error),
  );
  const { name, confirmer } = action;
  attempt.meant.action = { name, args };
  const [secret] = secrets.storedIn(JSON.stringify(args));
  if (secret) throw new HandeyeError(`{{${secret}}} is filled in only by a type step, so type it into its field`);
  if (confirmer && !mayNeedConfirmation) throw new HandeyeError("it needs confirmation");
  if (confirmer === "caller" && !step.confirm)
    throw new HandeyeError(
      "it is consequential, so it needs your confirmation; if the user wants this, repeat it with confirm set to true",
    );

  const { answer, later, mishap } = await attempt.perform({ do: "call", action, args });
  if (later) {
    attempt.lateAnswer = calls.follow(name, later, (result) =>
      judgeLate(attempt, later.isPending ? step.expect : undefined, result),
    );
    return { verdict: later.isPending ? "pending" : "changed", detail: later.reason };
  }
  attempt.result = calls.keep(name, answer?.result);
  return mishap ? { verdict: "no_match", detail: mishap } : { verdict: "changed" };
}
