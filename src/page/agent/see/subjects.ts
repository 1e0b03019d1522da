/** What a control is for when it sits in no row: the title of its dialog or section, or the text beside it. */

import type { Item } from "../../../core/item.ts";
import { shorten, squeeze } from "../../../core/text.ts";
import { isElement } from "../dom.ts";
import { nearest } from "./ancestry.ts";
import { noteEdit, unedited } from "./edits.ts";
import { referencedBy } from "./names.ts";
import { Pieces, TEXT_LIMIT } from "./phrases.ts";
import { isControl } from "./roles.ts";

const DIALOG = 'dialog, [role="dialog"], [role="alertdialog"]';
const SECTION = `${DIALOG}, section, aside, [role="region"]`;
const HEADING = 'h1, h2, h3, h4, [role="heading"]';
/** A count or price in a title, as in `Cart (2)`, `Total: $4` or `3 items`. Not the number in `Order 17`. */
const AMOUNT = /(?<=^|[(:]\s?|\p{Sc})-?\d[\d.,]*/gu;
const SIBLING_REACH = 10;

/** Controls that stand in a list with no element around each entry. One stays so when it is the last. */
const listed = new WeakSet<Element>();

const textOf = (node: Node): string => shorten(squeeze(node.textContent ?? ""), TEXT_LIMIT);

function titleOf(control: Element): Element | undefined {
  const section = nearest(control, SECTION);
  if (!section) return undefined;
  const title =
    referencedBy(section, "aria-labelledby")[0] ??
    section.querySelector(HEADING) ??
    (section.matches(DIALOG) ? section.querySelector("p") : undefined);
  const isBelow = title && title.compareDocumentPosition(control) & Node.DOCUMENT_POSITION_FOLLOWING;
  return isBelow && !title.contains(control) ? title : undefined;
}

function siblingsOf(control: Element, side: "previousSibling" | "nextSibling"): Node[] {
  const siblings: Node[] = [];
  for (let node = control[side]; node && siblings.length < SIBLING_REACH; node = node[side]) siblings.push(node);
  return siblings;
}

function piecesOf(nodes: Node[], wantsPhrases: boolean): Pieces {
  const pieces = new Pieces(wantsPhrases);
  for (const node of nodes) {
    if (node instanceof Text) pieces.add(node.data);
    if (!isElement(node)) continue;
    pieces.cross(node);
    if (!isControl(node) && !node.matches("script, style")) pieces.add(node.textContent ?? "");
    pieces.cross(node);
  }
  return pieces;
}

function piecesOfEntry(control: Element, wantsPhrases: boolean): Pieces | undefined {
  const sides = [siblingsOf(control, "previousSibling"), siblingsOf(control, "nextSibling")];
  const isTwin = (node: Node): boolean =>
    node.nodeName === control.nodeName &&
    node.textContent === control.textContent &&
    (node as Element).ariaLabel === control.ariaLabel;
  if (!listed.has(control) && !sides.flat().some(isTwin)) return undefined;
  listed.add(control);
  const entries = sides.map((nodes, side) => {
    const end = nodes.findIndex((node) => isTwin(node) || /^[BH]R$/.test(node.nodeName));
    const own = end < 0 ? nodes : nodes.slice(0, end);
    return piecesOf(side === 0 ? own.reverse() : own, wantsPhrases);
  });
  return entries.find(({ texts }) => texts.length > 0);
}

export function subjectOf(control: Element, role: string, wantsPhrases = false): Item | undefined {
  if (role === "link") return undefined;
  const pieces = role === "button" && control.textContent ? piecesOfEntry(control, wantsPhrases) : undefined;
  if (pieces) {
    const { texts, phrases } = pieces;
    return { texts, phrases, anchors: texts.filter((text) => /\p{L}/u.test(text)) };
  }
  const title = titleOf(control);
  return title && { texts: [unedited(title, textOf(title)).replace(AMOUNT, "#")], anchors: [] };
}

/** A title that mirrors a field changes as that is typed in. Call the result once the typing has settled. */
export function excuseTitleOf(field: Element): () => void {
  const title = titleOf(field);
  const original = title && unedited(title, textOf(title));
  return () => title && noteEdit(title, original as string, textOf(title));
}
