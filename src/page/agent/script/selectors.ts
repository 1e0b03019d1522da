/** The elements of this document that a selector names. */

import { HandeyeError } from "../../../core/errors.ts";
import type { Selector, TextPattern } from "../../../core/scripting.ts";
import { fold } from "../../../core/search.ts";
import { quote, squeeze } from "../../../core/text.ts";
import { isElement, shadowOf } from "../dom.ts";
import { labelsOf } from "../labels.ts";
import { findElement } from "../registry.ts";
import { nameOf, referencedBy } from "../see/names.ts";
import { roleOf } from "../see/roles.ts";

/** Roles that a snapshot has no use for. */
const FURTHER_ROLES: Record<string, string> = {
  ...{ table: "table", td: "cell", th: "columnheader", ul: "list", ol: "list", p: "paragraph", output: "status" },
  ...{ nav: "navigation", main: "main", form: "form", aside: "complementary", section: "region" },
  ...{ header: "banner", footer: "contentinfo" },
};
const ATTRIBUTES = { placeholder: "placeholder", title: "title", alt: "alt", testId: "data-testid" };

export function fits(text: string, pattern: TextPattern): boolean {
  if ("source" in pattern) return new RegExp(pattern.source, pattern.flags).test(squeeze(text));
  return pattern.isExact ? squeeze(text) === squeeze(pattern.text) : fold(text).includes(fold(pattern.text));
}

/** The document's own come first, so that a search for one element mostly ends before the shadow roots are sought. */
export function* matching(css: string, root: Document | ShadowRoot = document): Generator<Element> {
  yield* root.querySelectorAll(css);
  for (const element of root.querySelectorAll("*")) {
    const shadow = shadowOf(element);
    if (shadow) yield* matching(css, shadow);
  }
}

function* having(css: string, test: (element: Element) => boolean): Generator<Element> {
  for (const element of matching(css)) if (test(element)) yield element;
}

function byXpath(path: string): Element[] {
  const found = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  return Array.from({ length: found.snapshotLength }, (_, at) => found.snapshotItem(at) as Node).flatMap((node) =>
    isElement(node) ? node : (node.parentElement ?? (node as Attr).ownerElement ?? []),
  );
}

function ownTextOf(element: Element): string {
  const isButton = element.matches('input:is([type="submit"], [type="button"], [type="reset"])');
  return isButton ? (element as HTMLInputElement).value : (element.textContent ?? "");
}

/** The innermost that hold it. */
function byText(pattern: TextPattern): Iterable<Element> {
  const holds = (element: Element): boolean => fits(ownTextOf(element), pattern);
  const css = ":not(html, head, head *, body, script, style, template, noscript, textarea)";
  return having(css, (element) => holds(element) && ![...element.children].some(holds));
}

function labelTextsOf(element: Element): string[] {
  const labels = [...labelsOf(element), ...referencedBy(element, "aria-labelledby")];
  return labels.length > 0 || element.ariaLabel ? [nameOf(element, roleOf(element) ?? "group")] : [];
}

function byRole(role: string, pattern: TextPattern | undefined): Iterable<Element> {
  const hasRole = (element: Element): boolean =>
    (roleOf(element) ?? element.getAttribute("role") ?? FURTHER_ROLES[element.localName]) === role;
  return having("*", (element) => hasRole(element) && (!pattern || fits(nameOf(element, role), pattern)));
}

function check(kind: string, value: string, tryIt: () => unknown): void {
  try {
    tryIt();
  } catch {
    throw new HandeyeError(
      `${quote(value, 100)} is not valid ${kind}; to find by words, use uiv.getByText or uiv.getByRole`,
    );
  }
}

export function selected(selector: Selector): Iterable<Element> {
  switch (selector.by) {
    case "css":
      check("CSS", selector.value, () => document.createDocumentFragment().querySelector(selector.value));
      return matching(selector.value);
    case "xpath":
      check("XPath", selector.value, () => document.createExpression(selector.value));
      return byXpath(selector.value);
    case "id":
    case "name":
      return matching(`[${selector.by}="${CSS.escape(selector.value)}"]`);
    case "key":
      return [findElement(selector.value) ?? []].flat();
    case "link":
      return having("a", (link) => fits(link.textContent ?? "", selector.pattern));
    case "text":
      return byText(selector.pattern);
    case "label":
      return having("input, select, textarea, button, [aria-label], [aria-labelledby]", (element) =>
        labelTextsOf(element).some((text) => fits(text, selector.pattern)),
      );
    case "role":
      return byRole(selector.role, selector.pattern);
    default: {
      const name = ATTRIBUTES[selector.by];
      return having(`[${name}]`, (element) => fits(element.getAttribute(name) ?? "", selector.pattern));
    }
  }
}
