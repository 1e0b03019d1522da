import { keyCatcherOf } from "./code-editors.ts";

const words = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

const CONTROL_ROLES = words(`button link checkbox radio switch textbox searchbox combobox slider spinbutton
  option tab menuitem menuitemcheckbox menuitemradio treeitem`);

/** The other roles that we give a meaning. Any that is in neither list is ignored, so a page cannot invent one. */
const STRUCTURE_ROLES = words(`heading img dialog alertdialog alert tooltip progressbar meter row cell gridcell
  columnheader rowheader listitem article listbox menu radiogroup group presentation none`);

const INPUT_ROLES = new Map([
  ["button", "button"],
  ["submit", "button"],
  ["reset", "button"],
  ["image", "button"],
  ["file", "button"],
  ["checkbox", "checkbox"],
  ["radio", "radio"],
  ["range", "slider"],
  ["number", "spinbutton"],
  ["search", "searchbox"],
]);

const TAG_ROLES = new Map([
  ["button", "button"],
  ["summary", "button"],
  ["textarea", "textbox"],
  ["option", "option"],
  ["img", "img"],
  ["dialog", "dialog"],
  ["progress", "progressbar"],
  ["meter", "meter"],
  ["tr", "row"],
  ["li", "listitem"],
  ["article", "article"],
  ["fieldset", "group"],
  ["iframe", "iframe"],
  ["frame", "iframe"],
  ...[1, 2, 3, 4, 5, 6].map((level): [string, string] => [`h${level}`, "heading"]),
]);

export function isEditingHost(element: Element): boolean {
  if (!element.hasAttribute("contenteditable"))
    return element === document.body ? document.designMode === "on" : keyCatcherOf(element) !== undefined;
  return (element as HTMLElement).isContentEditable && !element.parentElement?.isContentEditable;
}

function implicitRole(element: Element, tag: string): string | undefined {
  if (tag === "a" || tag === "area")
    return element.hasAttribute("href") || element.hasAttribute("xlink:href") ? "link" : undefined;
  if (tag === "object")
    return (element as HTMLObjectElement).contentDocument?.contentType === "text/html" ? "iframe" : undefined;
  if (tag === "input") {
    const { type, list } = element as HTMLInputElement;
    return list && type !== "range" ? "combobox" : (INPUT_ROLES.get(type) ?? "textbox");
  }
  if (tag === "select") {
    const { multiple, size } = element as HTMLSelectElement;
    return multiple || size > 1 ? "listbox" : "combobox";
  }
  return isEditingHost(element) ? "textbox" : TAG_ROLES.get(tag);
}

export function roleOf(element: Element, tag: string = element.localName): string | undefined {
  const implicit = implicitRole(element, tag);
  const stated = element
    .getAttribute("role")
    ?.toLowerCase()
    .split(/\s+/)
    .find((role) => CONTROL_ROLES.has(role) || STRUCTURE_ROLES.has(role));
  if (!stated || implicit === "iframe") return implicit;
  // A control stays usable whatever it claims to be.
  if (implicit && CONTROL_ROLES.has(implicit) && !CONTROL_ROLES.has(stated)) return implicit;
  return stated === "presentation" || stated === "none" ? undefined : stated;
}

export function isControl(element: Element, role: string | undefined = roleOf(element)): boolean {
  return role !== undefined && (CONTROL_ROLES.has(role) || element instanceof HTMLSelectElement);
}
