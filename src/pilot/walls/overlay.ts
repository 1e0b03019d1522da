/** A last try for a run that has come to a halt: to close what lies over the page. */

import { quote } from "../../core/text.ts";
import type { Call } from "../../engine/client.ts";
import type { Target } from "../../engine/target.ts";
import { textOf } from "../context.ts";
import { type Box, buttonIn, readBoxes, works } from "./layers.ts";

const CLOSE =
  /^([x×✕✖]|(close|dismiss|schließen|fermer|cerrar|chiudi|sluiten)( (this |the )?(dialog|modal|pop-?up|banner|window|message|ad))?|no,? thanks?( you)?|not now|maybe later|skip)$/;

/** Gives a note if an overlay was closed. One that holds a key of `workedOn` is the run's own work, and stays. */
export async function clearOverlay(target: Target, call: Call, workedOn: Set<string>): Promise<string | undefined> {
  const isClutter = ({ isInTheWay, nodes }: Box): boolean =>
    isInTheWay &&
    !nodes.some(({ key = "", editable, value, concealed }) => workedOn.has(key) || (editable && (value || concealed)));
  const overlay = (await readBoxes(target, call, "screen")).find(isClutter);
  if (!overlay) return undefined;
  const isGone = async (): Promise<boolean> =>
    !(await readBoxes(target, call, "screen")).some(({ id }) => id === overlay.id);
  const name = quote(overlay.nodes.map(textOf).find(Boolean) ?? "", 60);

  const close = buttonIn(overlay, CLOSE);
  if (close && (await works(target, call, { do: "click" }, close)) && (await isGone()))
    return `the overlay ${name} was closed with ${quote(textOf(close), 40)}`;
  await works(target, call, { do: "press", text: "Escape" });
  return (await isGone()) ? `the overlay ${name} was closed with Escape` : undefined;
}
