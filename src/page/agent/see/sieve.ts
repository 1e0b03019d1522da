/** Lets a search of a long document pass over the blocks that cannot hold its text. */

import { fold } from "../../../core/search.ts";
import { ancestorsOf, flowsInline } from "../dom.ts";
import { allShadowRoots } from "../shadow-roots.ts";

/** A part with less text than this is read whole, so that a match has its context. */
const SMALL_TEXT = 2000;
const LEAST_ELEMENTS = 1000;
/** What these say is not in their text. */
const SILENT_SOURCES =
  'input, textarea, select, iframe, frame, canvas, embed, object, [aria-labelledby], dialog, [role$="dialog"]';
const NAMING_ATTRIBUTES = ["aria-label", "alt", "title", "placeholder"];
/** An icon is called after one of these. */
const ICON_ATTRIBUTES = ["data-icon", "data-testid", "src"];
const ICON_TAGS = ":is(button, i, span, svg, use, img)";

export class Sieve {
  private readonly dropped = new Set<Element>();

  private constructor(
    private readonly word: string,
    private readonly kept: Set<Element>,
  ) {
    this.sift(document.body);
  }

  /** Gives nothing where it would not pay, or where text may hide from it. */
  static for(find: string): Sieve | undefined {
    const [word] = (fold(find).match(/[\p{L}\p{N}]+/gu) ?? []).sort((a, b) => b.length - a.length);
    const roots = allShadowRoots();
    if (!word || !roots || !document.body?.getElementsByTagName("*")[LEAST_ELEMENTS]) return undefined;
    // A selector ignores the case of ASCII letters only.
    const holdsWord = (name: string): string => (/^\w+$/.test(word) ? `[${name}*="${word}" i]` : `[${name}]`);
    const selector = [
      SILENT_SOURCES,
      ...[...NAMING_ATTRIBUTES, ...ICON_ATTRIBUTES].map(holdsWord),
      `${ICON_TAGS}:is([class*="-${word}" i], [*|href*="${word}" i])`,
    ];
    const sources = [...document.querySelectorAll(selector.join()), ...roots.map(({ host }) => host)];
    return new Sieve(word, new Set(sources.flatMap(ancestorsOf)));
  }

  drops(element: Element): boolean {
    return this.dropped.has(element);
  }

  private sift(parent: Element): void {
    if (parent.matches('tr, [role="row"], a, button, label, [contenteditable], h1, h2, h3, h4')) return;
    const parts: { child: Element; isLarge: boolean; mayHold: boolean }[] = [];
    let length = 0;
    for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
      const text = child.textContent ?? "";
      length += text.length;
      const mayHold = this.kept.has(child) || fold(text).includes(this.word);
      parts.push({ child, isLarge: text.length >= SMALL_TEXT, mayHold });
    }
    if (length < SMALL_TEXT) return;
    parts.forEach(({ child, isLarge, mayHold }, i) => {
      // A phrase may run on into the next block, and a nameless control goes by the text beside it.
      const isNeighbour = parts[i - 1]?.mayHold || parts[i + 1]?.mayHold;
      if (isLarge && mayHold) this.sift(child);
      else if (!mayHold && (isLarge || !isNeighbour) && !flowsInline(getComputedStyle(child).display))
        this.dropped.add(child);
    });
  }
}
