import { areaOf } from "../../../core/geometry.ts";
import { boxOf, viewport } from "../dom.ts";
import { listensToPointer } from "../listeners.ts";
import { isControl } from "./roles.ts";

/** A listener on something larger than this share of the screen serves the things inside it. */
const LARGEST_CONTROL = 0.4;

const LIST_TAGS = new Set(["ul", "ol", "table", "tbody"]);

/** Whether the element is a list of like things, so that a listener on it is meant for its entries. */
function isList(element: Element): boolean {
  if (LIST_TAGS.has(element.localName) || element.matches('[role="listbox"], [role="menu"], [role="tablist"]'))
    return true;
  const first = element.firstElementChild;
  const second = first?.nextElementSibling;
  const last = element.lastElementChild;
  if (!first || !second || !last) return false;
  const hasOwnText = [...element.childNodes].some((node) => node instanceof Text && /\S/.test(node.data));
  if (!first.className && (hasOwnText || !first.textContent)) return false;
  return [second, last].every(
    (other) => other.localName === first.localName && other.classList[0] === first.classList[0],
  );
}

function isEntryOfListeningList(element: Element): boolean {
  const parent = element.parentElement;
  if (!parent || parent === document.body) return false;
  const list = parent.localName === "tbody" && !listensToPointer(parent) ? (parent.parentElement ?? parent) : parent;
  return listensToPointer(list) && isList(list) && !isList(element);
}

/** A caption that only passes its clicks on to the field beside it. */
function labelsControl({ id, parentElement }: Element): boolean {
  const labelled = id ? parentElement?.querySelector(`[aria-labelledby~="${CSS.escape(id)}"]`) : undefined;
  return labelled ? isControl(labelled) : false;
}

/** Whether an element with no control's role shows that it wants clicks. */
export function wantsClicks(element: Element, hasOwnPointerCursor: boolean): boolean {
  const isHinted =
    hasOwnPointerCursor ||
    element.getAttribute("draggable") === "true" ||
    // A custom element may keep its role where no script can read it.
    (element.localName.includes("-") && (element as HTMLElement).tabIndex === 0 && element.hasAttribute("tabindex")) ||
    (listensToPointer(element) && !isList(element)) ||
    isEntryOfListeningList(element);
  if (!isHinted || element === document.body || element === document.documentElement) return false;
  if ((element instanceof HTMLLabelElement && element.control) || labelsControl(element)) return false;
  return areaOf(boxOf(element)) < areaOf(viewport()) * (window === top ? LARGEST_CONTROL : 1);
}
