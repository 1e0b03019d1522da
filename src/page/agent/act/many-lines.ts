/** The browser lays a field out again after each line that is typed, so many lines cost the square of their number. */

import { HandeyeError } from "../../../core/errors.ts";

const MANY_LINES = 100;
const MOST_TYPED_LINES = 1000;

/** Whether the text is to be put in place, and not typed. Refuses one that allows neither. */
export function goesInBulk(field: Element, text: string): boolean {
  const lines = text.split("\n").length;
  if (lines <= MANY_LINES) return false;
  // Only real input is held to a field's maximum length.
  if (
    field instanceof HTMLTextAreaElement &&
    (field.maxLength < 0 || field.value.length + text.length <= field.maxLength)
  )
    return true;
  if (lines <= MOST_TYPED_LINES) return false;
  throw new HandeyeError(
    `this field takes ${MOST_TYPED_LINES} lines in a step, and the text has ${lines}; type its first part, then each further one without "on"`,
  );
}

/** Gives how much it has placed. The last character is left to real input, from which the page hears of the whole. */
export function placeAllButLast(field: HTMLTextAreaElement, text: string): number {
  const bulk = text.replace(/(\r\n|.)$/su, "");
  field.setRangeText(bulk, field.selectionStart, field.selectionEnd, "end");
  return bulk.length;
}
