/** How the elements on screen are painted: the evidence for an effect that changes no content, such as a theme. */

import { allAnimations } from "../animations.ts";
import { ancestorsOf, closest, focusedElement, holds } from "../dom.ts";
import { labelsOf } from "../labels.ts";

const PROPERTIES = ["color", "backgroundColor", "opacity", "transform", "fontSize"] as const;
const MOST_ELEMENTS = 400;

function paintOf(element: Element): string {
  const style = getComputedStyle(element);
  let paint = "";
  for (const property of PROPERTIES) paint += `${style[property]};`;
  return paint;
}

/** What an element's focus or press may restyle, beside its own content: its wrappers and its labels. */
function dressingOf(element: Element | undefined): Element[] {
  if (!element || element === document.body) return [];
  return [...ancestorsOf(element).slice(0, -2), ...labelsOf(element)];
}

export class Paint {
  private readonly before: [Element, string][];
  private readonly animated = new Set(allAnimations().map(({ effect }) => (effect as KeyframeEffect).target));
  private readonly focused = focusedElement();

  constructor(elements: Iterable<Element>) {
    this.before = [...elements].slice(0, MOST_ELEMENTS).map((element) => [element, paintOf(element)]);
  }

  /** Leaves out `target`, the field that had the focus, and what was moving or `isRestless`. */
  hasChanged(target: Element | undefined, isRestless: (element: Element) => boolean): boolean {
    const field = this.focused === document.body ? undefined : this.focused;
    const dressing = new Set([...dressingOf(target), ...dressingOf(field)]);
    const changed = this.before.flatMap(([element, paint]) =>
      element.isConnected && paintOf(element) !== paint ? element : [],
    );
    // What a wrapper hands down to its content is no more an effect than the wrapper's own change.
    const excused = new Set<Element | null | undefined>([
      ...changed.filter((element) => dressing.has(element)),
      ...this.animated,
      target,
      field,
    ]);
    const isBesideField = (element: Element): boolean =>
      field !== undefined &&
      field !== target &&
      field.nextElementSibling !== null &&
      holds(field.nextElementSibling, element);
    return changed.some(
      (element) =>
        !closest(element, (ancestor) => excused.has(ancestor) || ancestor.role === "tooltip") &&
        !isBesideField(element) &&
        !isRestless(element),
    );
  }
}
