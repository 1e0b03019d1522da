/** Markup splits a name where a reader sees no gap: `Mary <b>Ann</b>`, a search's highlight, a template's two variables. */

import { shorten, squeeze } from "../../../core/text.ts";

const TEXT_LIMIT = 200;
const DRESSING = new Set(["b", "strong", "i", "em", "u", "mark", "span", "font", "bdi"]);

/** A number beside a word stays a piece of its own, as it may be an amount that changes. */
function readsOn(before: string, space: string, after: string): boolean {
  const [end, start] = [before.slice(-2), after.slice(0, 2)];
  return space
    ? /[\p{L}\p{M}]$/u.test(end) && /^\p{L}/u.test(start)
    : /[\p{L}\p{M}\p{N}][.@_'’-]?$/u.test(end) && /^[.@_'’-]?[\p{L}\p{M}\p{N}]/u.test(start);
}

function leavesNoGap(element: Element): boolean {
  if (!DRESSING.has(element.localName)) return false;
  const { display, marginLeft, marginRight, paddingLeft } = getComputedStyle(element);
  const gaps = [marginLeft, marginRight, ...(element.localName === "mark" ? [] : [paddingLeft])];
  return display === "inline" && gaps.every((gap) => gap === "0px");
}

/** Gathers text, in the order of the document, into the pieces that a reader sees. */
export class Phrases {
  readonly texts: string[] = [];
  private space = "";
  private readonly crossed: Element[] = [];

  /** The start or end of an element. */
  cross(element: Element): void {
    this.crossed.push(element);
  }

  add(raw: string): void {
    const { texts, crossed } = this;
    if (/^\s/.test(raw)) this.space = " ";
    const text = squeeze(raw);
    if (!text) return;
    // Two elements side by side are two fields of the record.
    const isBeside = crossed.filter(({ localName }) => localName !== "mark").length <= 1;
    const runsOn = isBeside && readsOn(texts.at(-1) ?? "", this.space, text) && crossed.every(leavesNoGap);
    texts.push(shorten(runsOn ? texts.pop() + this.space + text : text, TEXT_LIMIT));
    this.space = /\s/.test(raw.slice(-1)) ? " " : "";
    crossed.length = 0;
  }
}
