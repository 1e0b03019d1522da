import { areaOf, boundsOf, type Rect, shift } from "../../../core/geometry.ts";
import type { ElementDetails, Located, Query } from "../../../core/scripting.ts";
import { readNode } from "../act/guard.ts";
import { boxOf, isRendered, plainRect } from "../dom.ts";
import { labelsOf } from "../labels.ts";
import { keyOf } from "../registry.ts";
import { optionLabel } from "../see/fields.ts";
import { isPassword } from "../see/passwords.ts";
import { takesText, textIn } from "../see/text-fields.ts";
import { fits, matching, selected } from "./selectors.ts";

const isDrawn = (element: Element): boolean =>
  isRendered(element) && (areaOf(boxOf(element)) > 0 || element.firstElementChild !== null);

/** A styled checkbox is there for as long as its label is. */
function drawnPartOf(element: Element): Element | undefined {
  const isStyled = element.matches('input:is([type="checkbox"], [type="radio"], [type="file"])');
  return [element, ...(isStyled ? labelsOf(element) : [])].find(isDrawn);
}

function valueIn(element: Element): string {
  if (isPassword(element)) return "";
  if (takesText(element)) return textIn(element);
  const { value } = element as HTMLInputElement;
  return typeof value === "string" ? value : "";
}

function textOf(element: Element): string {
  return isPassword(element) ? "" : ((element as HTMLElement).innerText ?? element.textContent ?? "").trim();
}

function textBoxOf(element: Element): Rect | undefined {
  const texts = [...element.childNodes].filter((node) => node instanceof Text && node.data.trim() !== "");
  const boxes = texts.map((text) => {
    const range = document.createRange();
    range.selectNodeContents(text);
    return plainRect(range.getBoundingClientRect());
  });
  const { x, y } = boxOf(element);
  return boxes.length > 0 ? shift(boundsOf(boxes), -x, -y) : undefined;
}

function detailsOf(element: Element): ElementDetails {
  const attributes = [...element.attributes].filter(({ name }) => name !== "value" || !isPassword(element));
  const { href, currentSrc, src } = element as HTMLAnchorElement & HTMLImageElement;
  return {
    tag: element.localName,
    text: textOf(element),
    textContent: isPassword(element) ? "" : (element.textContent ?? ""),
    value: valueIn(element),
    attributes: Object.fromEntries(attributes.map(({ name, value }) => [name, value])),
    textBox: textBoxOf(element),
    isVisible: drawnPartOf(element) !== undefined,
    address: [href, currentSrc, src].find((address) => address && typeof address === "string"),
    options:
      element instanceof HTMLSelectElement
        ? [...element.options].map((option) => ({ label: optionLabel(option), value: option.value }))
        : undefined,
  };
}

/** `frames` are the keys of those to search next. */
export function locate({ selector, includesHidden, holds = [], limit, isBrief }: Query): {
  found: Located[];
  frames: string[];
} {
  const found: Located[] = [];
  for (const element of selected(selector)) {
    const drawn = drawnPartOf(element);
    if (!drawn && !includesHidden) continue;
    if (!holds.every((pattern) => fits(textOf(element), pattern) || fits(valueIn(element), pattern))) continue;
    const node = { ...readNode(element), key: keyOf(element) };
    if (found.push({ node, box: boxOf(drawn ?? element), details: isBrief ? undefined : detailsOf(element) }) === limit)
      return { found, frames: [] };
  }
  const frames = [...matching("iframe, frame")].filter((frame) => includesHidden || isDrawn(frame));
  return { found, frames: frames.map(keyOf) };
}
