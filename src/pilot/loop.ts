/** Observe, decide, act, verify: one turn at a time. */

import { succeeded, type Verdict } from "../core/step.ts";
import { plural } from "../core/text.ts";
import type { Call } from "../engine/client.ts";
import type { Target } from "../engine/target.ts";
import type { Asker } from "./asking.ts";
import type { Decision } from "./deciders/decider.ts";
import type { Journal } from "./journal.ts";
import type { Lookout } from "./lookout.ts";
import type { Memory } from "./memory/memory.ts";
import { asStep, keyOf, type Move, type Operation } from "./moves.ts";
import { describeAction, type Ending } from "./outcome.ts";
import { looksBusy, type Performed, perform, waitForChange } from "./performing.ts";
import { controlLike, type Scene } from "./scene.ts";
import { Trail } from "./trail.ts";
import { refusalToType } from "./typing.ts";
import { checkDone } from "./verifying.ts";

const MOST_FRUITLESS_STEPS = 3;

/** A target that the run works on. */
export interface Place {
  target: Target;
  /** Its address when the run came to it. */
  firstUrl?: string;
  isPopup: boolean;
}

export interface LoopParts {
  goal: string;
  /** Those that the user named in it. */
  secretNames: string[];
  maxSteps: number;
  /** When the run's time is up. */
  deadline: number;
  call: Call;
  asker: Asker;
  lookout: Lookout;
  memory: Memory;
  journal: Journal;
}

interface LastStep extends Performed {
  scene: Scene;
  move: Move;
}

const judged = (verdict: Verdict, detail: string): Performed => ({ judgement: { verdict, detail }, notes: [] });

export class Loop {
  /** The keys of the elements that it has acted on. */
  readonly workedOn = new Set<string>();
  isAsking = false;
  private readonly trail = new Trail();
  private fruitless = 0;
  private last?: LastStep;
  private isLastJudged = true;
  private wasDoneBefore = false;

  constructor(private readonly parts: LoopParts) {}

  /** For when something other than a step has opened the way. */
  resetFruitless(): void {
    this.fruitless = 0;
  }

  /** Gives nothing while there is more to do. */
  async turn(place: Place): Promise<Ending | undefined> {
    const { maxSteps, call, lookout, memory, journal } = this.parts;
    const scene = await lookout.look(place.target, call);
    this.judgeProgress(scene);
    if (scene.challenge?.isWall)
      return { status: "blocked", reason: "challenge", detail: "A bot challenge stands here." };

    const isSpent = journal.steps.length >= maxSteps;
    const recalled = isSpent ? undefined : memory.recall(scene);
    if (recalled) return this.step(place, scene, recalled, true);
    if (this.fruitless >= MOST_FRUITLESS_STEPS)
      return { status: "stuck", detail: `The last ${MOST_FRUITLESS_STEPS} steps brought no progress.` };

    const decision = await this.decide(place, scene);
    if (decision.operation === "DONE") return this.finish(place, scene, decision);
    this.wasDoneBefore = false;
    if (decision.operation === "BLOCKED") return { status: "blocked", detail: "The model sees no way to the goal." };
    if (isSpent) return this.outOfSteps();
    if (this.trail.mayRepeat(scene, decision)) this.trail.learnRestless(scene, await lookout.read(place.target, call));
    const outcome = this.trail.spentOn(scene).get(keyOf(decision));
    if (outcome === undefined) return this.step(place, scene, decision, false);
    const action = describeAction({ ...asStep(decision), text: undefined });
    return { status: "stuck", detail: `The model chose again what it had tried here: ${action} (${outcome}).` };
  }

  private outOfSteps(): Ending {
    return { status: "budget", detail: `The goal was not met in ${plural(this.parts.maxSteps, "step")}.` };
  }

  private judgeProgress(scene: Scene): void {
    if (!this.last || this.isLastJudged) return;
    // An app's word for a call counts, since its state need not show the work.
    const isAcknowledged = this.last.move.operation === "CALL" && succeeded(this.last.judgement.verdict);
    const hasChanged =
      isAcknowledged || this.last.effects?.includes("pixels") || !this.trail.isSame(this.last.scene, scene);
    this.parts.journal.setPageChanged(hasChanged);
    this.fruitless = hasChanged && succeeded(this.last.judgement.verdict) ? 0 : this.fruitless + 1;
    this.isLastJudged = true;
  }

  /** The moves that are on no element of the model's choice. */
  private otherMoves({ firstUrl, isPopup }: Place, scene: Scene): Move[] {
    const { kind, more, url, isOverlay } = scene.screen;
    const typed = this.last?.move.operation === "TYPE_TEXT" && succeeded(this.last.judgement.verdict) && this.last.move;
    const field = typed && scene.controls.find(({ node }) => node.editable && node.key === typed.control?.node.key);
    // A window does not say where it can scroll.
    const mayScroll = kind === "window" && !isOverlay;
    const possible: [Operation, unknown][] = [
      ["PRESS_ENTER", field || (typed && scene.screen.channel === "ocr")],
      ["SCROLL_DOWN", more?.below || mayScroll],
      ["SCROLL_UP", more?.above || mayScroll],
      ["GO_BACK", !isOverlay && (isPopup || url !== firstUrl)],
      ["WAIT", !isOverlay],
      ["DONE", true],
      ["BLOCKED", true],
    ];
    return possible.flatMap(([operation, isPossible]) =>
      isPossible ? { operation, control: (operation === "PRESS_ENTER" && field) || undefined } : [],
    );
  }

  private async decide(place: Place, scene: Scene): Promise<Decision> {
    const { goal, deadline, call, asker, journal } = this.parts;
    const spent = this.trail.spentOn(scene);
    const outcomeOf = (move: Move): string | undefined => (spent.size > 0 ? spent.get(keyOf(move)) : undefined);
    const situation = { goal, scene, others: this.otherMoves(place, scene), recent: journal.recent, outcomeOf };
    this.isAsking = true;
    const decision = await asker.ask(situation, call.progress.allow(deadline - Date.now()));
    this.isAsking = false;
    return decision;
  }

  private async finish({ target }: Place, scene: Scene, decision: Decision): Promise<Ending | undefined> {
    const { maxSteps, call, lookout, journal } = this.parts;
    const now = await lookout.read(target, call);
    // A screen that has moved on is put to the model once more. One that never rests gets no third call.
    if (!this.trail.isSame(scene, now) && !this.wasDoneBefore) {
      this.wasDoneBefore = true;
      return undefined;
    }
    const { doubt, line } = checkDone(decision, now);
    if (!doubt) return { status: "done", evidence: line };
    if (journal.steps.length >= maxSteps) return this.outOfSteps();
    if (this.trail.spentOn(scene).has(keyOf(decision)))
      return { status: "stuck", detail: `The model holds the goal met, but ${doubt}.` };
    return this.record(scene, decision, judged("no_match", doubt), false);
  }

  private async step(place: Place, scene: Scene, move: Move, isRemembered: boolean): Promise<undefined> {
    const { goal, secretNames, call, lookout } = this.parts;
    const refusal = move.operation === "TYPE_TEXT" && refusalToType(move, goal, secretNames, place.target);
    if (refusal)
      return this.record(scene, { ...move, text: undefined }, judged("failed", `not typed: ${refusal}`), false);
    if (move.operation === "CALL" && move.text === undefined)
      return this.record(scene, move, judged("failed", "not called: the goal does not give its arguments"), false);
    const performed = await this.make(place, scene, move);
    const { verdict } = performed.judgement;
    const { ended } = place.target.surface;
    if (ended === "was closed" && succeeded(verdict)) lookout.closed = place.target;
    if (!performed.isUnsent || !move.control || move.control.action || ended || call.progress.signal.aborted)
      return this.record(scene, move, performed, isRemembered);

    // While the model thought, the page may have been drawn anew or put up a wall. The decision still holds then.
    const walls = lookout.wallsTried;
    const now = await lookout.look(place.target, call);
    const control = this.trail.differsInWords(scene, now) ? undefined : controlLike(now, move.control);
    const isCured = control && (control.node.key !== move.control.node.key || lookout.wallsTried > walls);
    return this.record(
      scene,
      move,
      isCured ? await this.make(place, now, { ...move, control }) : performed,
      isRemembered,
    );
  }

  private async make({ target, firstUrl, isPopup }: Place, scene: Scene, move: Move): Promise<Performed> {
    const { call, lookout } = this.parts;
    if (move.operation === "WAIT") {
      const isBusy = looksBusy(scene) || this.last?.isPending === true;
      const hasChanged = async (): Promise<boolean> =>
        this.trail.differsInWords(scene, await lookout.read(target, call));
      return waitForChange(target, call, isBusy, hasChanged);
    }
    if (move.operation === "GO_BACK" && isPopup && scene.screen.url === firstUrl) {
      await call.client.close(target, call.progress.allow(call.progress.patienceMs));
      return judged("changed", `[${target.id}] was closed`);
    }
    return perform(move, scene, target, call);
  }

  private record(scene: Scene, move: Move, performed: Performed, isRemembered: boolean): undefined {
    const { memory, journal, lookout } = this.parts;
    const { judgement, result } = performed;
    journal.add(move, performed, isRemembered);
    if (move.control?.action) lookout.results.delete(move.control.name);
    if (move.control && result !== undefined) lookout.results.set(move.control.name, result);
    // A canvas or an alert has shown what the scene does not, so the same step may rightly come again.
    const isEchoed =
      performed.effects?.some((kind) => kind === "pixels" || kind === "dialog") && !scene.screen.isOverlay;
    if (!isEchoed) this.trail.add(scene, move, judgement);
    if (succeeded(judgement.verdict)) memory.add(scene, move);
    if (move.control?.node.key && judgement.verdict !== "failed") this.workedOn.add(move.control.node.key);
    this.last = { ...performed, scene, move };
    this.isLastJudged = false;
    return undefined;
  }
}
