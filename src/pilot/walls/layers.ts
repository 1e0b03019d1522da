/** What floats above a page: its banners, dialogs and frames. */

import { flatten, type UiNode } from "../../core/node.ts";
import { fold } from "../../core/search.ts";
import { type Step, succeeded } from "../../core/step.ts";
import { runSteps } from "../../engine/acting.ts";
import type { Call } from "../../engine/client.ts";
import type { Target } from "../../engine/target.ts";
import { textOf } from "../context.ts";

export interface Box {
  id: string;
  nodes: UiNode[];
  /** It is a dialog, or lies over the middle of the screen. */
  isInTheWay: boolean;
}

/** The id of the box that holds all that does not float. */
export const PAGE = "page";

const isDialog = ({ role }: UiNode): boolean => role.endsWith("dialog");

export async function readBoxes(target: Target, { progress }: Call, extent: "screen" | "all"): Promise<Box[]> {
  const scope = { extent, layers: true, skipsPixels: true };
  const { nodes, isOverlay } = await target.observe(scope, progress.allow(progress.patienceMs));
  // The browser's own dialog is a decision, not a wall.
  if (isOverlay) return [];
  const boxes = new Map<string, Box>();
  for (const root of nodes) {
    const id = root.layer?.id ?? (isDialog(root) || root.role === "iframe" ? (root.key as string) : PAGE);
    const box = boxes.get(id) ?? { id, nodes: [], isInTheWay: false };
    box.nodes.push(...flatten([root]));
    box.isInTheWay ||= isDialog(root) || (root.layer?.isCentral ?? false);
    boxes.set(id, box);
  }
  return [...boxes.values()];
}

export function isNamed(node: UiNode, name: RegExp): boolean {
  return node.actionable === true && name.test(fold(textOf(node)).replace(/[.!›»→\s]+$/, ""));
}

/** Of several that fit, a button comes before a link. */
export function buttonIn({ nodes }: Box, name: RegExp): UiNode | undefined {
  const fitting = nodes.filter((node) => isNamed(node, name));
  return ["button", "clickable", "link"].flatMap((role) => fitting.find((node) => node.role === role) ?? [])[0];
}

export async function works(target: Target, call: Call, step: Step, node?: UiNode): Promise<boolean> {
  const on = node && String(target.ids.idFor(node));
  const { results } = await runSteps(target, [{ ...step, on }], {
    ...call,
    trace: (entry) => call.trace?.({ ...entry, isOptional: true }),
  });
  return results.every(({ verdict }) => succeeded(verdict));
}
