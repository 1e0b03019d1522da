/** Turns a surface's evidence into a verdict. */

import { ActionFailed, Cancelled, DeliveryUnknown, messageOf } from "../core/errors.ts";
import { hasState, type UiNode } from "../core/node.ts";
import { isReformatted } from "../core/reformatting.ts";
import type { Judgement } from "../core/step.ts";
import type { Reading, Receipt } from "../core/surface.ts";
import { plural, quote } from "../core/text.ts";

const SHOWN = 200;
const UNANSWERED =
  "delivered: the application has not answered since, so it is busy or hangs; do not repeat the step, and use wait or take a snapshot";

/** Effects that the delta or a note will show, so that the verdict needs no detail. */
const VISIBLE = new Set(["content", "navigation", "dialog", "tab", "window", "download", "scroll"]);

export function judgeEffects({ effects, mishap, isUnanswered, doubts = [] }: Receipt): Judgement {
  if (isUnanswered) return { verdict: "failed", detail: UNANSWERED };
  if (mishap) return { verdict: "no_match", detail: mishap };
  if (effects.length === 0) return { verdict: "no_change", detail: doubts.slice(0, 2).join("; ") || undefined };
  const isVisible = effects.some(({ kind }) => VISIBLE.has(kind)) && !effects.some(({ kind }) => kind === "closed");
  const details = isVisible ? [] : [...new Set(effects.flatMap(({ detail }) => detail ?? []))];
  return { verdict: "changed", detail: details.slice(0, 3).join("; ") || undefined };
}

export function judgeFailure(error: unknown, hasDelivered: boolean): Judgement {
  const cause = messageOf(error).split("\n")[0]?.replace(/\.$/, "");
  if (error instanceof DeliveryUnknown) return { verdict: "failed", detail: `delivery unknown: ${cause}` };
  if (error instanceof ActionFailed) return { verdict: "failed", detail: `delivered: ${cause}` };
  if (error instanceof Cancelled)
    return { verdict: "failed", detail: `${hasDelivered ? "delivered" : "delivery unknown"}: ${cause}` };
  if (hasDelivered) return { verdict: "no_match", detail: `delivered, but then: ${cause}` };
  return { verdict: "failed", detail: `not delivered: ${cause}` };
}

function judgeText(reading: Reading): Judgement {
  const { concealed, partial, mayBeExcerpt } = reading;
  const [wanted = "", actual = ""] = [reading.wanted[0], reading.actual[0]];
  if (concealed) {
    if (concealed.same) return { verdict: "matched" };
    if (concealed.isReformatted) return { verdict: "changed", detail: "reformatted" };
    return {
      verdict: "no_match",
      detail: `it holds other text, ${plural(concealed.length, "character")} where ${concealed.typedLength} were typed`,
    };
  }
  if (actual === wanted || (partial && actual.includes(wanted))) return { verdict: "matched" };
  if (mayBeExcerpt && actual.includes("\n") && wanted.endsWith(actual))
    return { verdict: "changed", detail: "it shows only its last lines, which are as typed" };
  if (isReformatted(wanted, actual)) return { verdict: "changed", detail: `reformatted to ${quote(actual, SHOWN)}` };
  if (actual === "") return { verdict: "no_match", detail: "it is empty" };
  const cut = wanted.startsWith(actual) ? `, only the first ${actual.length} of ${wanted.length} characters` : "";
  return { verdict: "no_match", detail: `it holds ${quote(actual, SHOWN)}${cut}` };
}

/** For a field that went away or passed the focus on, so that nothing could be read from it. */
function judgeUnread(receipt: Receipt): Judgement {
  const judgement = judgeEffects(receipt);
  return judgement.verdict === "changed" ? { verdict: "changed", detail: "it could not be read back" } : judgement;
}

export function judgeTyping(receipt: Receipt): Judgement {
  if (!receipt.reading) return judgeUnread(receipt);
  const judgement = judgeText(receipt.reading);
  if (!receipt.mishap || judgement.verdict === "matched") return judgement;
  return { verdict: "no_match", detail: [judgement.detail, receipt.mishap].filter(Boolean).join("; ") };
}

/** For options and files. */
export function judgeChoice(receipt: Receipt): Judgement {
  if (receipt.mishap || !receipt.reading) return judgeUnread(receipt);
  const { wanted, actual } = receipt.reading;
  if (JSON.stringify(wanted) === JSON.stringify(actual)) return { verdict: "matched" };
  return {
    verdict: "no_match",
    detail: `it holds ${actual.map((text) => quote(text, SHOWN)).join(", ") || "nothing"}`,
  };
}

export function isMarkedAs(node: UiNode, checked: boolean): boolean {
  return !hasState(node, "mixed") && (hasState(node, "checked") || hasState(node, "pressed")) === checked;
}

export function judgeMark(receipt: Receipt, after: UiNode | undefined, checked: boolean): Judgement {
  if (receipt.mishap || !after) return judgeUnread(receipt);
  if (isMarkedAs(after, checked)) return { verdict: "matched" };
  return {
    verdict: "no_match",
    detail: `it is ${hasState(after, "mixed") ? "partly checked" : checked ? "still unchecked" : "still checked"}`,
  };
}
