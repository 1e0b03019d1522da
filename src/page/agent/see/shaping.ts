/** Turns what was found inside an element into that element's own lines. */

import { flatten } from "../../../core/node.ts";
import { squeeze } from "../../../core/text.ts";
import type { Draft } from "./draft.ts";
import { nameOf } from "./names.ts";

/** A cell with more in it than this belongs to a table that only lays out the page. */
const MOST_LINES_IN_CELL = 12;

const isText = (draft: Draft): boolean => draft.role === "text" && !draft.actionable;
const bare = (text: string): string => text.toLowerCase().replace(/[\s\p{Co}]+/gu, "");
const textOf = (drafts: Draft[]): string => squeeze(drafts.map((draft) => draft.name).join(" "));

/** A control keeps the controls inside it, and any text that its name does not cover. */
export function shapeControl(control: Draft, inside: Draft[]): Draft[] {
  const said = bare(control.name + (control.value ?? ""));
  // A listener on a mere wrapper of real controls adds nothing to them.
  const isWrapper =
    inside.some((draft) => draft.actionable && draft.role !== "clickable") && inside.every((draft) => draft.actionable);
  const repeatsInner = inside.length === 1 && inside[0]?.actionable && bare(inside[0].name) === said;
  if (control.role === "clickable" && (isWrapper || repeatsInner) && !(control.source as HTMLElement).draggable)
    return inside;

  const children = inside.filter((draft) => {
    const text = bare(draft.name);
    if (draft.children || draft.role === "iframe") return true;
    if (draft.actionable)
      return draft.role !== "clickable" || (text !== said && (text !== "" || draft.near !== control.near));
    return text.length > 1 && !said.includes(text);
  });
  return [children.length > 0 ? { ...control, children } : control];
}

export function shapeHeading(source: Element, inside: Draft[]): Draft[] {
  const name = textOf(inside);
  if (!name) return inside;
  return [{ source, role: "heading", name }, ...inside.filter((draft) => draft.actionable || draft.children)];
}

/** A message, such as an alert, is one line when it holds only text. */
export function shapeMessage(source: Element, role: string, inside: Draft[]): Draft[] {
  if (inside.length === 0) return [];
  return [inside.every(isText) ? { source, role, name: textOf(inside) } : { source, role, name: "", children: inside }];
}

export function shapeGroup(source: Element, role: string, inside: Draft[]): Draft[] {
  const name = nameOf(source, role);
  if (inside.length === 0 || (!name && role.endsWith("group"))) return inside;
  const children = inside.filter((draft) => !isText(draft) || draft.name !== name);
  return [{ source, role, name, children, takesSeveral: source.ariaMultiSelectable === "true" || undefined }];
}

/** An item is drawn as a group only where that tells its controls from those of the next. */
export function shapeItem(source: Element, role: string, inside: Draft[]): Draft[] {
  const ownsControl = flatten(inside).some((draft) => draft.itemBox === source && draft.role !== "link");
  if (!ownsControl || inside.length < 2) return inside;
  const [first, ...rest] = inside as [Draft, ...Draft[]];
  return [
    isText(first) ? { source, role, name: first.name, children: rest } : { source, role, name: "", children: inside },
  ];
}

/** Runs of cells that hold only text share a line; the first such run is the row's own. */
export function shapeRow(row: Draft, cells: Draft[][]): Draft[] {
  const isLayout = cells.some((cell) => cell.length > MOST_LINES_IN_CELL || cell.some((draft) => draft.role === "row"));
  if (cells.every((cell) => cell.length === 0)) return [];
  if (!row.actionable && (isLayout || cells.length === 1)) return cells.flat();

  const children: Draft[] = [];
  let run: Draft | undefined = row;
  for (const cell of cells) {
    if (!cell.every(isText)) {
      children.push(...cell);
      run = undefined;
      continue;
    }
    if (!run) {
      run = { source: cell[0]?.source ?? row.source, role: "text", name: "" };
      children.push(run);
    }
    run.cells = [...(run.cells ?? []), textOf(cell)];
  }
  const shown = children.filter((draft) => !draft.cells || draft.cells.some(Boolean));
  return [shown.length > 0 ? Object.assign(row, { children: shown }) : row];
}
