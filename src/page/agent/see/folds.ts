/** What a closed section or list holds. It is given as plain text, since it cannot be acted on until it is opened. */

import { flatten } from "../../../core/node.ts";
import { findText } from "../../../core/search.ts";
import { squeeze } from "../../../core/text.ts";
import type { Draft } from "./draft.ts";
import { optionLabel } from "./fields.ts";

function textBeside(summary: Element): Draft[] {
  const others = [...(summary.parentNode?.childNodes ?? [])].filter(
    (node) => node !== summary && !/^(#comment|SCRIPT|STYLE)$/.test(node.nodeName),
  );
  const name = squeeze(others.map((node) => node.textContent).join(" "));
  return name ? [{ source: summary, role: "text", name }] : [];
}

export function unfold(drafts: Draft[], find: string | undefined): void {
  for (const draft of flatten(drafts)) {
    const { source } = draft;
    let inside: Draft[] = [];
    if (draft.role === "button" && source.matches("details:not([open]) > summary")) inside = textBeside(source);
    else if (draft.options && find !== undefined) {
      const others = [...((source as HTMLSelectElement).options ?? [])].filter((option) => !option.selected);
      const options = others.map((option): Draft => ({ source: option, role: "option", name: optionLabel(option) }));
      inside = [...findText(options, find).nodes];
    }
    if (inside.length > 0) draft.children = [...(draft.children ?? []), ...inside];
  }
}
