/** The screens that a run has acted on, to tell progress from going round in circles. */

import { hash } from "node:crypto";
import { type Judgement, succeeded } from "../core/step.ts";
import { withoutClocks } from "./clocks.ts";
import { keyOf, type Move } from "./moves.ts";
import { describeControl, type Scene } from "./scene.ts";

/** A screen, for comparing. */
interface View {
  /** The same for screens that have the same controls, whatever their figures. */
  shape: string;
  lines: string[];
}

interface Visit extends Judgement {
  view: View;
  move: string;
}

const withoutFigures = (text: string): string => text.replace(/\d+/g, "0");

export class Trail {
  private readonly visits: Visit[] = [];
  private readonly views = new WeakMap<Scene, View>();
  /** For each shape, the places of the lines that were seen to change by themselves. */
  private readonly restless = new Map<string, Set<number>>();

  add(scene: Scene, move: Move, judgement: Judgement): void {
    this.visits.push({ ...judgement, view: this.viewOf(scene), move: keyOf(move) });
  }

  isSame(a: Scene, b: Scene): boolean {
    return this.match(this.viewOf(a), this.viewOf(b));
  }

  /** Whether more than figures differ, as they do in a clock or a progress bar. */
  differsInWords(a: Scene, b: Scene): boolean {
    const figureless = ({ shape, lines }: View): View => ({ shape, lines: lines.map(withoutFigures) });
    return !this.match(figureless(this.viewOf(a)), figureless(this.viewOf(b)));
  }

  /** Whether this move was made on a screen that only its text sets apart from this one. */
  mayRepeat(scene: Scene, move: Move): boolean {
    const view = this.viewOf(scene);
    const alike = this.visits.filter((visit) => visit.move === keyOf(move) && visit.view.shape === view.shape);
    return alike.length > 0 && !alike.some((visit) => this.match(visit.view, view));
  }

  /** Takes two looks with no step between them, so that what differs is known to be no work of ours. */
  learnRestless(earlier: Scene, later: Scene): void {
    const [a, b] = [this.viewOf(earlier), this.viewOf(later)];
    if (a.shape !== b.shape || a.lines.length !== b.lines.length) return;
    const changed = a.lines.flatMap((line, at) => (line === b.lines[at] ? [] : at));
    this.restless.set(a.shape, new Set([...(this.restless.get(a.shape) ?? []), ...changed]));
  }

  /**
   * The moves that would only repeat themselves here, with what came of each: those since which nothing new
   * has worked. So a menu may be opened again for another of its entries, but not just to be closed again.
   */
  spentOn(scene: Scene): Map<string, string> {
    const view = this.viewOf(scene);
    const lastNew = this.visits.findLastIndex(
      (visit, at) =>
        succeeded(visit.verdict) &&
        !this.visits.slice(0, at).some(({ move, view: other }) => move === visit.move && this.match(other, visit.view)),
    );
    const here = this.visits.slice(Math.max(0, lastNew)).filter((visit) => this.match(visit.view, view));
    return new Map(here.map(({ move, verdict }) => [move, succeeded(verdict) ? "led back to this screen" : verdict]));
  }

  private match(a: View, b: View): boolean {
    if (a.shape !== b.shape || a.lines.length !== b.lines.length) return false;
    const restless = this.restless.get(a.shape);
    return a.lines.every((line, at) => line === b.lines[at] || restless?.has(at));
  }

  private viewOf(scene: Scene): View {
    const known = this.views.get(scene);
    if (known) return known;
    const controls = scene.controls.map((control) => `${describeControl(control)} ${control.isOnScreen}`);
    const { url, title, lines, screen } = scene;
    const view = {
      shape: hash("sha256", withoutFigures(controls.join("\n"))),
      lines: [`${url} ${JSON.stringify(screen.more)}`, ...withoutClocks([title, ...lines]), ...controls],
    };
    this.views.set(scene, view);
    return view;
  }
}
