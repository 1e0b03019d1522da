/** A table may spread a name over several columns, and only their titles tell it from a name beside a state. */

import { squeeze } from "../../../core/text.ts";
import { phrasesIn } from "./items.ts";

const TABLE = 'table, [role="table"], [role="grid"], [role="treegrid"]';
const TITLE = 'th, [role="columnheader"]';
const NAME_TITLE = /name\b|^(first|middle|last|initials?)$|\b(pr[eé]|cog|sobre)?nom(e|bre)?\b|apellido|naam|[姓名]/i;

/** The row's texts under the titles that speak of a name, if any does. */
export function namePartsOf(row: Element): string[] | undefined {
  const head = row.closest(TABLE)?.querySelector('tr, [role="row"]');
  if (!head || head === row || head.childElementCount !== row.childElementCount) return undefined;
  const cells = [...head.children].flatMap((title, at) =>
    title.matches(TITLE) && NAME_TITLE.test(squeeze(title.textContent ?? "")) ? (row.children[at] ?? []) : [],
  );
  return cells.length > 0 ? cells.flatMap(phrasesIn) : undefined;
}
