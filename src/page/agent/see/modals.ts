import { areaOf, centreOf, intersect, overlaps } from "../../../core/geometry.ts";
import { flatten } from "../../../core/node.ts";
import { boxOf, elementAt, holds, viewport } from "../dom.ts";
import type { Draft } from "./draft.ts";

const isDialog = (draft: Draft): boolean => draft.role === "dialog" || draft.role === "alertdialog";

/** Whether a click at the element would reach it. Nothing is known of one that is off screen. */
function isReachable(element: Element, dialog?: Element): boolean | undefined {
  const shown = intersect(boxOf(element), viewport());
  if (areaOf(shown) === 0) return undefined;
  const hit = elementAt(centreOf(shown));
  // A wrapper around the whole page holds the dialog's backdrop too.
  return holds(element, hit) && !(dialog && holds(element, dialog));
}

function without(drafts: Draft[], unwanted: Draft): Draft[] {
  return drafts.flatMap((draft) => {
    if (draft === unwanted) return [];
    return draft.children ? { ...draft, children: without(draft.children, unwanted) } : draft;
  });
}

function reachableOf(drafts: Draft[], dialog: Element): Draft[] {
  return drafts.flatMap((draft) => {
    if (draft.role === "alert") return draft;
    if (!draft.children) return isReachable(draft.source, dialog) ? draft : [];
    const children = reachableOf(draft.children, dialog);
    return children.length > 0 ? { ...draft, children } : [];
  });
}

/** What a dialog claims is no guide: many say that they are modal and block nothing, or the reverse. */
function blocks(dialog: Element, others: Draft[]): boolean {
  if (dialog.matches("dialog:modal")) return true;
  const box = boxOf(dialog);
  const leaves = flatten(others).filter((draft) => !draft.children);
  const onScreen = leaves.filter((draft) => overlaps(boxOf(draft.source), viewport()));
  const beside = onScreen.filter((draft) => !overlaps(boxOf(draft.source), box));
  if (beside.length === 0 && dialog.ariaModal !== "true") return false;
  const sample = (beside.length > 0 ? beside : onScreen).slice(0, 30);
  return sample.filter((draft) => !isReachable(draft.source, dialog)).length * 2 > sample.length;
}

/** Puts the topmost dialog first, and leaves out what it blocks. */
export function putDialogFirst(drafts: Draft[]): { drafts: Draft[]; isBlocked: boolean } {
  const dialog = flatten(drafts)
    .filter(isDialog)
    .findLast((draft) => flatten(draft.children ?? []).some((inner) => isReachable(inner.source)));
  if (!dialog) return { drafts, isBlocked: false };
  const others = without(drafts, dialog);
  const isBlocked = blocks(dialog.source, others);
  return { drafts: [dialog, ...(isBlocked ? reachableOf(others, dialog.source) : others)], isBlocked };
}
