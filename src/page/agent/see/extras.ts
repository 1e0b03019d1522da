/** What a look gives only when its scope asks for it. */

import { centreOf } from "../../../core/geometry.ts";
import type { Layer } from "../../../core/node.ts";
import type { Scope } from "../../../core/surface.ts";
import { withoutPasswordParameters } from "../../../core/text.ts";
import { closest, elementAt, holds, parentOf, viewport } from "../dom.ts";
import { keyOf } from "../registry.ts";
import { controlBehind, type Draft } from "./draft.ts";
import { optionLabel } from "./fields.ts";

const isPlaced = (element: Element, position: string): boolean => getComputedStyle(element).position === position;

/** Some banners float as a whole, and keep their buttons in a sticky row. */
function floatingBoxOf(element: Element): Element | undefined {
  const isDialog = (box: Element): boolean => box.matches('dialog, [role="dialog"], [role="alertdialog"]');
  const isInBody = (box: Element): boolean => box !== document.body && parentOf(box) !== undefined;
  return (
    closest(element, (box) => isInBody(box) && (isDialog(box) || isPlaced(box, "fixed"))) ??
    closest(element, (box) => isPlaced(box, "sticky"))
  );
}

function layerOf(element: Element, middle: Element | undefined): Layer | undefined {
  const box = floatingBoxOf(element);
  return box && { id: keyOf(box), isCentral: holds(box, middle) };
}

export function addExtras(drafts: Draft[], { layers, everyOption, addresses }: Scope): void {
  if (!layers && !everyOption && !addresses) return;
  const middle = layers ? elementAt(centreOf(viewport())) : undefined;
  for (const draft of drafts) {
    const { source, options } = draft;
    if (layers) draft.layer = layerOf(source, middle);
    if (addresses && source instanceof HTMLAnchorElement && /^(https?|mailto|tel):/.test(source.href))
      draft.value = withoutPasswordParameters(source.href);
    if (everyOption && options) {
      const all = [...(controlBehind(source) as HTMLSelectElement).options];
      options.labels = all.filter((option) => !option.matches(":disabled, [hidden]")).map(optionLabel);
    }
  }
}
