import { CHECKABLE_ROLES, type State } from "../../../core/node.ts";
import { squeeze } from "../../../core/text.ts";
import { focusedElement } from "../dom.ts";
import { isPassword } from "./passwords.ts";
import { isTextField, type TextField, takesText, textIn } from "./text-fields.ts";

export function optionLabel(option: HTMLOptionElement): string {
  return squeeze(option.label);
}

export function fileNamesIn(input: HTMLInputElement): string[] {
  return [...(input.files ?? [])].map((file) => file.name);
}

export function isFileInput(element: Element | null | undefined): element is HTMLInputElement {
  return element instanceof HTMLInputElement && element.type === "file";
}

/** What the element holds, as the user sees it. Never a password. */
export function shownValue(element: Element, role: string): string | undefined {
  if (takesText(element)) return isPassword(element) ? undefined : textIn(element);
  if (isFileInput(element)) return fileNamesIn(element).join(", ");
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(optionLabel).join(", ");
  if (element instanceof HTMLMeterElement) return String(element.value);
  if (element instanceof HTMLProgressElement) {
    return element.position < 0 ? undefined : `${Math.round(element.position * 100)}%`;
  }
  if (role === "combobox" || role === "textbox") return squeeze((element as HTMLElement).innerText ?? "");
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? undefined;
}

function checkState(element: Element, role: string): State | undefined {
  if (element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio")) {
    if (element.indeterminate) return "mixed";
    return element.checked ? "checked" : undefined;
  }
  if (element.ariaChecked === "mixed") return "mixed";
  if (element.ariaChecked !== "true") return undefined;
  return CHECKABLE_ROLES.has(role) ? "checked" : "selected";
}

function isExpanded(element: Element): boolean {
  if (element.localName === "summary") return element.parentElement?.hasAttribute("open") ?? false;
  if (element instanceof HTMLSelectElement) return CSS.supports("selector(:open)") && element.matches(":open");
  return element.ariaExpanded === "true";
}

export function statesOf(element: Element, role: string): State[] | undefined {
  const isNative = "validity" in element;
  const tests: [State | undefined, unknown][] = [
    [checkState(element, role), true],
    ["pressed", element.ariaPressed === "true"],
    ["selected", element.ariaSelected === "true" || (element as HTMLOptionElement).selected],
    ["expanded", isExpanded(element)],
    ["disabled", element.matches(':disabled, [aria-disabled="true"], [aria-disabled="true"] *')],
    ["readonly", isTextField(element) && element.readOnly],
    // A button shows no focus after a click, and the snapshot should not either.
    ["focused", element.matches(":focus-visible") && element === focusedElement()],
    ["required", element.ariaRequired === "true" || (element as TextField).required],
    ["invalid", (element.ariaInvalid ?? "false") !== "false" || (isNative && element.matches(":user-invalid"))],
    ["busy", element.ariaBusy === "true"],
  ];
  const states = new Set(tests.flatMap(([state, holds]) => (state && holds ? [state] : [])));
  return states.size > 0 ? [...states] : undefined;
}

/** The browser's own message for an invalid field. It can quote the value, so a password has none. */
export function problemWith(element: Element): string | undefined {
  if (isPassword(element)) return undefined;
  return (element as TextField).validationMessage || undefined;
}
