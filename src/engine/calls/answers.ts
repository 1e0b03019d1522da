/** What a target has answered to its client's calls, and what it still owes. */

import { HandeyeError } from "../../core/errors.ts";
import { jsonLines, showName } from "../../core/json.ts";
import type { Progress } from "../../core/progress.ts";
import type { Redactor } from "../../core/redaction.ts";
import { describeOutcome, type StepResult } from "../../core/step.ts";
import type { LateAnswer } from "../../core/surface.ts";
import { plural } from "../../core/text.ts";
import { judgeFailure } from "../judge.ts";

const RESULTS_KEPT = 10;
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

export class Answers {
  /** The latest of each action, since a call must not be repeated only to read the rest. */
  readonly results = new Map<string, unknown>();
  private owed: Owed[] = [];

  constructor(private readonly redactor: Redactor) {}

  /** There is a call that `wait` would collect. */
  get isPending(): boolean {
    return this.owed.some(({ isPending }) => isPending);
  }

  /** Gives the result as it may be shown. */
  keep(name: string, result: unknown): unknown {
    this.results.delete(name);
    if (result === undefined) return undefined;
    this.results.set(name, this.redactor.inJson(result));
    if (this.results.size > RESULTS_KEPT) this.results.delete(this.results.keys().next().value as string);
    return this.results.get(name);
  }

  follow(name: string, { answer, reason, isPending }: LateAnswer): Promise<StepResult> {
    const step = { do: "call", subject: showName(name) } as const;
    const ending = answer.then(
      ({ result }): StepResult => ({ ...step, verdict: "changed", result: this.keep(name, result) }),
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
