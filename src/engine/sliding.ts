/** Sets a slider that takes no text, as a person would: with the arrow keys. */

import { HandeyeError } from "../core/errors.ts";
import type { UiNode } from "../core/node.ts";
import type { Judgement } from "../core/step.ts";
import { quote } from "../core/text.ts";
import type { Attempt } from "./attempt.ts";

const MOST_PRESSES = 150;

const numberIn = (node: UiNode | undefined): number =>
  Number(/-?\d+(\.\d+)?/.exec(node?.value?.replaceAll(",", "") ?? "")?.[0]);

export async function slideTo(attempt: Attempt, slider: UiNode & { key: string }, text: string): Promise<Judgement> {
  const wanted = text.trim() === "" ? Number.NaN : Number(text);
  let now: UiNode | undefined = slider;
  if (Number.isNaN(wanted) || Number.isNaN(numberIn(now)))
    throw new HandeyeError(
      "a slider can be set only where both it and the text give a number; drag it, or press arrow keys on it",
    );
  // Large steps until they overshoot or do nothing, then small ones. Which key raises it is learnt by trying.
  for (const keys of [
    ["PageDown", "PageUp"],
    ["ArrowLeft", "ArrowRight"],
  ] as const) {
    let isReversed = false;
    let gap: number = wanted - numberIn(now);
    for (let presses = 0; gap !== 0 && presses < MOST_PRESSES; presses++) {
      const key: string = keys[gap > 0 !== isReversed ? 1 : 0];
      now = (await attempt.perform({ do: "press", key: slider.key, chord: { modifiers: [], key } })).node;
      const left: number = wanted - numberIn(now);
      if (left === gap || !(left * gap > 0)) break;
      if (Math.abs(left) > Math.abs(gap)) isReversed = !isReversed;
      gap = left;
    }
  }
  return numberIn(now) === wanted
    ? { verdict: "matched" }
    : { verdict: "no_match", detail: `it stands at ${quote(now?.value ?? "", 60)}` };
}
