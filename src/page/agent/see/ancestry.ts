import { closest } from "../dom.ts";

let known: Map<string, Map<Element, Element | undefined>> | undefined;

/** Every control asks about its ancestors, which in a deep page would cost the square of its depth. */
export function rememberingAncestors<T>(look: () => T): T {
  known = new Map();
  try {
    return look();
  } finally {
    known = undefined;
  }
}

/** The nearest of `start` and its ancestors that fits the selector. */
export function nearest(start: Element | undefined, selector: string): Element | undefined {
  const answers = known?.get(selector) ?? new Map<Element, Element | undefined>();
  known?.set(selector, answers);
  const passed: Element[] = [];
  const end = closest(start, (element) => {
    if (answers.has(element)) return true;
    passed.push(element);
    return element.matches(selector);
  });
  const answer = end && answers.has(end) ? answers.get(end) : end;
  for (const element of passed) answers.set(element, answer);
  return answer;
}
