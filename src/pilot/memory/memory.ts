/** One run's use of the memory: which of its steps can be taken from an earlier run, and the record that it leaves. */

import { hash } from "node:crypto";
import { codeOf, messageOf } from "../../core/errors.ts";
import { joins } from "../../core/search.ts";
import { withoutClocks } from "../clocks.ts";
import { ACTIONS, type Move, optionOf } from "../moves.ts";
import { today } from "../question.ts";
import { controlLike, describeControl, type Scene } from "../scene.ts";
import { wordsIn } from "../words.ts";
import { hasGoneStale } from "./shelf-life.ts";
import { forgetRun, readRun, runFile, type StoredStep, writeRun } from "./store.ts";

export interface Recalled extends Move {
  day: string;
}

/** All that a model could have gone by. Of the URL only the origin counts, since the rest may hold a visit's id. */
function fingerprintOf({ screen, title, lines, controls }: Scene): string {
  const origin = screen.url && URL.parse(screen.url)?.origin;
  const content = [origin, withoutClocks([title, ...lines]), controls.map(describeControl)];
  return hash("sha256", JSON.stringify(content)).slice(0, 32);
}

function spanIn(goal: string, text: string): [number, number] | undefined {
  for (let at = goal.indexOf(text); at >= 0 && text; at = goal.indexOf(text, at + 1)) {
    const end = at + text.length;
    if (!joins(goal[at - 1], goal[at]) && !joins(goal[end - 1], goal[end])) return [at, end];
  }
  return undefined;
}

const wordsOf = ({ name, context, option }: StoredStep): string[] => wordsIn([name, context, option].join(" "));

export class Memory {
  private readonly made: StoredStep[] = [];
  /** The first of the earlier steps that this run has not come past. */
  private cursor = 0;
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
    return new Memory(file, goal, steps ?? [], run === "newer");
  }

  /** The move that was made on this very screen, if it may be made again. */
  recall(scene: Scene): Recalled | undefined {
    if (this.cursor === this.earlier.length) return undefined;
    const screen = this.fingerprintOf(scene);
    const at = this.earlier.findIndex((step, i) => i >= this.cursor && step.screen === screen);
    const step = this.earlier[at];
    if (!step) return undefined;
    this.cursor = at + 1;
    if (hasGoneStale(step, this.goal, today()) || this.followsFromReplaced(step, at)) return undefined;
    return this.moveOf(step, scene);
  }

  /** For a step that worked. */
  add(scene: Scene, move: Move | Recalled): void {
    const { operation, control, text } = move;
    this.made.push({
      ...{ operation, role: control?.role, name: control?.name, context: control?.context },
      nth: control?.nth || undefined,
      option: optionOf(move),
      typed: text === undefined ? undefined : spanIn(this.goal, text),
      screen: this.fingerprintOf(scene),
      day: "day" in move ? move.day : today(),
    });
  }

  /** Gives a note if the run could not be kept. `shownStart` is for the user's listing. */
  async save(shownStart: string): Promise<string | undefined> {
    if (this.isNewer) return "this run was not remembered, since a newer Handeye has its own record of it";
    if (this.made.length === 0) return undefined;
    return writeRun(this.file, shownStart, this.made).then(
      () => undefined,
      (error) => `this run could not be remembered (${codeOf(error) ?? messageOf(error)}); check Handeye's home folder`,
    );
  }

  /** For a record that has led nowhere. */
  async forget(): Promise<void> {
    if (this.cursor > 0) await forgetRun(this.file).catch(() => {});
  }

  /** A later screen may be the same although the choice on it depended on an earlier one, which has changed. */
  private followsFromReplaced(step: StoredStep, at: number): boolean {
    const current = new Set([...wordsIn(this.goal), ...this.made.flatMap(wordsOf)]);
    const outdated = new Set(this.earlier.slice(0, at).flatMap(wordsOf));
    return wordsOf(step).some((word) => outdated.has(word) && !current.has(word));
  }

  private moveOf(step: StoredStep, scene: Scene): Recalled | undefined {
    const operation = ACTIONS.find((action) => action === step.operation);
    const control = controlLike(scene, step);
    const option = step.option === undefined ? undefined : (control?.options?.indexOf(step.option) ?? -1);
    const text = step.typed && this.goal.slice(...step.typed);
    const isWhole = (control || step.role === undefined) && option !== -1 && (operation !== "TYPE_TEXT" || text);
    return operation && isWhole ? { operation, control, option, text, day: step.day } : undefined;
  }

  private fingerprintOf(scene: Scene): string {
    const fingerprint = this.fingerprints.get(scene) ?? fingerprintOf(scene);
    this.fingerprints.set(scene, fingerprint);
    return fingerprint;
  }
}
