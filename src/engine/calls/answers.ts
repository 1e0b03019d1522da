/** What a target has answered to its client's calls, and what it still owes. */

import { HandeyeError } from "../../core/errors.ts";
import { jsonLines, showName } from "../../core/json.ts";
import type { UiNode } from "../../core/node.ts";
import type { Progress } from "../../core/progress.ts";
import type { Redactor } from "../../core/redaction.ts";
import { findText } from "../../core/search.ts";
import { describeOutcome, type Judgement, type StepResult } from "../../core/step.ts";
import type { LateAnswer } from "../../core/surface.ts";
import { plural } from "../../core/text.ts";
import { judgeFailure } from "../judge.ts";

const ACTIONS_KEPT = 200;
const NOTE_ROOM = 2600;

interface Owed extends Pick<LateAnswer, "reason" | "isPending"> {
  name: string;
  ending: Promise<StepResult>;
  ended?: StepResult;
  isTold?: boolean;
}

/** The lines of a step's result that fit in `room`. */
export function resultLines({ subject, result }: Pick<StepResult, "subject" | "result">, room: number): string[] {
  const lines = result === undefined ? [] : jsonLines("result", result);
  let used = 0;
  const cut = lines.findIndex((line) => {
    used += line.length + 1;
    return used > room;
  });
  if (cut < 0) return lines;
  const rest = `(${plural(lines.length - cut, "more line")} of the result; snapshot with within ${subject} gives all)`;
  return [...lines.slice(0, cut), rest];
}

export function resultHolds(result: unknown, text: string): boolean {
  const values: UiNode[] = [];
  // Its keys are there whatever has happened.
  JSON.stringify(result, (_key, value) => {
    if (typeof value === "string" || typeof value === "number") values.push({ role: "text", name: String(value) });
    return value;
  });
  return findText(values, text, true).count > 0;
}

export class Answers {
  /** Each action's from the last batch that called it, since a call must not be repeated only to read the rest. */
  private readonly results = new Map<string, unknown[]>();
  private batch = { stepsLeft: 0, called: new Set<string>() };
  private owed: Owed[] = [];

  constructor(private readonly redactor: Redactor) {}

  /** There is a call that `wait` would collect. */
  get isPending(): boolean {
    return this.owed.some(({ isPending }) => isPending);
  }

  startBatch(steps: number): void {
    this.batch = { stepsLeft: steps, called: new Set() };
  }

  /** Gives the result as it may be shown. */
  keep(name: string, given: unknown): unknown {
    const earlier = this.batch.called.has(name) ? (this.results.get(name) ?? []) : [];
    const result = given === undefined ? undefined : this.redactor.inJson(given);
    if (this.batch.stepsLeft-- > 0) this.batch.called.add(name);
    if (this.batch.stepsLeft <= 0) this.batch.called.clear();
    this.results.delete(name);
    this.results.set(name, result === undefined ? earlier : [...earlier, result]);
    if (this.results.size > ACTIONS_KEPT) this.results.delete(this.results.keys().next().value as string);
    return result;
  }

  keptLines(name: string): string[] {
    const results = this.results.get(name) ?? [];
    return results.flatMap((result, at) => jsonLines(results.length > 1 ? `result ${at + 1}` : "last result", result));
  }

  /** `judge` gives the verdict once the result is there. */
  follow(
    name: string,
    { answer, reason, isPending }: LateAnswer,
    judge: (result: unknown) => Promise<Judgement>,
  ): Promise<StepResult> {
    const step = { do: "call", subject: showName(name) } as const;
    const ending = answer.then(
      async ({ result }): Promise<StepResult> => ({
        ...step,
        result: this.keep(name, result),
        ...(await judge(result)),
      }),
      (error): StepResult => ({ ...step, ...judgeFailure(error, false) }),
    );
    const owed: Owed = { name, reason, isPending, ending };
    this.owed.push(owed);
    void ending.then((ended) => Object.assign(owed, { ended }));
    return ending;
  }

  /** A caller who has not heard how a call ended must not make it again. */
  requireAnswered(name: string): void {
    const earlier = this.owed.find((owed) => owed.name === name && owed.isPending && !owed.isTold);
    if (earlier?.ended)
      throw new HandeyeError(
        "its last call has ended meanwhile, as the note says; repeat it only if it is to run again",
      );
    if (earlier) throw new HandeyeError(`its last call is still pending: ${earlier.reason}`);
  }

  /** For a target that is being left. */
  describeOwed(): string[] {
    return this.owed.flatMap(({ name, isPending, ended }) =>
      isPending && !ended ? `call ${showName(name)} has not been answered, and may still take effect` : [],
    );
  }

  /** For a new step: a `wait` after it is about that step. */
  forgetTold(): void {
    this.owed = this.owed.filter(({ isTold }) => !isTold);
  }

  /** Waits for the pending calls, and gives each as it stands then. */
  async collect(progress: Progress): Promise<StepResult[]> {
    const pending = this.owed.filter(({ isPending }) => isPending);
    await progress.finishes(Promise.all(pending.map(({ ending }) => ending)));
    this.owed = this.owed.filter((owed) => !(owed.ended && pending.includes(owed)));
    return pending.map(
      ({ name, reason, ended }) => ended ?? { do: "call", subject: showName(name), verdict: "pending", detail: reason },
    );
  }

  takeNotes(): string[] {
    return this.owed.flatMap((owed) => {
      if (!owed.ended || owed.isTold) return [];
      owed.isTold = true;
      return [`an earlier ${describeOutcome(owed.ended)}`, ...resultLines(owed.ended, NOTE_ROOM)].join("; ");
    });
  }
}
