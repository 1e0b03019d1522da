/** Knows which fields hold a password or a secret, whatever they look like now. */

import { PASSWORD_BINDING } from "../../bindings.ts";
import { focusedElement, isRendered } from "../dom.ts";
import { isTextField, type TextField } from "./text-fields.ts";

const RECENT_FIELDS = 4;

/** A field stays a password's after a "show password" button has changed its type. */
const passwordFields = new WeakSet<Element>();
const secretFields = new WeakSet<Element>();
/** Other such buttons put a plain field with the same value in the place of one of these. */
let recentFields: TextField[] = [];

export function rememberPassword(element: Element): void {
  if (passwordFields.has(element) || !isTextField(element)) return;
  passwordFields.add(element);
  recentFields = [...recentFields, element].slice(-RECENT_FIELDS);
}

export function setHoldsSecret(field: Element, holds: boolean): void {
  if (holds) secretFields.add(field);
  else secretFields.delete(field);
}

/** Whether the browser draws dots in place of the text. */
export function isMasked(element: Element): boolean {
  if ((element as TextField).type === "password") return true;
  return !["", "none"].includes(getComputedStyle(element).getPropertyValue("-webkit-text-security"));
}

export function isPassword(element: Element): boolean {
  if (passwordFields.has(element) || secretFields.has(element)) return true;
  if (!isTextField(element)) return false;
  const standsIn = (field: TextField): boolean =>
    field.value !== "" && field.value === element.value && !isRendered(field);
  const concealed =
    isMasked(element) || /\b(current|new)-password\b/.test(element.autocomplete) || recentFields.some(standsIn);
  if (concealed) rememberPassword(element);
  return concealed;
}

const reported = new WeakMap<Element, string>();

/** Tells the hub what to mask in the tab's logs. */
export function reportPassword(field: Element | undefined): void {
  if (!isTextField(field) || secretFields.has(field) || !isPassword(field) || reported.get(field) === field.value)
    return;
  reported.set(field, field.value);
  (globalThis as unknown as Record<string, (value: string) => void>)[PASSWORD_BINDING]?.(field.value);
}

function onEntry({ target }: Event): void {
  for (const field of target instanceof HTMLFormElement ? target.elements : [focusedElement()]) reportPassword(field);
}

/** Safe to repeat. */
export function followPasswords(): void {
  for (const type of ["input", "submit"]) addEventListener(type, onEntry, { capture: true, passive: true });
}
