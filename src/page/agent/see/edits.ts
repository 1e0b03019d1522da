/** What the user has edited is still the same record, so it goes by the text that it had before. */

import { isInput } from "../../bridge.ts";
import { focusedElement } from "../dom.ts";
import { isTextField, type TextField } from "./text-fields.ts";

const edits = new WeakMap<Element, { original: string; entered: string }>();

const essence = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** A page may dress up what was entered, or cut it short. */
function stemsFrom(entered: string, now: string): boolean {
  return essence(now) === "" ? essence(entered) === "" : essence(entered).startsWith(essence(now));
}

export function unedited(element: Element, text: string): string {
  const edit = edits.get(element);
  return edit && stemsFrom(edit.entered, text) ? edit.original : text;
}

export function noteEdit(element: Element, original: string, entered: string): void {
  edits.set(element, { original, entered });
}

let editing: { field: TextField; original: string } | undefined;

function onEdit(event: Event): void {
  const field = focusedElement();
  if (!isInput(event) || !isTextField(field)) return;
  if (event.type === "beforeinput") editing = { field, original: unedited(field, field.value) };
  else noteEdit(field, editing?.field === field ? editing.original : "", field.value);
}

/** Safe to repeat. */
export function followEdits(): void {
  for (const type of ["beforeinput", "input"]) addEventListener(type, onEdit, { capture: true, passive: true });
}
