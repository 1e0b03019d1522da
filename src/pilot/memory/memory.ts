/** One run's use of the memory: which of its steps can be taken from an earlier run, and the record that it leaves. */

import { hash } from "node:crypto";
import { codeOf, messageOf } from "../../core/errors.ts";
import { joins } from "../../core/search.ts";
import { withoutTimeOfNow } from "../clocks.ts";
import { ACTIONS, type Move, optionOf } from "../moves.ts";
import { today } from "../question.ts";
import { controlLike, describeControl, type Scene } from "../scene.ts";
import { hasGoneStale, namesTimeOfDay, restsOnToday } from "./shelf-life.ts";
import { forgetRun, readRun, runFile, type StoredStep, writeRun } from "./store.ts";

const SHORTEST_HIDDEN = 4;

export interface Recalled extends Move {
  day: string;
}

/**
 * All that a model could have gone by, ages and countdowns too. Of the URL only the origin counts, since the rest may
 * hold a visit's id. A clock counts only where the goal names a time of day.
 */
function fingerprintOf({ screen, title, lines, controls }: Scene, goal: string): string {
  const origin = screen.url && URL.parse(screen.url)?.origin;
  const text = [title, ...lines];
  const content = [origin, namesTimeOfDay(goal) ? text : withoutTimeOfNow(text), controls.map(describeControl)];
  return hash("sha256", JSON.stringify(content)).slice(0, 32);
}

function spanIn(goal: string, text: string): [number, number] | undefined {
  for (let at = goal.indexOf(text); at >= 0 && text; at = goal.indexOf(text, at + 1)) {
    const end = at + text.length;
    if (!joins(goal[at - 1], goal[at]) && !joins(goal[end - 1], goal[end])) return [at, end];
  }
  return undefined;
}

/** Gives nothing if the model has made one up, which is then neither stored nor replayed. */
function storedArguments(json: string, goal: string, { lines }: Scene, meaning = ""): StoredStep["args"] {
  const shown = [meaning, ...lines].join("\n");
  const stored: NonNullable<StoredStep["args"]> = {};
  for (const [name, value] of Object.entries(JSON.parse(json))) {
    if (typeof value === "object") return undefined;
    const typed = typeof value === "boolean" ? undefined : spanIn(goal, String(value));
    if (typed) stored[name] = { typed, isNumber: typeof value === "number" };
    else if (typeof value === "boolean" || spanIn(shown, String(value))) stored[name] = { value };
    else return undefined;
  }
  return stored;
}

function argumentsOf({ args }: StoredStep, goal: string): string | undefined {
  const values = Object.entries(args ?? {}).map(([name, stored]) => {
    if (!("typed" in stored)) return [name, stored.value];
    return [name, (stored.isNumber ? Number : String)(goal.slice(...stored.typed))];
  });
  return args && JSON.stringify(Object.fromEntries(values));
}

const isSameStep = (a: StoredStep, b: StoredStep): boolean =>
  a.operation === b.operation && a.role === b.role && a.name === b.name && a.context === b.context;

/** A page repeats what was typed, as on a review of a payment. The record has its place in the goal instead. */
function rewritten(steps: StoredStep[], goal: string, way: "hide" | "restore"): StoredStep[] {
  const spans = steps.flatMap(({ typed }) => (typed && typed[1] - typed[0] >= SHORTEST_HIDDEN ? [typed] : []));
  const rewrite = (text: string | undefined): string | undefined =>
    spans.reduce((now, span) => {
      const [typed, mark] = [goal.slice(...span), `⟦${span.join("-")}⟧`];
      return way === "hide" ? now?.replaceAll(typed, () => mark) : now?.replaceAll(mark, () => typed);
    }, text);
  return steps.map((step) => ({
    ...step,
    name: rewrite(step.name),
    context: rewrite(step.context),
    option: rewrite(step.option),
  }));
}

export class Memory {
  private readonly made: StoredStep[] = [];
  /** The first of the earlier steps that this run has not come past. */
  private cursor = 0;
  /**
   * The run has met something that the record lacks. A later step may rest on that even where its own screen is
   * unchanged, as "Revoke" rests on a page of usage, so nothing more is replayed.
   */
  private hasStrayed = false;
  private readonly fingerprints = new WeakMap<Scene, string>();

  private constructor(
    private readonly file: string,
    private readonly goal: string,
    private readonly earlier: StoredStep[],
    private readonly isNewer: boolean,
  ) {}

  /** `start` is an address or an application. */
  static async open(home: string, goal: string, start: string, isFresh: boolean): Promise<Memory> {
    const file = runFile(home, goal, start);
    const run = await readRun(file);
    const steps = isFresh || run === "newer" ? undefined : run?.steps;
    return new Memory(file, goal, rewritten(steps ?? [], goal, "restore"), run === "newer");
  }

  /** The move that was made on this very screen, if it may be made again. */
  recall(scene: Scene): Recalled | undefined {
    if (this.hasStrayed || this.cursor === this.earlier.length) return undefined;
    const screen = this.fingerprintOf(scene);
    const at = this.earlier.findIndex((step, i) => i >= this.cursor && step.screen === screen);
    const step = this.earlier[at];
    if (!step) return undefined;
    this.cursor = at + 1;
    this.hasStrayed = step.day !== today() && restsOnToday(this.goal, scene.lines);
    return this.hasStrayed || hasGoneStale(step, this.goal, today()) ? undefined : this.moveOf(step, scene);
  }

  /** For a step that worked. */
  add(scene: Scene, move: Move | Recalled): void {
    const { operation, control, text } = move;
    const step: StoredStep = {
      ...{ operation, role: control?.role, name: control?.name, context: control?.context },
      nth: control?.nth || undefined,
      option: optionOf(move),
      typed: text === undefined || operation === "CALL" ? undefined : spanIn(this.goal, text),
      args: text && operation === "CALL" ? storedArguments(text, this.goal, scene, control?.meaning) : undefined,
      screen: this.fingerprintOf(scene),
      day: "day" in move ? move.day : today(),
    };
    this.made.push(step);
    const passed = this.earlier[this.cursor - 1];
    if (passed?.screen !== step.screen || !isSameStep(passed, step)) this.hasStrayed = true;
  }

  /** Gives a note if the run could not be kept. `shownStart` is for the user's listing. */
  async save(shownStart: string): Promise<string | undefined> {
    if (this.isNewer) return "this run was not remembered, since a newer Handeye has its own record of it";
    if (this.made.length === 0) return undefined;
    return writeRun(this.file, shownStart, rewritten(this.made, this.goal, "hide")).then(
      () => undefined,
      (error) => `this run could not be remembered (${codeOf(error) ?? messageOf(error)}); check Handeye's home folder`,
    );
  }

  /** For a record that has led nowhere. */
  async forget(): Promise<void> {
    if (this.cursor > 0) await forgetRun(this.file).catch(() => {});
  }

  private moveOf(step: StoredStep, scene: Scene): Recalled | undefined {
    const operation = ACTIONS.find((action) => action === step.operation);
    const control = controlLike(scene, step);
    const option = step.option === undefined ? undefined : (control?.options?.indexOf(step.option) ?? -1);
    const text = step.typed ? this.goal.slice(...step.typed) : argumentsOf(step, this.goal);
    const needsText = operation === "TYPE_TEXT" || operation === "CALL";
    const isWhole = (control || step.role === undefined) && option !== -1 && (!needsText || text);
    return operation && isWhole ? { operation, control, option, text, day: step.day } : undefined;
  }

  private fingerprintOf(scene: Scene): string {
    const fingerprint = this.fingerprints.get(scene) ?? fingerprintOf(scene, this.goal);
    this.fingerprints.set(scene, fingerprint);
    return fingerprint;
  }
}
