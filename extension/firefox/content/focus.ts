/** A tab that is not in front moves its focus without a word, so the events for that are made here. */

import { nextTask } from "../../../src/page/agent/clock.ts";
import { focusedElement } from "../../../src/page/agent/dom.ts";
import { dispatchAsInput } from "../../../src/page/bridge.ts";
import { isDriven } from "./port.ts";

const natives = { focus: HTMLElement.prototype.focus, blur: HTMLElement.prototype.blur };

let announced: Element | undefined;
let unheard: Event | undefined;

function current(): Element | undefined {
  const focused = focusedElement();
  return focused === document.body || focused === document.documentElement ? undefined : focused;
}

/** As Enter in a field does. Firefox sends a `change` that is due before any `blur`, so it gets one that nobody hears. */
export function commitEdit(field: Element): void {
  unheard = new FocusEvent("blur", { composed: true });
  field.dispatchEvent(unheard);
}

/** Pauses between the leaving of one element and the entering of the next. */
function* announcements(): Generator<void> {
  const [from, to] = [announced, current()];
  if (from === to || !isDriven()) return;
  const fire = (target: Element | undefined, type: string, relatedTarget: Element | undefined): void => {
    const init = { relatedTarget, composed: true, bubbles: type.length > "focus".length };
    if (target?.isConnected) dispatchAsInput(target, new FocusEvent(type, init));
  };
  announced = to;
  for (const type of ["blur", "focusout"]) fire(from, type, to);
  yield;
  for (const type of ["focus", "focusin"]) if (announced === to) fire(to, type, from);
}

export function announceFocus(): void {
  Array.from(announcements());
}

/** As a press does it, so that what the last field answers is seen before the next has the focus. */
export async function moveFocusTo(element: HTMLElement | undefined): Promise<void> {
  if (element) natives.focus.call(element, { preventScroll: true });
  else if (current() instanceof HTMLElement) natives.blur.call(current());
  for (const _pause of announcements()) await nextTask();
}

export function followFocus(): void {
  const onFocusEvent = (event: Event): void => {
    if (event === unheard) event.stopImmediatePropagation();
    if (event.isTrusted) announced = event.type === "focus" ? current() : undefined;
  };
  for (const type of ["focus", "blur"]) addEventListener(type, onFocusEvent, true);
  // This changes what the content script sees, and nothing of the page's.
  for (const method of ["focus", "blur"] as const) {
    HTMLElement.prototype[method] = function (this: HTMLElement, ...args: []): void {
      natives[method].apply(this, args);
      announceFocus();
    };
  }
}
