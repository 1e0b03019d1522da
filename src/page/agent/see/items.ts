import type { Item } from "../../../core/item.ts";
import { shorten } from "../../../core/text.ts";
import { childrenOf, holds, isElement, parentOf, shadowOf } from "../dom.ts";
import { nearest } from "./ancestry.ts";
import { KEY_CATCHING_EDITOR } from "./code-editors.ts";
import { unedited } from "./edits.ts";
import { nameOf } from "./names.ts";
import { isPassword } from "./passwords.ts";
import { Pieces, TEXT_LIMIT } from "./phrases.ts";
import { isTextField, type TextField, takesText } from "./text-fields.ts";

const MAX_TEXTS = 40;
/** Something that holds more than `MAX_TEXTS` is a section, known by how it starts. */
const SECTION_TEXTS = 3;
const NEIGHBOURS = 12;
const MAX_TWIN_DEPTH = 6;

const STATED_ITEM = 'tr, li, article, [role="row"], [role="listitem"], [role="article"], [role="treeitem"]';
const NOT_ITS_TEXT =
  'script, style, select, textarea, [role="menu"], [role="tooltip"], [role="group"]:has([role="treeitem"])';
const MAY_NOT_BE_ITS_TEXT = `script, style, select, textarea, input, [role], [contenteditable], ${KEY_CATCHING_EDITOR}`;
const CELL = 'td, th, [role$="cell"]';
const NAMING_FIELD =
  'textarea, input:is(:not([type]), [type="text"], [type="email"], [type="tel"], [type="url"], [type="number"])';
const MAX_ITEM_PARTS = 20;
const RECORD_ID_ATTRIBUTES = ["data-id", "data-key", "data-row-key", "data-row-id", "data-item-id"];

const TWIN_REACH = 3;
/** A name as short as this is a verb or a state, and does not say which record it is for. */
const GENERIC_NAME = 16;

/** Items with no markup that says so. */
const repeatedItems = new WeakSet<Element>();
/** A control keeps its item when that item's neighbours are gone. */
const knownItems = new WeakMap<Element, Element>();

export function isRepeatedItem(element: Element): boolean {
  return repeatedItems.has(element);
}

function neighboursOf(box: Element, reach: number): Element[] {
  const neighbours: Element[] = [];
  for (const direction of ["previousElementSibling", "nextElementSibling"] as const) {
    let neighbour = box[direction];
    for (let i = 0; neighbour && i < reach; i++, neighbour = neighbour[direction]) neighbours.push(neighbour);
  }
  return neighbours;
}

/** The element that stands in `other` where `control` stands in `box`. */
function counterpartIn(other: Element, box: Element, control: Element): Element | undefined {
  const parent = control.parentElement;
  if (control === box || !parent) return control === box ? other : undefined;
  let counterpart = counterpartIn(other, box, parent)?.firstElementChild;
  for (let sibling = control.previousElementSibling; sibling && counterpart; sibling = sibling.previousElementSibling) {
    counterpart = counterpart.nextElementSibling;
  }
  return counterpart ?? undefined;
}

/** Whether a neighbour of `box` has a control like this one: the mark of a list that is built of plain boxes. */
function hasTwin(box: Element, control: Element, role: string, name: string): boolean {
  const tag = control.localName;
  const isTwin = (other: Element | undefined): boolean =>
    other?.localName === tag && other.textContent === control.textContent && nameOf(other, role) === name;
  return neighboursOf(box, role === "link" ? 1 : TWIN_REACH).some((neighbour) => {
    if (neighbour.localName !== box.localName) return false;
    const counterpart = counterpartIn(neighbour, box, control);
    if (isTwin(counterpart)) return true;
    if (role === "link" || neighbour.classList[0] !== box.classList[0]) return false;
    // Rows need not be in the same state ("Follow", "Unfollow"), nor have the same parts.
    if (role === "button" && name.length <= GENERIC_NAME && box.className && counterpart?.localName === tag)
      return true;
    const likes = shadowOf(neighbour)?.querySelectorAll(tag) ?? neighbour.getElementsByTagName(tag);
    return !likes[8] && [...likes].some(isTwin);
  });
}

function findItem(control: Element, role: string, name: string): Element | undefined {
  let depth = 0;
  const outwards = (box: Element): Element | undefined =>
    ++depth < MAX_TWIN_DEPTH ? parentOf(box) : nearest(parentOf(box), STATED_ITEM);
  for (let box = parentOf(control); box && box !== document.body; box = outwards(box)) {
    const isStated = box.matches(STATED_ITEM);
    if (isStated && role === "link") return box;
    const mayRepeat = !isStated && !box.matches(CELL) && !box.children[MAX_ITEM_PARTS];
    if (!isStated && !(mayRepeat && hasTwin(box, control, role, name))) continue;
    // An entry of a toolbar or menu holds nothing but its control; the record is further out.
    const own = piecesIn(control).texts;
    const saysMore = (text: string): boolean => !own.includes(text) && /[\p{L}\p{N}]/u.test(text);
    if (!piecesIn(box).texts.some(saysMore) && !namingFieldsIn(box).some((field) => field !== control)) continue;
    if (!isStated) repeatedItems.add(box);
    return box;
  }
  return undefined;
}

/** The row or list item that a control belongs to. */
export function itemAround(control: Element, role: string, name: string): Element | undefined {
  if (role === "row") return control;
  const known = knownItems.get(control);
  const item = known && holds(known, control) ? known : findItem(control, role, name);
  if (item) knownItems.set(control, item);
  return item;
}

function namingFieldsIn(box: Element): TextField[] {
  return [...box.querySelectorAll<TextField>(NAMING_FIELD)].slice(0, MAX_TEXTS).filter((field) => !isPassword(field));
}

function valuesIn(box: Element): string[] {
  return namingFieldsIn(box).flatMap((field) => shorten(unedited(field, field.value), TEXT_LIMIT) || []);
}

function piecesIn(box: Element, wantsPhrases = false): Pieces {
  const pieces = new Pieces(wantsPhrases);
  collectTexts(box, pieces);
  return pieces;
}

export function phrasesIn(box: Element): string[] {
  const { phrases, texts } = piecesIn(box, true);
  return phrases ?? texts;
}

function namingPiecesIn(box: Element, wantsPhrases = false): Pieces {
  const pieces = piecesIn(box, wantsPhrases);
  if (pieces.texts.length > MAX_TEXTS) pieces.texts.length = SECTION_TEXTS;
  return pieces;
}

function collectTexts(element: Element, pieces: Pieces): void {
  for (const child of childrenOf(element)) {
    if (pieces.texts.length > MAX_TEXTS) return;
    if (child instanceof Text) pieces.add(child.data);
    if (!isElement(child)) continue;
    pieces.cross(child);
    if (child.localName === "img") pieces.add((child as HTMLImageElement).alt);
    else if (!child.matches(MAY_NOT_BE_ITS_TEXT)) collectTexts(child, pieces);
    else if (isTextField(child) && (child.readOnly || child.disabled) && !isPassword(child)) pieces.add(child.value);
    else if (!takesText(child) && !child.matches(NOT_ITS_TEXT)) collectTexts(child, pieces);
    pieces.cross(child);
  }
}

/** Reads items. It remembers what it has read, so it serves one look at the page. */
export class ItemReader {
  private readonly texts = new Map<Element, string[]>();
  private readonly wholeTexts = new Map<Element, string>();
  private readonly items = new Map<Element, Item>();

  constructor(private readonly wantsPhrases = false) {}

  read(box: Element): Item {
    let item = this.items.get(box);
    if (!item) {
      const neighbours = neighboursOf(box, NEIGHBOURS);
      const anchorsAmong = (own: string[], has: (neighbour: Element, text: string) => boolean): string[] =>
        own.filter((text) => /\p{L}/u.test(text) && !neighbours.some((other) => has(other, text)));
      let texts = this.textsOf(box);
      let phrases = this.wantsPhrases ? namingPiecesIn(box, true).phrases : undefined;
      let anchors = anchorsAmong(texts, (other, text) => this.shares(box, other, text));
      // In a grid of fields, their values are all that names the row.
      if (anchors.length === 0 || neighbours.length === 0) {
        const values = valuesIn(box);
        texts = [...values, ...texts];
        phrases &&= [...values, ...phrases];
        anchors = [...anchors, ...anchorsAmong(values, (other, value) => valuesIn(other).includes(value))];
      }
      const recordId = RECORD_ID_ATTRIBUTES.map((name) => box.getAttribute(name)).find(Boolean) ?? undefined;
      item = { texts, phrases, anchors, recordId };
      this.items.set(box, item);
    }
    return item;
  }

  /** Spares reading a neighbour piece by piece, where its text as a whole rules the piece out. */
  private shares(box: Element, other: Element, text: string): boolean {
    const mayShare = this.wholeTextOf(other).includes(text) || !this.wholeTextOf(box).includes(text);
    return mayShare && this.textsOf(other).includes(text);
  }

  private wholeTextOf(box: Element): string {
    const text = this.wholeTexts.get(box) ?? box.textContent ?? "";
    this.wholeTexts.set(box, text);
    return text;
  }

  private textsOf(box: Element): string[] {
    const texts = this.texts.get(box) ?? namingPiecesIn(box).texts;
    this.texts.set(box, texts);
    return texts;
  }
}
