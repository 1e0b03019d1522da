import { HandeyeError } from "../../core/errors.ts";

const SWEEP_EVERY = 20_000;

const keys = new WeakMap<Element, string>();
const elements = new Map<string, WeakRef<Element>>();
let lastKey = 0;

/** An element's handle. It is kept beside the element, so the page is left untouched. */
export function keyOf(element: Element): string {
  let key = keys.get(element);
  if (key === undefined) {
    key = String(++lastKey);
    keys.set(element, key);
    elements.set(key, new WeakRef(element));
    if (lastKey % SWEEP_EVERY === 0) {
      for (const [old, reference] of elements) if (!reference.deref()) elements.delete(old);
    }
  }
  return key;
}

export function findElement(key: string): Element | undefined {
  const element = elements.get(key)?.deref();
  return element?.isConnected ? element : undefined;
}

export function elementOf(key: string): Element {
  const element = findElement(key);
  if (!element) throw new HandeyeError("it is no longer on the page; take a new snapshot");
  return element;
}
