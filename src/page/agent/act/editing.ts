/** Gets fields ready for real input, and reads them back afterwards. */

import { HandeyeError } from "../../../core/errors.ts";
import { labelOf } from "../../../core/lines.ts";
import { isReformatted } from "../../../core/reformatting.ts";
import { endsInDenial, fold } from "../../../core/search.ts";
import type { Reading } from "../../../core/surface.ts";
import { quote } from "../../../core/text.ts";
import { ask } from "../../bridge.ts";
import { focusedElement, holds } from "../dom.ts";
import { isCodeEditor, keyCatcherOf } from "../see/code-editors.ts";
import { draftOf } from "../see/draft.ts";
import { optionLabel } from "../see/fields.ts";
import { isMasked, isPassword } from "../see/passwords.ts";
import { boxesFrom, isTextField, textIn } from "../see/text-fields.ts";

/** These take a value whole, from a picker. Each is given with an example of its form. */
const PICKER_FORMS = new Map([
  ["date", "2026-04-28"],
  ["time", "14:30"],
  ["datetime-local", "2026-04-28T14:30"],
  ["month", "2026-04"],
  ["week", "2026-W18"],
  ["color", "#3366ff"],
  ["range", "50"],
]);
const OPTIONS_LISTED = 20;

/** A value that is in place although the page has not been told. */
export interface Staged {
  /** Two keys that step off the value and back, so that the browser itself announces it. */
  nudge?: [string, string];
  /** Announces it by script, where the keys did not. */
  ensureAnnounced(): boolean;
  read(): Reading;
}

export function isPicker(element: Element): element is HTMLInputElement {
  return element instanceof HTMLInputElement && PICKER_FORMS.has(element.type);
}

export function focus(element: HTMLElement): void {
  ask("claimTask");
  (keyCatcherOf(element) ?? element).focus({ preventScroll: true });
}

export function requireFocusOn(element: Element): void {
  const focused = focusedElement();
  if (holds(element, focused)) return;
  const holder = focused && focused !== document.body ? `; the focus is on ${labelOf(draftOf(focused))}` : "";
  throw new HandeyeError(`it does not take the focus${holder}. Click it, then leave out "on"`);
}

export function readText(field: HTMLElement, typed: string, partial: boolean): Reading {
  // An editor draws a paragraph break as one line end or two, and a field stores CRLF as LF.
  const even = (text: string): string =>
    isTextField(field) || isCodeEditor(field)
      ? text.replace(/\r\n?/g, "\n")
      : text.replace(/[\r\n]+/g, "\n").replace(/\n$/, "");
  const boxes = typed.length > 1 ? boxesFrom(field) : [];
  const [wanted, actual] = [even(typed), even(boxes.length > 1 ? boxes.map(textIn).join("") : textIn(field))];
  if (!isPassword(field)) return { wanted: [wanted], actual: [actual], partial, mayBeExcerpt: isCodeEditor(field) };
  const concealed = {
    same: partial ? actual.includes(wanted) : actual === wanted,
    // A card number may be set in groups, but a password that differs at all is another.
    isReformatted: !isMasked(field) && !/\p{L}/u.test(wanted) && isReformatted(wanted, actual),
    length: actual.length,
    typedLength: wanted.length,
  };
  return { wanted: [], actual: [], concealed };
}

function stage(field: HTMLElement, put: () => void, isInPlace: () => boolean, read: () => Reading): Staged {
  const wasInPlace = isInPlace();
  let isAnnounced = false;
  focus(field);
  put();
  const listener = (): void => {
    isAnnounced = isInPlace();
  };
  field.addEventListener("input", listener, { capture: true });
  const ensureAnnounced = (): boolean => {
    field.removeEventListener("input", listener, { capture: true });
    if (isAnnounced || wasInPlace) return false;
    ask("claimTask");
    put();
    field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
    field.dispatchEvent(new Event("change", { bubbles: true }));
    return true;
  };
  return { ensureAnnounced, read };
}

export function stagePicker(input: HTMLInputElement, text: string): Staged {
  const probe = input.cloneNode() as HTMLInputElement;
  probe.value = text.trim();
  const { type, value } = probe;
  const isNumber = text.trim() !== "" && Number.isFinite(Number(text));
  const isValid =
    type === "range" ? isNumber : type === "color" ? /^#[0-9a-f]{6}$/i.test(text.trim()) : value !== "" || text === "";
  if (!isValid) throw new HandeyeError(`this ${type} field takes the form ${PICKER_FORMS.get(type)}`);

  const needsChange = input.value !== value;
  const wanted = type === "range" ? String(Number(text)) : value;
  const put = (): void => {
    input.value = value;
  };
  const staged = stage(
    input,
    put,
    () => input.value === value,
    () => ({ wanted: [wanted], actual: [input.value] }),
  );
  if (!needsChange || type === "color" || value === "") return staged;
  const isAtTop = type === "range" && Number(value) >= Number(input.max || 100);
  return { ...staged, nudge: isAtTop ? ["ArrowDown", "ArrowUp"] : ["ArrowUp", "ArrowDown"] };
}

function findOption(select: HTMLSelectElement, text: string): HTMLOptionElement {
  const options = [...select.options];
  const tests: ((option: HTMLOptionElement) => boolean)[] = [
    (option) => optionLabel(option) === text,
    (option) => fold(option.label) === fold(text),
    (option) => option.value === text,
    (option) => {
      const [before, ...rest] = ` ${fold(option.label)} `.split(` ${fold(text)} `);
      return rest.length > 0 && !endsInDenial(`${before} `);
    },
  ];
  const list = (some: HTMLOptionElement[]): string =>
    some
      .slice(0, OPTIONS_LISTED)
      .map((option) => quote(optionLabel(option), 60))
      .join(", ") + (some.length > OPTIONS_LISTED ? " and more, which snapshot lists with within" : "");
  const matches = tests.map((test) => options.filter(test)).find((found) => found.length > 0);
  const [match] = matches ?? [];
  if (!matches || !match)
    throw new HandeyeError(`it has no option ${quote(text, 60)}; it offers ${list(options) || "none"}`);
  if (new Set(matches.map((option) => option.value)).size > 1) {
    const values = matches
      .slice(0, OPTIONS_LISTED)
      .map((option) => quote(option.value, 40))
      .join(", ");
    throw new HandeyeError(
      `${quote(text, 60)} fits ${list(matches)}; give the whole label, or one of the values ${values}`,
    );
  }
  if (match.matches(":disabled"))
    throw new HandeyeError(`the option ${quote(optionLabel(match), 60)} is disabled; choose another`);
  return match;
}

export function stageOptions(select: HTMLSelectElement, texts: string[]): Staged {
  if (!select.multiple && texts.length !== 1) throw new HandeyeError("it takes exactly one option");
  const chosen = new Set(texts.map((text) => findOption(select, text)));
  const options = [...select.options];
  const isInPlace = (): boolean => options.every((option) => option.selected === chosen.has(option));
  const needsChange = !isInPlace();
  const put = (): void => {
    for (const option of options) if (select.multiple || chosen.has(option)) option.selected = chosen.has(option);
  };
  const wanted = options.filter((option) => chosen.has(option)).map(optionLabel);
  // An open list would take the keys for itself.
  if (draftOf(select).states?.includes("expanded")) select.blur();
  const staged = stage(select, put, isInPlace, () => ({
    wanted,
    actual: [...select.selectedOptions].map(optionLabel),
  }));

  const usable = options.filter((option) => !option.matches(":disabled") && !option.hidden);
  // On a Mac the arrow keys open the list instead.
  if (!needsChange || select.multiple || usable.length < 2 || navigator.platform.startsWith("Mac")) return staged;
  return {
    ...staged,
    nudge: chosen.has(usable[0] as HTMLOptionElement) ? ["ArrowDown", "ArrowUp"] : ["ArrowUp", "ArrowDown"],
  };
}
