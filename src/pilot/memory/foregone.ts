/** A choice may rest on an earlier screen, as which item was the cheapest. These moves cannot. */

import { fold } from "../../core/search.ts";
import { holdsWords } from "../../engine/description.ts";
import { type Move, optionOf } from "../moves.ts";
import type { Scene } from "../scene.ts";

const GOES_ON =
  /^(next|continue|proceed|submit|save|search|finish|done|weiter|suivant|continuer|siguiente)( step| page)?$/;

/** Whether the goal or the screen leaves no other choice. */
export function isForegone(move: Move, { controls }: Scene, goal: string): boolean {
  const { operation, control } = move;
  if (operation === "CALL") return false;
  if (!control || (operation !== "CLICK" && operation !== "SELECT")) return true;
  const chosen = optionOf(move) ?? control.name;
  const choices = control.options ?? controls.filter(({ role }) => role === control.role).map(({ name }) => name);
  const named = choices.filter((name) => holdsWords(fold(goal), fold(name)) || GOES_ON.test(fold(name)));
  return choices.length === 1 || (named.length === 1 && named[0] === chosen);
}
