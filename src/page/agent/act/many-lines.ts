/** The browser lays a field out again after each line that is typed, so many lines cost the square of their number. */

import { HandeyeError } from "../../../core/errors.ts";

const MANY_LINES = 100;
const MOST_LINES = { typed: 1000, inBulk: 50_000 };

/** Whether the text is to be put in place, and not typed. Refuses one that is too long for its way. */
export function goesInBulk(field: Element, text: string): boolean {
  const lines = text.split("\n").length;
  // Only typing is held to a field's maximum length.
  const mayBeSet =
    field instanceof HTMLTextAreaElement &&
    (field.maxLength < 0 || field.value.length + text.length <= field.maxLength);
  const most = mayBeSet ? MOST_LINES.inBulk : MOST_LINES.typed;
  if (lines <= most) return mayBeSet && lines > MANY_LINES;
  throw new HandeyeError(
    `this field takes ${most} lines in a step, and the text has ${lines}; type its first part, then each further one without "on"`,
  );
}

/** The last character goes in as a real edit, from which the page hears of the whole. */
export function insertInBulk(field: HTMLTextAreaElement, text: string): void {
  const bulk = text.replace(/(\r\n|.)$/su, "");
  field.setRangeText(bulk, field.selectionStart, field.selectionEnd, "end");
  document.execCommand("insertText", false, text.slice(bulk.length).replace(/\r\n?/, "\n"));
}
