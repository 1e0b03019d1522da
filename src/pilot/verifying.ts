/** A model's word that the goal is met is only a claim. */

import { quote } from "../core/text.ts";
import { holdsWords } from "../engine/description.ts";
import type { Decision } from "./deciders/decider.ts";
import type { Scene } from "./scene.ts";
import { wordsIn } from "./words.ts";

const spaced = (text: string): string => ` ${wordsIn(text).join(" ")} `;

/** Gives what speaks against it, or else the screen's own line that holds the evidence. */
export function checkDone({ isMet, evidence }: Decision, { title, lines }: Scene): { doubt?: string; line?: string } {
  if (evidence === undefined) return isMet ? {} : { doubt: "the screen does not show the goal met" };
  const wanted = spaced(evidence);
  if (wanted.trim() === "" || !holdsWords(spaced([title, ...lines].join(" ")), wanted.trim()))
    return { doubt: `${quote(evidence, 80)} is not on the screen` };
  return { line: [...lines, title].find((line) => spaced(line).includes(wanted)) };
}
