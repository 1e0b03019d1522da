import { phrasesOf } from "../core/item.ts";
import { labelInContext } from "../core/lines.ts";
import { CHECKABLE_ROLES, flatten, type UiNode } from "../core/node.ts";
import { endsInDenial, fold, joins } from "../core/search.ts";

/** An element in the snapshot's own words: `button "Delete" in "Alice"`. */
export interface Description {
  role?: string;
  name: string;
  /** Text of the row or item that it sits in. */
  context?: string;
}

/** What the element is wanted for, which tells a field from a button of the same name. */
export type Purpose = "point" | "type" | "check" | "select" | "option" | "read";

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const FORM = new RegExp(String.raw`^(?:([a-z]+)\s+)?(?:near\s+)?(${QUOTED})(?:\s+in\s+(${QUOTED}))?$`);
const NAMELESS_FORM = new RegExp(String.raw`^([a-z]+)\s+in\s+(${QUOTED})$`);
const LINE_START = new RegExp(String.raw`^(?:([a-z]+)\b\s*)?(?:near\s+)?(${QUOTED})?(?:\s*in\s+(${QUOTED}))?`);
const COMMON_ROLES =
  /^(button|link|textbox|searchbox|checkbox|radio|switch|combobox|listbox|option|tab|menuitem|slider|spinbutton|clickable|row|region|dialog|iframe|img)(?:\s+(.+))?$/s;
const FIELD_ROLES = new Set(["textbox", "searchbox", "combobox", "spinbutton"]);

function unquote(quoted: string): string {
  try {
    return JSON.parse(quoted);
  } catch {
    return quoted.slice(1, -1);
  }
}

/** The ways to read a description, the likeliest first. */
export function parseDescription(on: string): Description[] {
  const text = on.trim();
  const [, role, name, context] = FORM.exec(text) ?? [];
  if (name)
    return [{ role, name: unquote(name), context: context && unquote(context) }, ...(role ? [{ name: text }] : [])];
  const [, nameless, within] = NAMELESS_FORM.exec(text) ?? [];
  if (within) return [{ name: text }, { role: nameless, name: "", context: unquote(within) }];
  const [, bareRole, rest = ""] = COMMON_ROLES.exec(text) ?? [];
  return [{ name: text }, ...(bareRole ? [{ role: bareRole, name: rest.replace(/^'(.*)'$/s, "$1") }] : [])];
}

/** Whether `part` stands in `whole` as whole words, so that "Item 1" does not fit "Item 10". */
export function holdsWords(whole: string, part: string): boolean {
  for (let at = whole.indexOf(part); at >= 0 && part; at = whole.indexOf(part, at + 1)) {
    if (endsInDenial(whole.slice(0, at))) continue;
    if (!joins(whole[at - 1], part[0]) && !joins(part.at(-1), whole[at + part.length])) return true;
  }
  return false;
}

/** The name in the words that follow a number. */
export function nameIn(label: string): string {
  const [, , name] = LINE_START.exec(label) ?? [];
  return name ? unquote(name) : label;
}

/** Whether the words that follow a number, as in `[2] button "Keep" focused`, describe the element of that number. */
export function agreesWith(node: UiNode, label: string, asShown: (text: string) => string): boolean {
  const [, word, name, context] = LINE_START.exec(label) ?? [];
  const holds = (texts: (string | undefined)[], given: string): boolean => {
    const [whole, part] = [fold(asShown(texts.filter(Boolean).join(" "))), fold(given)];
    // A snapshot cuts a long name, and ends it with an ellipsis.
    return part === "" || holdsWords(whole, part) || (given.endsWith("…") && whole.includes(fold(given.slice(0, -1))));
  };
  const names = [node.name, node.near, ...(node.cells ?? [])];
  const isRole = !word || word === node.role || (FIELD_ROLES.has(word) && FIELD_ROLES.has(node.role));
  const isInContext =
    !context || holds(phrasesOf(node.item), unquote(context)) || holds([labelInContext(node)], unquote(context));
  if (name) return isRole && holds(names, unquote(name)) && isInContext;
  // With no quoted name it is a bare name, a role and a bare name, or the line of a control that has no name.
  if (word === node.role && !node.name) return isInContext;
  const bare = label.replace(new RegExp(`^${node.role}(\\s+|$)`), "").replace(/^'(.*)'$/s, "$1");
  const isParaphrase = holdsWords(fold(label), fold(node.name));
  return holds(names, label) || holds(names, bare) || isParaphrase || (context !== undefined && isRole && isInContext);
}

const SUITS: Record<Purpose, (node: UiNode) => boolean | undefined> = {
  point: (node) => node.actionable,
  read: (node) => node.children !== undefined || node.actionable,
  type: (node) => node.editable,
  check: (node) => CHECKABLE_ROLES.has(node.role),
  select: (node) => node.role === "combobox" || node.role === "listbox",
  option: (node) => node.role === "option" || node.role.startsWith("menuitem") || node.role === "treeitem",
};

const EXACT = 0;
const FOLDED = 1;
const PARTIAL = 2;

function closeness(node: UiNode, name: string): number | undefined {
  const texts = node.cells ? [...node.cells, node.cells.join(" ")] : [node.name || (node.near ?? "")];
  if (name === "" || texts.includes(name)) return EXACT;
  // A label's colon, its star for "required" or a menu's dots are no part of its name.
  const bare = (text: string): string => fold(text).replace(/\s*([:*]+|\.\.\.)\s*$/, "");
  if (texts.some((text) => bare(text) === bare(name))) return FOLDED;
  return texts.some((text) => holdsWords(fold(text), fold(name))) ? PARTIAL : undefined;
}

export function fitsOnlyInPart(node: UiNode, name: string): boolean {
  return closeness(node, name) === PARTIAL;
}

/** By whole cells: "Ann" is not the row of "Mary Ann". */
export function isInRow({ item }: UiNode, context: string | undefined): boolean {
  if (context === undefined) return true;
  const texts = phrasesOf(item).map(fold);
  return texts.some((_, from) =>
    texts.slice(from).some((_, more) => texts.slice(from, from + more + 1).join(" ") === fold(context)),
  );
}

/** The nodes that fit best; several when they fit equally. `near` are those that only resemble it. */
export function bestMatches(
  roots: UiNode[],
  { role, name, context }: Description,
  purpose: Purpose,
): { best: UiNode[]; near: UiNode[] } {
  const all = flatten(roots).filter((node) => node.key !== undefined);
  const hasRole = (node: UiNode): boolean =>
    !role || node.role === role || (role === "textbox" && node.editable === true && FIELD_ROLES.has(node.role));
  const isInContext = ({ item }: UiNode): boolean =>
    context === undefined ||
    [item?.texts, item?.phrases].some((texts) => texts && holdsWords(fold(texts.join(" ")), fold(context)));
  const possible = all
    .filter((node) => hasRole(node) && isInContext(node))
    .map((node) => ({ node, rank: closeness(node, name) }));
  // One cell is not enough to win: "Ann" may be the owner in another's row.
  const isWholeRow = ({ item, name: own }: UiNode): boolean =>
    fold(
      phrasesOf(item)
        .filter((text) => text !== own)
        .join(" "),
    ) === fold(context ?? "");
  const inWholeRow = context ? possible.filter(({ node, rank }) => rank !== undefined && isWholeRow(node)) : [];
  const ranked = inWholeRow.length > 0 ? inWholeRow : possible;
  const closest = (test: (node: UiNode) => boolean | undefined): { rank: number; nodes: UiNode[] } | undefined =>
    [EXACT, FOLDED, PARTIAL]
      .map((rank) => ({
        rank,
        nodes: ranked.filter((entry) => entry.rank === rank && test(entry.node)).map((entry) => entry.node),
      }))
      .find(({ nodes }) => nodes.length > 0);

  const suited = closest(SUITS[purpose]);
  const control = suited ?? (purpose === "option" ? undefined : closest((node) => node.actionable));
  const other =
    purpose === "point" || purpose === "read" || purpose === "option"
      ? closest((node) => !node.actionable && (role !== undefined || node.role !== "heading" || !control))
      : undefined;
  // Text that fits exactly may be a control that we could not tell as one, so a looser control does not win over it.
  const isContested = control?.rank === PARTIAL && other && other.rank < PARTIAL && purpose === "point";
  const best = isContested ? [...other.nodes, ...control.nodes] : (control ?? other)?.nodes;
  const fitting = new Set(best);
  const holdsAnother = (node: UiNode): boolean => flatten(node.children ?? []).some((inner) => fitting.has(inner));
  return { best: [...fitting].filter((node) => !holdsAnother(node)), near: all.filter((node) => node.actionable) };
}
