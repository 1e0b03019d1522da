/** The page's half of each step. The browser surface sends the real input between `begin` and `settle`. */

import { HandeyeError, NO_LINE_END } from "../../../core/errors.ts";
import type { Point } from "../../../core/geometry.ts";
import type { UiNode } from "../../../core/node.ts";
import type { Direction } from "../../../core/step.ts";
import { ask, type Drawer, dispatchAsInput } from "../../bridge.ts";
import { closest, elementAt, focusedElement } from "../dom.ts";
import { hearsKeys } from "../listeners.ts";
import { elementOf, findElement, keyOf } from "../registry.ts";
import { keyCatcherOf } from "../see/code-editors.ts";
import { controlBehind } from "../see/draft.ts";
import { fileNamesIn, isFileInput } from "../see/fields.ts";
import { setHoldsSecret } from "../see/passwords.ts";
import { boxesFrom, isTextField, takesText, textIn } from "../see/text-fields.ts";
import { aimAt, aimAtWords, bringIntoView } from "./aim.ts";
import { focus, isPicker, readText, requireFocusOn, type Staged, stageOptions, stagePicker } from "./editing.ts";
import { readNode } from "./guard.ts";
import { noteTypingInto } from "./last-entry.ts";
import { goesInBulk, insertInBulk } from "./many-lines.ts";
import { scroll } from "./scrolling.ts";
import { trackerStatus, untilQuiet } from "./settle.ts";
import { type Canvases, type InputKind, StepWatch, type WatchReport } from "./watch.ts";

/** How the text or choice is to be entered. */
export type EditPlan =
  | {
      by: "keys" | "insertion";
      hearsKeys: boolean;
      selectAllFirst: boolean;
      isEmpty: boolean;
      hasNoField?: boolean;
    }
  | { by: "bulk" }
  | { by: "staging"; nudge?: [string, string] };

/** An input mask places the caret just after the focus, and would undo a selection made before that. */
const FOCUS_SETTLE_MS = 60;

/** Should the hub vanish in mid-step, the guard must not go on swallowing the user's own input. */
const LONGEST_STEP_MS = 120_000;

let expiry: ReturnType<typeof setTimeout> | undefined;
let watch: StepWatch | undefined;
let staged: Staged | undefined;
let typingInto: { field: HTMLElement; replaces: boolean } | undefined;
let revealed: { element: Element; node: UiNode } | undefined;

function start(kind: InputKind, target?: Element, guardsPointer = false): StepWatch {
  end();
  const expected = revealed?.element === target ? revealed?.node : undefined;
  watch = new StepWatch(kind, target, guardsPointer ? { expected } : undefined);
  expiry = setTimeout(end, LONGEST_STEP_MS);
  return watch;
}

export function end(): void {
  clearTimeout(expiry);
  watch?.end();
  watch = undefined;
  staged = undefined;
  typingInto = undefined;
}

export async function reveal(key: string, wholly: boolean): Promise<{ node: UiNode; moved: boolean } | undefined> {
  const element = findElement(key);
  if (!element) return undefined;
  const moved = await bringIntoView(element, wholly);
  if (!element.isConnected) return undefined;
  revealed = { element, node: readNode(element) };
  return { node: revealed.node, moved };
}

/** Watches a document that the input is not aimed at. With `guardsPointer`, a click here is a stray one. */
export function begin(kind: InputKind, guardsPointer: boolean): void {
  start(kind, undefined, guardsPointer);
}

export function aim(key: string): Point {
  return aimAt(elementOf(key));
}

export function beginPointer(key: string, kind: InputKind, words?: string): Point {
  const element = elementOf(key);
  const point = (words === undefined ? undefined : aimAtWords(element, words)) ?? aimAt(element);
  start(kind, element, kind === "click");
  return point;
}

export function beginKey(key: string): void {
  const element = elementOf(key) as HTMLElement;
  aimAt(element);
  focus(element);
  requireFocusOn(element);
  start("key", element);
}

function beginStaging(field: Element, makeStaged: () => Staged): EditPlan {
  const current = start("edit", field);
  staged = makeStaged();
  current.read = staged.read;
  if (staged.nudge) current.guard.mutedKeys = 1;
  return { by: "staging", nudge: staged.nudge };
}

/** The key of the frame that holds the focus, if one does. */
export function focusedFrame(): string | undefined {
  const focused = focusedElement();
  return focused?.matches("iframe, frame") ? keyOf(focused) : undefined;
}

function fieldAtCaret(): Element | undefined {
  const focused = focusedElement();
  return closest(focused, (element) => keyCatcherOf(element) === focused) ?? closest(focused, takesText);
}

export async function beginTyping(key: string | undefined, text: string, isSecret: boolean): Promise<EditPlan> {
  const field = key === undefined ? fieldAtCaret() : elementOf(key);
  if (!takesText(field)) {
    if (key !== undefined) throw new HandeyeError("it takes no text; click it, or name a field");
    // Games and remote screens read keys with no field.
    if (isSecret || !hearsKeys(focusedElement() ?? document.documentElement))
      throw new HandeyeError('no field has the focus; name one with "on"');
    start("key");
    return { by: "keys", hearsKeys: true, selectAllFirst: false, isEmpty: true, hasNoField: true };
  }
  if (key !== undefined) aimAt(field);
  if (field instanceof HTMLInputElement && /[\r\n]/.test(text)) throw new HandeyeError(NO_LINE_END);
  const isInBulk = !isSecret && goesInBulk(field, text);
  if (isPicker(field) && isSecret) throw new HandeyeError(`a ${field.type} field takes no secret`);
  if (isPicker(field)) return beginStaging(field, () => stagePicker(field, text));

  const current = start("edit", field);
  noteTypingInto(field);
  const replaces = key !== undefined;
  if (replaces) {
    focus(field);
    await untilQuiet(performance.now() + FOCUS_SETTLE_MS);
    requireFocusOn(field);
    if (isTextField(field)) field.select();
    current.guard.field = field;
  }
  typingInto = { field, replaces };
  // A secret that the new text fails to replace must stay hidden.
  const isRidOfSecret = (): boolean => replaces && !isSecret && textIn(field) === text;
  // At the caret, a row of one-digit boxes passes the focus along, and no single field holds the text.
  const isReadable = (): boolean => field.isConnected && (replaces || fieldAtCaret() === field);
  current.read = () => {
    if (isRidOfSecret()) setHoldsSecret(field, false);
    return isReadable() ? readText(field, text, !replaces) : undefined;
  };
  if (isInBulk) return { by: "bulk" };
  return {
    // An editor would answer single keys with brackets, quotes and lists of its own.
    by: !replaces || (isTextField(field) && hearsKeys(field)) || boxesFrom(field).length > 1 ? "keys" : "insertion",
    hearsKeys: hearsKeys(field),
    selectAllFirst: replaces && !isTextField(field),
    isEmpty: !replaces || (isTextField(field) && field.value === "" && !field.validity.badInput),
  };
}

export function insertLines(text: string): void {
  if (!(typingInto?.field instanceof HTMLTextAreaElement))
    throw new HandeyeError("the field is gone; take a new snapshot");
  requireFocusOn(typingInto.field);
  ask("claimTask");
  insertInBulk(typingInto.field, text);
}

/** A real edit, which the page hears as trusted input, made in one go in the field that `beginTyping` chose. */
export function insertSecret(text: string): void {
  if (!typingInto) throw new HandeyeError("the field is gone; take a new snapshot");
  const { field, replaces } = typingInto;
  requireFocusOn(field);
  setHoldsSecret(field, true);
  ask("claimTask");
  if (replaces) document.execCommand("selectAll");
  document.execCommand("insertText", false, text);
}

export function beginSelecting(key: string, options: string[]): EditPlan {
  const source = elementOf(key);
  const select = controlBehind(source);
  if (!(select instanceof HTMLSelectElement)) throw new HandeyeError("it is not a list of options");
  aimAt(source);
  return beginStaging(select, () => stageOptions(select, options));
}

/** Says whether the page had to be told by script. */
export function announceStaged(): boolean {
  if (watch) watch.guard.mutedKeys = 0;
  return staged?.ensureAnnounced() ?? false;
}

export function beginScrolling(at: string | Point | undefined, direction: Direction): ReturnType<typeof scroll> {
  const element = typeof at === "string" ? elementOf(at) : at && elementAt(at);
  start("motion");
  ask("claimTask");
  return scroll(element, direction);
}

/** The key of the file input that this element is or stands for. */
export function fileInputOf(key: string): string | undefined {
  const element = elementOf(key);
  const input = element instanceof HTMLLabelElement ? element.control : element;
  return isFileInput(input) ? keyOf(input) : undefined;
}

export function beginUpload(input: HTMLInputElement, names: string[]): void {
  if (input.disabled) throw new HandeyeError("it is disabled");
  if (names.length > 1 && !input.multiple) throw new HandeyeError("it takes only one file");
  const current = start("edit", input);
  // Many pages empty the input as soon as they have taken the files.
  let taken: string[] | undefined;
  const onInput = (): void => {
    ask("claimTask");
    taken = fileNamesIn(input);
  };
  input.addEventListener("input", onInput, { once: true, capture: true });
  current.read = () => ({ wanted: names, actual: taken ?? fileNamesIn(input) });
}

export interface FileContent {
  name: string;
  type: string;
  base64: string;
}

/** For a browser that does not let us name files on its disk. */
export function giveFiles(input: HTMLInputElement, files: FileContent[]): void {
  const transfer = new DataTransfer();
  for (const { name, type, base64 } of files)
    transfer.items.add(new File([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))], name, { type }));
  input.files = transfer.files;
  for (const type of ["input", "change"]) dispatchAsInput(input, new Event(type, { bubbles: true, composed: true }));
}

export function settle(capMs: number, isKnownToHaveWorked: boolean): Promise<WatchReport> | undefined {
  return watch?.settle(capMs, isKnownToHaveWorked);
}

export function drawer(): Drawer | undefined {
  return trackerStatus().drawer;
}

export function watchedCanvases(): Canvases | undefined {
  return watch?.canvases;
}
