/** The row or list item that a control sits in. It tells one "Delete" button from the next. */
export interface Item {
  /** Its pieces of text, in order. */
  texts: string[];
  /** The same as a reader sees them, where markup splits a name. Read only for a step, or with `keepsRecords`. */
  phrases?: string[];
  /** Those pieces that hold a word and that no neighbouring item has. */
  anchors: string[];
  /** Its texts in the columns that a table gives to names. Read only for a step. */
  nameParts?: string[];
  /** The application's own id for the record, where it shows one. */
  recordId?: string;
}

export function phrasesOf(item: Item | undefined): string[] {
  return item?.phrases ?? item?.texts ?? [];
}

/** A count, price, time or age, such as `2`, `$4.00` or `3 min ago`. Not `#17` or `Order 17`. */
const QUANTITY = /^[-+\p{Sc}\s]*\d/u;

function differOnlyInAmount(a: string, b: string): boolean {
  const shape = (text: string): string => text.replace(/\d[\d.,]*/g, "0");
  return QUANTITY.test(a) && shape(a) === shape(b);
}

/**
 * Whether two readings are of the same record. An item may gain or lose text, and its amounts may
 * change, as long as something that sets it apart from its neighbours stays.
 */
export function isSameItem(before: Item | undefined, now: Item | undefined): boolean {
  if (!before || !now) return before === now;
  if (before.recordId !== now.recordId) return false;
  if (before.texts.length === now.texts.length && before.texts.every((text, i) => text === now.texts[i])) return true;
  if (!before.anchors.some((anchor) => now.anchors.includes(anchor))) return false;

  const lost = before.texts.filter((text) => !now.texts.includes(text));
  const gained = now.texts.filter((text) => !before.texts.includes(text));
  return gained.length === 0 || lost.every((old) => gained.some((text) => differOnlyInAmount(old, text)));
}
