/** What one run holds, across its sub-macros. */

import { HandeyeError, unlessCancelled } from "../core/errors.ts";
import { SYNTHETIC_INPUT } from "../core/extension.ts";
import { type Progress, seconds } from "../core/progress.ts";
import type { Banner } from "../core/scripting.ts";
import { isFault, type Judgement, type Step, type StepResult } from "../core/step.ts";
import type { MouseButton } from "../core/surface.ts";
import { hasOpenedWindow, runStep, type StepOutcome, untilAnswered } from "../engine/acting.ts";
import type { Call } from "../engine/client.ts";
import type { Target } from "../engine/target.ts";
import { inTurn } from "../engine/turn.ts";
import type { Run } from "../engine/verbs.ts";
import { until } from "../engine/waiting.ts";
import { Authorship } from "./authorship.ts";
import { Files } from "./files.ts";
import { Log } from "./log.ts";
import { type Found, Matches } from "./matches.ts";
import type { Program } from "./source.ts";
import { Stage } from "./stage.ts";

/** Ends the macro as a success. A script cannot catch it. */
export class Exit extends Error {}

/** What a script's input has left down on a target. */
export interface Held {
  keys: Set<string>;
  buttons: Set<MouseButton>;
  /** What the pointer was last sent to. */
  over?: Found;
}

export interface WaitOptions {
  /** In seconds. */
  timeout?: number;
  required?: boolean;
}

export class Shared {
  readonly log: Log;
  readonly stage: Stage;
  readonly files: Files;
  readonly matches = new Matches();
  readonly authorship = new Authorship();
  /** The tabs in which a step has raised a dialog. */
  readonly asking = new Set<Target>();
  readonly variables = new Map<string, unknown>();
  readonly held = new Map<Target, Held>();
  /** When a finder last looked at pixels, and how often. */
  capture?: { id: number; at: number };
  banner?: { tab: Target; shown: Banner };
  /** The tab that the script has last turned to by name. */
  chosenTab?: Target;
  warnings = 0;

  constructor(call: Call, report: (line: string) => void) {
    this.log = new Log(report);
    this.stage = new Stage(call);
    this.files = new Files(call.settings);
  }
}

/** One macro of a run, as its calls see it. */
export class Session {
  result?: unknown;
  /** Where the call that is running stands in the script. */
  place = "";
  /** The lines that have led to that call. */
  calling = "";
  readonly stage: Stage;
  /** One that would otherwise come with every step. */
  private lastNote?: string;

  constructor(
    readonly shared: Shared,
    readonly program: Program,
    private readonly whole: Call,
    /** The text in which its author has named secrets and keys. */
    readonly authored: string,
    /** An agent has written it, or a macro that has led to it. */
    readonly isAgents: boolean,
    readonly runMacro: (name: string, args: unknown, context: unknown, timeoutMs?: number) => Promise<unknown>,
  ) {
    this.stage = shared.stage;
  }

  /** Each use has the user's timeout to itself. */
  get call(): Call {
    const { progress } = this.whole;
    return { ...this.whole, isUsersMacro: !this.isAgents, progress: progress.allow(progress.patienceMs) };
  }

  say(text: string): void {
    this.shared.log.add(`${this.place}: ${text}`);
  }

  warn(text: string): void {
    this.shared.warnings++;
    this.say(`warning: ${text}`);
  }

  isAuthors(token: string, text: string): boolean {
    return this.shared.authorship.isAuthors(token, text, this.authored, this.calling);
  }

  noteCapture(): void {
    this.shared.capture = { id: (this.shared.capture?.id ?? 0) + 1, at: Date.now() };
  }

  heldOn(target: Target): Held {
    const held = this.shared.held.get(target) ?? { keys: new Set(), buttons: new Set() };
    this.shared.held.set(target, held);
    return held;
  }

  /** In milliseconds: what the call gives, else what the script has set, else the user's timeout. */
  timeoutOf(given: number | undefined, variable = "!TIMEOUT_WAIT", otherwise = this.call.settings.timeoutMs): number {
    const set = given ?? this.shared.variables.get(variable);
    return set === undefined ? otherwise : Number(set) * 1000;
  }

  on<T>(target: Target, work: (call: Call) => Promise<T>, call = this.call): Promise<T> {
    this.stage.latest = target;
    return inTurn(target, call, work);
  }

  /** Looks until there is something. `missing` says what was not found. */
  async poll<T>(
    target: Target,
    options: WaitOptions,
    missing: () => string,
    look: (progress: Progress) => Promise<T[]>,
  ): Promise<T[]> {
    const ms = this.timeoutOf(options.timeout);
    let found: T[] = [];
    await until(target, this.call.progress.allow(ms), async () => {
      found = await this.on(target, ({ progress }) => look(progress));
      return found.length > 0;
    });
    if (found.length === 0 && options.required !== false) throw new HandeyeError(`${missing()} in ${seconds(ms)}`);
    return found;
  }

  async attempt(target: Target, step: Step, run?: Run, call?: Call): Promise<StepOutcome> {
    if ((step.do === "type" || step.do === "press") && step.text !== undefined) this.stage.requireChosen(target);
    const make = async (turn: Call): Promise<StepOutcome> => {
      // A script has not looked, so its command is meant for the app as it is now.
      if (target.surface.describe().kind === "app")
        await target.observe({ extent: "screen" }, turn.progress).catch(unlessCancelled);
      const outcome = await runStep(target, step, turn, { run });
      const { verdict, subject, detail = "" } = outcome.result;
      if (verdict === "pending") this.say(`call ${subject}: pending (${detail.split(";")[0]})`);
      return untilAnswered(outcome, target, turn);
    };
    const outcome = await this.on(target, make, call);
    if (hasOpenedWindow(outcome)) this.stage.forked = target;
    if (outcome.effects.includes("dialog")) this.shared.asking.add(target);
    // To a person at the screen that is an effect. In a run that nobody watches, it is a record lost.
    const isHeldBack = outcome.effects.includes("invalid") && outcome.result.verdict === "changed";
    const maySubmit = step.do === "click" || (step.do === "press" && /^(enter|return)$/i.test(step.text ?? ""));
    const detail = outcome.result.detail ?? "the form was not sent";
    return isHeldBack && maySubmit
      ? { ...outcome, result: { ...outcome.result, verdict: "no_match", detail } }
      : outcome;
  }

  /** Logs a step's verdict, and throws if it went wrong. With `mayBeIdle`, no effect is nothing to warn of. */
  judge(
    action: string,
    { result: { verdict, detail, result }, notes }: Pick<StepOutcome, "result" | "notes">,
    mayBeIdle = false,
  ): Judgement & Pick<StepResult, "result"> {
    const line = `${action}: ${verdict}${detail ? ` (${detail})` : ""}`;
    if (verdict === "no_change" && !mayBeIdle) this.warn(line);
    else this.say(line);
    for (const note of notes.filter((each) => each !== this.lastNote)) this.say(`note: ${note}`);
    this.lastNote = notes.find((note) => note === SYNTHETIC_INPUT) ?? this.lastNote;
    this.call.progress.throwIfCancelled();
    if (isFault(verdict)) throw new HandeyeError(line);
    return { verdict, detail, result };
  }
}
