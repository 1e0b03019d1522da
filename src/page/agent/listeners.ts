import type { Discovery } from "../bridge.ts";
import { closest } from "./dom.ts";

const pointerTargets = new WeakSet<EventTarget>();
const keyTargets = new WeakSet<EventTarget>();
const frameworkRoots = new WeakSet<EventTarget>();

export function rememberListener(kind: Discovery, target: EventTarget): void {
  (kind === "pointerListener" ? pointerTargets : kind === "keyListener" ? keyTargets : frameworkRoots).add(target);
}

export function hasScriptedListener(element: Element): boolean {
  return pointerTargets.has(element) && !frameworkRoots.has(element);
}

export function listensToPointer(element: Element): boolean {
  if (pointerTargets.has(element)) return !frameworkRoots.has(element);
  return element.hasAttribute("onclick") || element.hasAttribute("onmousedown");
}

/** Whether any script would hear a key pressed in this element. */
export function hearsKeys(field: Element): boolean {
  const listens = (element: Element): boolean =>
    keyTargets.has(element) ||
    keyTargets.has(element.parentNode as Node) ||
    element.matches("[onkeydown],[onkeyup],[onkeypress]");
  return keyTargets.has(window) || closest(field, listens) !== undefined;
}
