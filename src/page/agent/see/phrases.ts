/** Markup splits a name where a reader sees no gap: `Mary <b>Ann</b>`, a search's highlight, a template's two variables. */

import { shorten, squeeze } from "../../../core/text.ts";

export const TEXT_LIMIT = 200;
/** Not a link: its text is a name or a command of its own, as in `Invoice <a>INV-17</a>` and `Ann <a>Follow</a>`. */
const DRESSING = new Set(["b", "strong", "i", "em", "u", "mark", "span", "font", "bdi"]);
const SEPARATOR = /[·•|–—-]/;
/** Not a bare number, which names a record, as in `Order <b>17</b>`. */
const AMOUNT_WITH_UNIT = /^\p{Sc}|^\d[\d.,]*\s+\p{L}/u;
const WIDEST_UNSEEN_GAP = 2;

/** Where a piece of text may run on from the one before it. */
interface Seam {
  space: string;
  crossed: Element[];
}

/** A separator ends a name, and so does an amount such as `$4` or `3 min ago`, which may change. */
function readsOn(before: string, space: string, after: string): boolean {
  return !space || !(SEPARATOR.test(before.slice(-1) + after.slice(0, 1)) || AMOUNT_WITH_UNIT.test(after));
}

/** Colour and weight say nothing, since a highlight has its own too. */
function isSetApart(element: Element): boolean {
  const { display, fontSize, marginLeft, marginRight, paddingLeft } = getComputedStyle(element);
  const gaps = [marginLeft, marginRight, ...(element.localName === "mark" ? [] : [paddingLeft])];
  return (
    display !== "inline" ||
    gaps.some((gap) => Number.parseFloat(gap) > WIDEST_UNSEEN_GAP) ||
    fontSize !== getComputedStyle(element.parentElement ?? element).fontSize
  );
}

/** Gathers pieces of text, in the order of the document. */
export class Pieces {
  readonly texts: string[] = [];
  private readonly seams: Seam[] = [];
  private open?: Seam;

  /** Joining them is too dear for every row of a snapshot. */
  constructor(private readonly wantsPhrases = false) {}

  /** The start or end of an element. */
  cross(element: Element): void {
    if (this.open && DRESSING.has(element.localName)) this.open.crossed.push(element);
    else this.open = undefined;
  }

  add(raw: string): void {
    const { texts, open } = this;
    if (open && /^\s/.test(raw)) open.space = " ";
    const text = squeeze(raw);
    if (!text) return;
    if (open) this.seams[texts.length] = open;
    texts.push(shorten(text, TEXT_LIMIT));
    if (this.wantsPhrases) this.open = { space: /\s/.test(raw.slice(-1)) ? " " : "", crossed: [] };
  }

  /** The pieces as a reader joins them, if any run on. */
  get phrases(): string[] | undefined {
    if (this.seams.length === 0) return undefined;
    const phrases: string[] = [];
    for (const [at, text] of this.texts.entries()) {
      const seam = this.seams[at];
      const runsOn = seam && readsOn(phrases.at(-1) ?? "", seam.space, text) && !seam.crossed.some(isSetApart);
      phrases.push(runsOn ? shorten(phrases.pop() + seam.space + text, TEXT_LIMIT) : text);
    }
    return phrases.length < this.texts.length ? phrases : undefined;
  }
}
