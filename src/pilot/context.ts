/** The words that tell a control from its like: its row, its group, or what stands before it. */

import type { UiNode } from "../core/node.ts";

/** How many lines away a text of a control's row may stand. */
const ROW_REACH = 30;
const LEAD_LIMIT = 80;

export function textOf({ cells, name, near }: UiNode): string {
  return cells ? cells.join(" | ") : name || (near ?? "");
}

interface Placed {
  node: UiNode;
  group?: string;
  heading?: string;
  /** The text right before it. */
  lead?: string;
}

function place(roots: UiNode[]): Placed[] {
  const placed: Placed[] = [];
  let heading: string | undefined;
  const add = (node: UiNode, group: string | undefined): void => {
    const before = placed.at(-1)?.node;
    const lead = before?.role === "text" ? textOf(before).slice(-LEAD_LIMIT) : undefined;
    placed.push({ node, group, heading, lead });
    if (node.role === "heading") heading = node.name;
    for (const child of node.children ?? []) add(child, (node.cells ? textOf(node) : node.name) || group);
  };
  for (const root of roots) add(root, undefined);
  return placed;
}

export function contextsIn(
  roots: UiNode[],
  isOnScreen: (node: UiNode) => boolean,
): { node: UiNode; context?: string }[] {
  const placed = place(roots);
  const texts = placed.map(({ node }) => `${textOf(node)} ${node.concealed ? "" : (node.value ?? "")}`);
  const labelOf = (node: UiNode): string => `${node.role} ${textOf(node)}`;
  const counts = new Map<string, number>();
  for (const { node } of placed) counts.set(labelOf(node), (counts.get(labelOf(node)) ?? 0) + 1);

  // A row's texts are read from its markup, hidden parts included, so only those that are shown too are kept.
  const rowOf = (node: UiNode, at: number): string => {
    const others = node.item?.texts.filter((text) => !textOf(node).includes(text)) ?? [];
    const around = others.length > 0 ? texts.slice(Math.max(0, at - ROW_REACH), at + ROW_REACH).join("\n") : "";
    return others.filter((text) => around.includes(text)).join(" ");
  };
  return placed.map(({ node, group, heading, lead }, at) => {
    if (!node.actionable) return { node };
    const hasTwin = (counts.get(labelOf(node)) ?? 0) > 1;
    const before = hasTwin ? [heading, lead] : isOnScreen(node) ? [] : [heading];
    const context = rowOf(node, at) || group || before.filter(Boolean).join(" ");
    return { node, context: context && context !== textOf(node) ? context : undefined };
  });
}
