/** Makes the events of a keyboard. `keys.ts` has what the browser would do after them. */

import { focusedElement } from "../../../src/page/agent/dom.ts";
import { dispatchAsInput } from "../../../src/page/bridge.ts";
import type { KeyInput, Onward } from "../wire.ts";
import { modifiersOf } from "./input.ts";
import { edit, onKeyDown, onKeyUp } from "./keys.ts";

let isDownPrevented = false;

const listener = (): Element => focusedElement() ?? document.documentElement;

function onward(): Onward | undefined {
  return listener().matches("iframe, frame") ? { frameId: browser.runtime.getFrameId(listener()) } : undefined;
}

export async function key(input: KeyInput): Promise<Onward | undefined> {
  if (onward()) return onward();
  const { type, key = "", code, windowsVirtualKeyCode: keyCode, text } = input;
  const init = { bubbles: true, cancelable: true, composed: true, view: window, key, code, keyCode };
  const held = modifiersOf(input.modifiers);
  const fire = (name: string, more?: KeyboardEventInit): boolean =>
    dispatchAsInput(listener(), new KeyboardEvent(name, { ...init, ...held, ...more }));
  if (type === "keyUp") {
    if (fire("keyup") && !isDownPrevented) onKeyUp(listener(), key);
    return undefined;
  }
  const charCode = text?.codePointAt(0);
  isDownPrevented = !fire("keydown") || (text !== undefined && !fire("keypress", { charCode, keyCode: charCode }));
  if (!isDownPrevented) onKeyDown(listener() as HTMLElement, { key, text, ...held });
  return undefined;
}

export async function insertText({ text }: { text: string }): Promise<Onward | undefined> {
  if (onward()) return onward();
  const lines = (listener() as HTMLElement).isContentEditable ? text.split(/\r?\n/) : [text];
  // An editor keeps its own model, and takes several lines at once only as a paste.
  const paste = { bubbles: true, cancelable: true, composed: true, dataType: "text/plain", data: text };
  if (lines.length > 1) {
    document.dispatchEvent(new Event("selectionchange"));
    if (!dispatchAsInput(listener(), new ClipboardEvent("paste", paste))) return undefined;
  }
  for (const [at, line] of lines.entries()) {
    if (at > 0) edit("insertParagraph");
    if (line) edit("insertText", line);
  }
  return undefined;
}
