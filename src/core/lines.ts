import { phrasesOf } from "./item.ts";
import type { More, UiNode } from "./node.ts";
import { plural, quote } from "./text.ts";

/** One line of a snapshot. */
export interface Line {
  text: string;
  id?: number;
  /** Names a line of our own that stays the same line when its text changes. */
  slot?: string;
  /** The line of the group that holds this one. */
  parent?: Line;
}

export interface LineStyle {
  /** Gives the number of a node that has one. */
  idOf(node: UiNode): number | undefined;
  /** Characters kept of one name or cell. */
  textLimit: number;
  valueLimit: number;
}

const LABEL_LIMIT = 80;

function quoteText(node: UiNode, limit: number): string {
  return node.cells ? node.cells.map((cell) => quote(cell, limit)).join(" ") : quote(node.name, limit);
}

/** A node's role and name, as messages call it. */
export function labelOf(node: UiNode, limit = LABEL_LIMIT): string {
  if (node.name || node.cells?.length) return `${node.role} ${quoteText(node, limit)}`;
  return node.near ? `${node.role} near ${quote(node.near, LABEL_LIMIT)}` : node.role;
}

/** The label, with the row that tells it from its like. */
export function labelInContext(node: UiNode): string {
  const texts = phrasesOf(node.item).filter((text) => text !== node.name);
  return texts.length > 0 ? `${labelOf(node)} in ${quote(texts.join(" "), LABEL_LIMIT)}` : labelOf(node);
}

export function describeMore(more: More | undefined): string | undefined {
  const parts = Object.entries(more ?? {}).map(([side, screens]) => {
    const where = side === "left" || side === "right" ? `to the ${side}` : side;
    return `${plural(screens, "more screen")} ${where}`;
  });
  return parts.length > 0 ? `(${parts.join(", ")})` : undefined;
}

function describeNode(node: UiNode, id: number | undefined, { textLimit: limit, valueLimit }: LineStyle): string {
  const parts = id === undefined ? [] : [`[${id}]`];
  parts.push(node.role === "text" && id === undefined ? quoteText(node, limit) : labelOf(node, limit));
  if (node.concealed) parts.push("= (hidden)");
  else if (node.value) parts.push(`= ${quote(node.value, valueLimit)}`);
  if (node.states) parts.push(...node.states);
  if (node.problem) parts.push(quote(node.problem, limit));
  if (node.options?.labels.length) {
    const { labels, total } = node.options;
    parts.push("options", ...labels.map((label) => quote(label, LABEL_LIMIT)));
    if (total > labels.length) parts.push(`(${total - labels.length} more)`);
  }
  if (node.bounds) {
    const { x, y, width, height } = node.bounds;
    parts.push(`@${[x, y, width, height].map(Math.round).join(",")}`);
  }
  return parts.join(" ");
}

export function toLines(nodes: UiNode[], style: LineStyle): Line[] {
  const lines: Line[] = [];
  const add = (node: UiNode, indent: string, parent?: Line): void => {
    const id = style.idOf(node);
    const line: Line = { text: indent + describeNode(node, id, style), id, slot: node.slot, parent };
    lines.push(line);
    for (const child of node.children ?? []) add(child, `${indent}  `, line);
    const more = describeMore(node.more);
    if (more) lines.push({ text: `${indent}  ${more}`, slot: `more in ${id}`, parent: line });
  };
  for (const node of nodes) add(node, "");
  return lines;
}
