/**
 * Accessible names, after the W3C's algorithm. We compute them ourselves because they must reach into
 * closed shadow roots, never read a field's value, and stop early in large content.
 */

import { shorten, squeeze } from "../../../core/text.ts";
import { childrenOf, isElement, isRendered, parentOf } from "../dom.ts";
import { labelsOf } from "../labels.ts";
import { isControl } from "./roles.ts";
import { takesText } from "./text-fields.ts";

const NAME_LIMIT = 200;
const NEAR_LIMIT = 60;
const MAX_DEPTH = 60;

const SILENT_TAGS = new Set([
  "script",
  "style",
  "noscript",
  "template",
  "select",
  "textarea",
  "input",
  "datalist",
  "desc",
]);
const NAMED_BY_AUTHOR_ONLY = new Set(
  "textbox searchbox combobox listbox slider spinbutton dialog alertdialog menu radiogroup group iframe img region progressbar meter".split(
    " ",
  ),
);
const DEFAULT_CAPTIONS = new Map([
  ["submit", "Submit"],
  ["image", "Submit"],
  ["reset", "Reset"],
]);
const NESTED_GROUP = '[role="group"], [role="menu"], [role="listbox"]';

/** Text from `::before` or `::after`, unless it is a glyph of an icon font. */
function generatedText(element: Element, pseudo: string): string {
  const match = /"((?:[^"\\]|\\.)*)"$/.exec(getComputedStyle(element, pseudo).content);
  return match?.[1]?.replace(/\\./g, "").replace(/\p{Co}/gu, "") ?? "";
}

class TextCollector {
  text = "";

  constructor(private readonly options: { includeHidden?: boolean; skipControls?: boolean }) {}

  addContent(element: Element, depth = 0): this {
    for (const child of childrenOf(element)) {
      if (this.text.length > NAME_LIMIT * 20) break;
      if (isElement(child)) this.addElement(child, depth + 1);
      else if (child instanceof Text) this.text += child.data;
    }
    return this;
  }

  private addElement(element: Element, depth: number): void {
    const tag = element.localName;
    if (depth > MAX_DEPTH || SILENT_TAGS.has(tag) || takesText(element) || element.matches(NESTED_GROUP)) return;
    if (this.options.skipControls && isControl(element)) return;
    const { display, visibility } = getComputedStyle(element);
    const isHidden = display === "none" || visibility !== "visible" || element.ariaHidden === "true";
    if (isHidden && !this.options.includeHidden && tag !== "title") return;

    const label =
      element.ariaLabel?.trim() ||
      (tag === "img" ? (element.getAttribute("alt") ?? element.getAttribute("title")) : "");
    const gap = label || tag === "br" || tag === "title" || (display !== "inline" && display !== "contents") ? " " : "";
    this.text += gap;
    if (label) this.text += label;
    else this.addContent(element, depth);
    this.text += gap;
  }
}

function contentOf(element: Element, options: ConstructorParameters<typeof TextCollector>[0] = {}): string {
  return squeeze(new TextCollector(options).addContent(element).text);
}

export function referencedBy(element: Element, attribute: string): Element[] {
  const root = element.getRootNode() as Document;
  const ids = element.getAttribute(attribute)?.split(/\s+/) ?? [];
  return ids.flatMap((id) => root.getElementById?.(id) ?? []);
}

function labelText(label: Element): string {
  if (takesText(label)) return label.ariaLabel ?? "";
  return label.ariaLabel || contentOf(label, { includeHidden: !isRendered(label) });
}

function nativeName(element: Element): string {
  const text = labelsOf(element).map(labelText).join(" ").trim();
  if (text) return text;
  if (element instanceof HTMLInputElement) {
    if (element.type === "file") return element.title || "Choose file";
    const isButton = element.type === "button" || DEFAULT_CAPTIONS.has(element.type);
    return isButton ? element.alt || element.value || (DEFAULT_CAPTIONS.get(element.type) ?? "") : "";
  }
  const caption = element instanceof HTMLFieldSetElement || element instanceof SVGElement;
  const child = caption ? element.querySelector(":scope > legend, :scope > title") : undefined;
  return child ? contentOf(child) : (element.getAttribute("alt") ?? "");
}

function fallbackName(element: Element, fromContent: boolean): string {
  const stated = element.getAttribute("title") || element.getAttribute("placeholder") || element.ariaPlaceholder;
  if (stated || !fromContent) return stated ?? "";
  // Hidden from screen readers, but a person sees it.
  return (
    squeeze((element as HTMLElement).innerText ?? "") ||
    (element.querySelector("[title]")?.getAttribute("title") ?? "") ||
    generatedText(element, "::before") + generatedText(element, "::after")
  );
}

let remembered: Map<Element, { role: string; name: string }> | undefined;

/** Each control is compared with its neighbours, so one look asks for the same name many times. */
export function rememberingNames<T>(look: () => T): T {
  remembered = new Map();
  try {
    return look();
  } finally {
    remembered = undefined;
  }
}

export function nameOf(element: Element, role: string): string {
  const known = remembered?.get(element);
  if (known?.role === role) return known.name;
  const name = computeName(element, role);
  remembered?.set(element, { role, name });
  return name;
}

function computeName(element: Element, role: string): string {
  const fromContent = !NAMED_BY_AUTHOR_ONLY.has(role);
  const name =
    referencedBy(element, "aria-labelledby").map(labelText).join(" ").trim() ||
    element.ariaLabel?.trim() ||
    nativeName(element) ||
    (role === "clickable" && contentOf(element, { skipControls: true })) ||
    (fromContent && contentOf(element)) ||
    fallbackName(element, fromContent);
  return shorten(
    squeeze(name)
      .replace(/\p{Co}/gu, "")
      .trim(),
    NAME_LIMIT,
  );
}

const ICON_CLASS =
  /(?:^|\s)(?:fa|bi|mdi|ti|ri|pi|lucide|glyphicon|icon)-(?!solid|regular|light|brands|fw|lg|sm|btn|button|only)([a-z][\w-]*)/i;

/** What an icon's own markup calls it. */
function iconWord(control: Element): string | undefined {
  for (const element of [control, ...control.querySelectorAll("i, span, svg, use, img")].slice(0, 6)) {
    const source = element.getAttribute("href") ?? element.getAttribute("xlink:href") ?? element.getAttribute("src");
    const word =
      element.getAttribute("data-icon") ??
      ICON_CLASS.exec(element.getAttribute("class") ?? "")?.[1] ??
      (element === control || source?.startsWith("data:")
        ? undefined
        : /([\w-]+)(?:\.\w+)?$/.exec(source ?? "")?.[1]) ??
      element.getAttribute("data-testid");
    if (word) return word;
  }
  return undefined;
}

function textBeside(start: Node, direction: "previousSibling" | "nextSibling"): string | undefined {
  for (let node = start[direction], hops = 0; node && hops < 6; node = node[direction], hops++) {
    if (isElement(node) && (isControl(node) || node.querySelector("input, select, textarea, button"))) return undefined;
    const isShown = isElement(node) && !SILENT_TAGS.has(node.localName) && isRendered(node);
    const text = node instanceof Text ? squeeze(node.data) : isShown ? contentOf(node as Element) : "";
    if (text) return text;
  }
  return undefined;
}

/** The nearest text that tells a nameless control from others. */
export function nearText(control: Element, role: string): string | undefined {
  const icon = takesText(control) ? undefined : iconWord(control);
  if (icon) return shorten(icon, NEAR_LIMIT);
  const sides = ["previousSibling", "nextSibling"] as const;
  // A tick box stands before its caption; other fields stand after theirs.
  const [first, second] = role === "checkbox" || role === "radio" ? [sides[1], sides[0]] : sides;
  let element: Element | undefined = control;
  for (let level = 0; element && element !== document.body && level < 4; level++, element = parentOf(element)) {
    const text = textBeside(element, first) ?? textBeside(element, second);
    if (text) return shorten(text, NEAR_LIMIT);
  }
  return shorten(control.getAttribute("name") ?? control.id, NEAR_LIMIT) || undefined;
}
