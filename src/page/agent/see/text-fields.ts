import { drawnCodeIn, isCodeEditor } from "./code-editors.ts";
import { isEditingHost } from "./roles.ts";

export type TextField = HTMLInputElement | HTMLTextAreaElement;

const VALUELESS_TYPES = new Set(["button", "submit", "reset", "image", "checkbox", "radio", "file", "hidden"]);

export function isTextField(element: Element | undefined): element is TextField {
  if (element instanceof HTMLInputElement) return !VALUELESS_TYPES.has(element.type);
  return element instanceof HTMLTextAreaElement;
}

export function takesText(element: Element | undefined): element is HTMLElement {
  return isTextField(element) || (element !== undefined && isEditingHost(element));
}

export function textIn(field: HTMLElement): string {
  if (isTextField(field)) return field.value;
  return isCodeEditor(field) ? drawnCodeIn(field) : field.innerText.replace(/\u00a0/g, " ").replace(/\n+$/, "");
}

/** Of a code that is spread over one-character boxes, this box and those after it. */
export function boxesFrom(field: Element): HTMLInputElement[] {
  const BOX = 'input[maxlength="1"]';
  const around = field.matches(BOX) ? [field.parentElement, field.parentElement?.parentElement] : [];
  const boxes =
    around.map((box) => [...(box?.querySelectorAll<HTMLInputElement>(BOX) ?? [])]).find((row) => row.length > 1) ?? [];
  return boxes.slice(boxes.indexOf(field as HTMLInputElement));
}
