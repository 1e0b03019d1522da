/** The document as it is drawn: through shadow roots, open or closed, and slots. */

import type { Point, Rect } from "../../core/geometry.ts";

const { ELEMENT_NODE } = Node;

/** As a content script in Firefox does. */
const SEES_CLOSED_ROOTS = "openOrClosedShadowRoot" in Element.prototype;

const closedRoots = new WeakMap<Element, ShadowRoot>();
const closedSlots = new WeakMap<Node, Element>();

export function rememberShadowRoot(root: ShadowRoot): void {
  if (root.mode === "closed") closedRoots.set(root.host, root);
}

export function shadowOf(element: Element): ShadowRoot | undefined {
  const known = element.shadowRoot ?? closedRoots.get(element);
  if (known || !SEES_CLOSED_ROOTS) return known;
  const root = (element as { openOrClosedShadowRoot?: ShadowRoot }).openOrClosedShadowRoot;
  // Firefox builds its own controls from shadow roots too.
  if (!root || element.matches("input, textarea, select, video, audio, details, marquee")) return undefined;
  rememberShadowRoot(root);
  return root;
}

export function isElement(node: Node): node is Element {
  return node.nodeType === ELEMENT_NODE;
}

/** The nodes that are drawn in place of a slot's own children, if any. */
export function slotted(element: Element): Node[] | undefined {
  if (!(element instanceof HTMLSlotElement)) return undefined;
  const nodes = element.assignedNodes();
  for (const node of nodes) closedSlots.set(node, element);
  return nodes.length > 0 ? nodes : undefined;
}

export function childrenOf(element: Element): Node[] {
  const assigned = slotted(element);
  if (assigned) return assigned;
  // Several times faster than the iterator of `childNodes`.
  const children: Node[] = [];
  for (let node = (shadowOf(element) ?? element).firstChild; node; node = node.nextSibling) children.push(node);
  return children;
}

/** Tags that have no role or behaviour of their own. */
const PLAIN_TAGS = new Set(
  "span div p code em strong b i u small sup sub dl dt dd ul ol cite kbd var abbr time".split(" "),
);
const TELLING_ATTRIBUTES = "[role], [inert], [aria-hidden], [contenteditable], [onclick], [onmousedown], [draggable]";

/** Whether its markup says nothing, as that of most elements. This one test spares a dozen others. */
export function isPlain(element: Element, tag: string): boolean {
  return PLAIN_TAGS.has(tag) && !element.matches(TELLING_ATTRIBUTES);
}

export function parentOf(node: Node): Element | undefined {
  const parent = node.parentNode;
  if (!parent) return undefined;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!isElement(parent)) return undefined;
  if (closedRoots.has(parent)) return closedSlots.get(node) ?? parent;
  return (node as Element).assignedSlot ?? parent;
}

/** The nearest of `start` and its ancestors that passes the test. */
export function closest(start: Element | undefined, test: (element: Element) => boolean): Element | undefined {
  let element = start;
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/** The element and all that holds it, from the inside out. */
export function ancestorsOf(start: Element): Element[] {
  const line: Element[] = [];
  for (let element: Element | undefined = start; element; element = parentOf(element)) line.push(element);
  return line;
}

export function holds(ancestor: Node, node: Element | undefined): boolean {
  return closest(node, (element) => element === ancestor) !== undefined;
}

function descend(top: Element | null, pick: (root: ShadowRoot) => Element | null): Element | undefined {
  let element = top ?? undefined;
  for (let root = element && shadowOf(element); root; root = element && shadowOf(element)) {
    const inner = pick(root);
    if (!inner || inner === element || !root.contains(inner)) break;
    element = inner;
  }
  return element;
}

export function elementAt({ x, y }: Point): Element | undefined {
  return descend(document.elementFromPoint(x, y), (root) => root.elementFromPoint(x, y));
}

export function focusedElement(): Element | undefined {
  return descend(document.activeElement, (root) => root.activeElement);
}

export function viewport(): Rect {
  return { x: 0, y: 0, width: innerWidth, height: innerHeight };
}

/** A plain copy, since each read from a DOMRect is a call into the browser. */
export function plainRect({ x, y, width, height }: DOMRect): Rect {
  return { x, y, width, height };
}

export function boxOf(element: Element): Rect {
  return plainRect(element.getBoundingClientRect());
}

export function isRendered(element: Element): boolean {
  return element.checkVisibility({ visibilityProperty: true }) || getComputedStyle(element).display === "contents";
}

export function flowsInline(display: string): boolean {
  return display.startsWith("inline") || display === "contents" || display.startsWith("ruby") || display === "math";
}
