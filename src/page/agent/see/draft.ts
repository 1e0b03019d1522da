import type { Rect } from "../../../core/geometry.ts";
import type { More, UiNode } from "../../../core/node.ts";
import { isRendered } from "../dom.ts";
import { keyCatcherOf } from "./code-editors.ts";
import { isFileInput, optionLabel, problemWith, shownValue, statesOf } from "./fields.ts";
import { itemAround } from "./items.ts";
import { nameOf, nearText } from "./names.ts";
import { isMasked, isPassword, reportPassword } from "./passwords.ts";
import { isControl, roleOf } from "./roles.ts";
import { takesText, textIn } from "./text-fields.ts";

/** A node that still holds on to its element. */
export interface Draft extends UiNode {
  source: Element;
  itemBox?: Element;
  /** For a frame: the part of its own viewport that is on screen. */
  frameClip?: Rect;
  children?: Draft[];
}

const OPTIONS_SHOWN = 6;

/** A styled checkbox or file button often hides the real input, and its label takes the clicks. */
export function controlBehind(element: Element): Element {
  const control = element instanceof HTMLLabelElement ? element.control : undefined;
  return control && !isRendered(control) ? control : element;
}

export function controlDraft(source: Element, role: string): Draft {
  const element = controlBehind(source);
  const name = nameOf(keyCatcherOf(element) ?? element, role);
  const draft: Draft = { source, role, name, actionable: true, states: statesOf(element, role) };
  if (!name) draft.near = nearText(element, role);
  draft.itemBox = itemAround(source, role, name);
  if (role === "link") {
    if (!name) draft.destination = element.getAttribute("href") ?? undefined;
    return draft;
  }

  draft.value = shownValue(element, role);
  if (/listbox|menu|true/.test(element.ariaHasPopup ?? "")) draft.opensList = true;
  if (element.ariaPressed) draft.toggles = true;
  if (takesText(element)) {
    draft.editable = true;
    if (isPassword(element)) draft.takes = "password";
    if (draft.takes && textIn(element)) {
      Object.assign(draft, { concealed: true, isLegible: !isMasked(element) });
      reportPassword(element);
    }
  } else if (element instanceof HTMLSelectElement) {
    const labels = [...element.options].slice(0, OPTIONS_SHOWN).map(optionLabel);
    draft.options = { labels, total: element.length };
  } else if (isFileInput(element)) draft.takes = "files";
  if (draft.states?.includes("invalid")) draft.problem = problemWith(element);
  return draft;
}

/** Roles that an element has only in our tree, as of the last look at it. */
const givenRoles = new WeakMap<Element, string>();

export function giveRole(element: Element, role: string): string {
  givenRoles.set(element, role);
  return role;
}

/** Reads one element by itself, as a walk would. */
export function draftOf(source: Element): Draft {
  const element = controlBehind(source);
  const role = roleOf(element);
  if (role && isControl(element, role)) return controlDraft(source, role);
  const given = role === "iframe" ? role : givenRoles.get(source);
  if (given === "row") return rowDraft(source);
  if (given === "region" || given === "img" || given === "iframe")
    return { source, role: given, name: nameOf(source, given), actionable: true };
  if (given) return controlDraft(source, given);
  return { source, role: role ?? "text", name: nameOf(source, role ?? "text") };
}

export function rowDraft(source: Element): Draft {
  return { source, role: "row", name: "", actionable: true, states: statesOf(source, "row"), itemBox: source };
}

/** Slack for fractional sizes, and for a margin that scrolls although it holds nothing. */
const SCROLL_SLACK = 4;

export function moreIn(scroller: Element, axes: { x: boolean; y: boolean }): More | undefined {
  const { scrollTop, scrollLeft, scrollHeight, scrollWidth, clientHeight, clientWidth } = scroller;
  const style = getComputedStyle(scroller);
  // Offsets run negative where content starts at the bottom or at the right.
  const above =
    scrollTop < 0 || style.flexDirection === "column-reverse" ? scrollHeight - clientHeight + scrollTop : scrollTop;
  const left = style.direction === "rtl" ? scrollWidth - clientWidth + scrollLeft : scrollLeft;
  const sides: [keyof More, number, number, boolean][] = [
    ["above", above, clientHeight, axes.y],
    ["below", scrollHeight - clientHeight - above, clientHeight, axes.y],
    ["left", left, clientWidth, axes.x],
    ["right", scrollWidth - clientWidth - left, clientWidth, axes.x],
  ];
  const more = sides
    .filter(([, hidden, size, scrolls]) => scrolls && size > 0 && hidden > SCROLL_SLACK)
    .map(([side, hidden, size]) => [side, Math.ceil(hidden / size)]);
  return more.length > 0 ? Object.fromEntries(more) : undefined;
}

export function scrollAxes(style: CSSStyleDeclaration): { x: boolean; y: boolean } {
  const scrolls = (overflow: string): boolean => overflow === "auto" || overflow === "scroll";
  return { x: scrolls(style.overflowX), y: scrolls(style.overflowY) };
}
