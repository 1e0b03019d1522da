/** The browser's built-ins that several of our scripts need, as they were before the page's scripts. */

import { bare, construct, contained, get, TO_STRING_TAG, takeGetters, takeMethods } from "./language.ts";

type Globals = typeof globalThis;

type InstanceOf<Name> = Name extends keyof Globals
  ? Globals[Name] extends { prototype: infer Instance extends object }
    ? Instance
    : object
  : object;

/**
 * For use while a script of ours starts. Gives nothing where the browser lacks that class, or where a page that ran
 * before us has given its name to another, as MooTools does with `Request`.
 */
export function prototypeOf<Name extends string>(name: Name): InstanceOf<Name> | undefined {
  const found: unknown = get(window, name);
  const prototype = typeof found === "function" ? get(found, "prototype") : undefined;
  return prototype && get(prototype, TO_STRING_TAG) === name ? prototype : undefined;
}

// Polyfills replace the constructors of events, so these come from events that the browser has made.
const customEvent = document.createEvent("CustomEvent");
const focusEvent = document.createEvent("FocusEvent");
const [NativeCustomEvent, NativeFocusEvent] = [customEvent.constructor, focusEvent.constructor];

export const newCustomEvent = (type: string, detail: unknown): Event =>
  construct(NativeCustomEvent, [type, bare({ detail })]);

export const newFocusEvent = (type: string, relatedTarget: EventTarget): Event =>
  construct(NativeFocusEvent, [type, bare({ relatedTarget })]);

export const events = {
  ...takeGetters(customEvent as Event, "currentTarget", "eventPhase", "type"),
  ...takeMethods(customEvent as Event, "composedPath"),
  ...takeGetters(customEvent, "detail"),
  ...takeGetters(focusEvent, "relatedTarget"),
};

export const messages = takeGetters(prototypeOf("MessageEvent"), "data", "source");

/** `var event` or `var parent` in a page replaces the window's own. */
export const windows = takeGetters(window as Window, "event", "frameElement", "parent", "performance");

export const nodes = takeGetters(document as Node, "baseURI", "isConnected");

const targets = takeMethods(prototypeOf("EventTarget"), "addEventListener", "dispatchEvent");

export const dispatch = targets.dispatchEvent;

const FIRST = bare({ capture: true, passive: true });

/** Hears an event before the page does. Gives the way to add the same listener again. */
export function listen(target: EventTarget, type: string, listener: (event: Event) => void): () => void {
  const safe = contained(listener);
  const add = (): void => targets.addEventListener(target, type, safe, FIRST);
  add();
  return add;
}

export const { performance: clock } = globalThis;
const clocks = takeMethods(prototypeOf("Performance"), "now");

export const now = (): number => clocks.now(clock);
