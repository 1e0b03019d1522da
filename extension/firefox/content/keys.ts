/** What the browser does for a key that the page has let pass. */

import { tabbable } from "tabbable";
import { closest, focusedElement, shadowOf } from "../../../src/page/agent/dom.ts";
import { isTextField } from "../../../src/page/agent/see/text-fields.ts";
import { ask, dispatchAsInput } from "../../../src/page/bridge.ts";
import { type Move, moveInField, moveInRegion, moveOf } from "./caret.ts";
import { commitEdit } from "./focus.ts";
import { type modifiersOf, scrollFrom } from "./input.ts";

type Stroke = ReturnType<typeof modifiersOf> & { key: string; text?: string };

const LINE_PIXELS = 40;
const SHORTCUTS: Record<string, string> = { a: "selectAll", z: "undo", Z: "redo", y: "redo" };
const BUTTONS = "button, summary, input:is([type=button], [type=submit], [type=reset], [type=image], [type=file])";

/** A real edit, which the page hears as one. */
export function edit(command: string, text?: string): void {
  ask("claimTask");
  const [host, selection] = [focusedElement() as HTMLElement | undefined, getSelection()];
  // In a tab that is not in front, the caret does not follow the focus.
  if (host?.isContentEditable && (command === "selectAll" || !host.contains(selection?.anchorNode ?? null))) {
    selection?.selectAllChildren(host);
    if (command === "selectAll") return;
    selection?.collapseToStart();
  }
  document.execCommand(command, false, text);
}

function announceChange(field: Element): void {
  for (const type of ["input", "change"]) dispatchAsInput(field, new Event(type, { bubbles: true, composed: true }));
}

function submitFrom(field: HTMLInputElement): void {
  const { form } = field;
  commitEdit(field);
  const controls = [...(form?.elements ?? [])];
  const button = controls.find((control) => control.matches(":default:is(button, [type=submit])")) as HTMLElement;
  if (button) button.click();
  else if (controls.filter((control) => isTextField(control) && control.matches("input")).length === 1)
    form?.requestSubmit();
}

function tab(from: Element, isBackward: boolean): void {
  const scope = closest(from, (element) => element.matches(":modal")) ?? document.documentElement;
  const stops: Element[] = tabbable(scope, { getShadowRoot: (element) => shadowOf(element) ?? false });
  if (isBackward) stops.reverse();
  const beyond = isBackward ? Node.DOCUMENT_POSITION_PRECEDING : Node.DOCUMENT_POSITION_FOLLOWING;
  const next = (
    stops.includes(from)
      ? stops[stops.indexOf(from) + 1]
      : stops.find((stop) => from.compareDocumentPosition(stop) & beyond)
  ) as HTMLElement | undefined;
  if (next) next.focus();
  else (from as HTMLElement).blur();
  if (isTextField(next) && next.matches("input")) next.select();
}

function dismiss(): void {
  const popover = [...document.querySelectorAll<HTMLElement>(":popover-open:not([popover=manual])")].at(-1);
  if (popover) popover.hidePopover();
  else [...document.querySelectorAll<HTMLDialogElement>("dialog:modal")].at(-1)?.requestClose();
}

/** Says whether the element is one whose value the arrows change. */
function step(element: Element, key: string): boolean {
  const by = /Down|Right/.test(key) ? 1 : -1;
  if (element instanceof HTMLSelectElement) {
    const options = [...element.options].filter((option) => !option.matches(":disabled") && !option.hidden);
    const next = options[options.findIndex(({ selected }) => selected) + by];
    if (next) element.selectedIndex = next.index;
    if (next) announceChange(element);
    return true;
  }
  if (!(element instanceof HTMLInputElement)) return false;
  if (element.type === "radio") {
    const group = [
      ...(element.getRootNode() as Document).querySelectorAll<HTMLInputElement>("[type=radio]:enabled"),
    ].filter(({ name, form }) => name === element.name && form === element.form);
    const next = group.at((group.indexOf(element) + by) % group.length);
    next?.focus();
    next?.click();
    return true;
  }
  if (element.type !== "range" && !(element.type === "number" && /Up|Down/.test(key))) return false;
  const { value } = element;
  if (element.step !== "any") element.stepUp(/Up|Right/.test(key) ? 1 : -1);
  if (element.value !== value) announceChange(element);
  return true;
}

function scroll(element: Element, key: string, isShifted: boolean): void {
  const page = innerHeight - LINE_PIXELS;
  const y = {
    ArrowUp: -LINE_PIXELS,
    ArrowDown: LINE_PIXELS,
    PageUp: -page,
    PageDown: page,
    Home: -1e9,
    End: 1e9,
    " ": isShifted ? -page : page,
  }[key];
  const x = { ArrowLeft: -LINE_PIXELS, ArrowRight: LINE_PIXELS }[key];
  if (x || y) scrollFrom(element, { x: x ?? 0, y: y ?? 0 });
}

function onEditingKey(element: HTMLElement, { key, text, shiftKey, ctrlKey }: Stroke): void {
  const move = moveOf(key, ctrlKey);
  const moveCaret = (by: Move, isExtending: boolean): void =>
    isTextField(element) ? moveInField(element, by, isExtending) : moveInRegion(element, by, isExtending);
  if (key === "Backspace" || key === "Delete") {
    const isCollapsed = isTextField(element)
      ? element.selectionStart === element.selectionEnd
      : getSelection()?.isCollapsed;
    if (move?.unit === "word" && isCollapsed) moveCaret(move, true);
    edit(key === "Delete" ? "forwardDelete" : "delete");
  } else if (key === "Enter") edit(shiftKey || isTextField(element) ? "insertLineBreak" : "insertParagraph");
  else if (text) edit("insertText", text);
  else if (move) moveCaret(move, shiftKey);
}

export function onKeyDown(element: HTMLElement, stroke: Stroke): void {
  const { key, shiftKey, ctrlKey, metaKey } = stroke;
  const shortcut = (ctrlKey || metaKey) && SHORTCUTS[key];
  if (shortcut) edit(shortcut);
  else if (key === "Tab") tab(element, shiftKey);
  else if (key === "Escape") dismiss();
  else if (key.startsWith("Arrow") && step(element, key)) return;
  else if (key === "Enter" && element.matches(`a[href], ${BUTTONS}`)) element.click();
  else if (key === "Enter" && element instanceof HTMLInputElement) submitFrom(element);
  else if (isTextField(element) || element.isContentEditable) onEditingKey(element, stroke);
  else if (key !== " " || !element.matches(`${BUTTONS}, input, select`)) scroll(element, key, shiftKey);
}

export function onKeyUp(element: Element, key: string): void {
  if (key === " " && element.matches(`${BUTTONS}, input:is([type=checkbox], [type=radio])`))
    (element as HTMLElement).click();
}
