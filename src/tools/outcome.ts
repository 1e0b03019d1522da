/** A run's outcome as a reply. */

import { messageOf, unlessCancelled } from "../core/errors.ts";
import { lastThatFit, plural, quote, showUrl } from "../core/text.ts";
import { resultLines } from "../engine/calls/answers.ts";
import type { Call } from "../engine/client.ts";
import { describeChange, lookAtScreen } from "../engine/looking.ts";
import { screenshot } from "../engine/screenshot.ts";
import type { Usage } from "../models/service.ts";
import { describeStep, type Outcome, type Reason, type Status } from "../pilot/outcome.ts";
import { type Image, joinLines, noteLines, type Reply } from "./tool.ts";

/** For the header and footer of a snapshot. */
const FRAME_ROOM = 300;
const LEAST_SNAPSHOT = 200;

const HINTS: Partial<Record<Reason | Status, string>> = {
  challenge: "Handeye solves no challenge. Ask the user to pass it in a visible browser, then call browse without url",
  consent_overlay: "Answer the consent wall with act, then call browse without url",
  redirected: "The site led elsewhere, as it does for a sign-in. Deal with that with act, then call browse again",
  password:
    "If this needs the password, have the user store it (handeye secret set NAME --host HOST), and write {{NAME}} in the goal",
  confirmation: "An action that needs confirmation is never called by browse. If the goal needs one, call it with act",
  model_error: "Once that is mended, call browse without url to go on. snapshot and act need no model",
  target_error: "See list_targets, and use open to go on",
  budget: "To go on, call browse without url, with a higher max_steps, or use act",
  timeout: "To go on, call browse without url, with a higher timeout_ms, or use act",
};
const TAKE_OVER = "Take over with act, on the numbers below. browse without url goes on from there";

function describeUsage({ calls, tokens }: Usage): string {
  return `${plural(calls, "model call")}, ${plural(tokens, "token")}`;
}

async function pictureOf({ target }: Outcome, call: Call): Promise<Image[]> {
  // A dialog of the browser's own allows no picture, and the snapshot shows it.
  const shot = target.surface.ended ? undefined : await screenshot(target, {}, call).catch(unlessCancelled);
  return shot ? [{ base64: shot.picture.base64, mimeType: shot.picture.mimeType }] : [];
}

async function finalSnapshot({ target }: Outcome, { progress }: Call, room: number): Promise<string> {
  if (target.surface.ended) return `note: [${target.id}] ${target.surface.ended}; use open to go on`;
  if (room < LEAST_SNAPSHOT) return `[${target.id}] (no room for its snapshot; take one with this target)`;
  try {
    const look = await lookAtScreen(target, progress.allow(progress.patienceMs));
    target.lastLook = undefined;
    return describeChange(target, look, room);
  } catch (error) {
    return `note: the screen could not be read: ${messageOf(error)}`;
  }
}

/** `room` is how long the text may be. */
export async function replyFor(
  outcome: Outcome,
  usage: Usage,
  call: Call,
  { room, withPicture = true }: { room: number; withPicture?: boolean },
): Promise<Reply> {
  const { status, reason, detail, evidence, requestedUrl, steps, target } = outcome;
  const isDone = status === "done";
  const hint = isDone ? undefined : `${(reason && HINTS[reason]) ?? HINTS[status] ?? TAKE_OVER}.`;
  const notes = [...new Set([...outcome.notes, ...target.takeNotes()])];
  const remembered = steps.filter((step) => step.remembered).length;
  const answered = steps.findLast(({ result }) => result !== undefined);
  const head = joinLines(
    `status: ${status}${detail ? `. ${detail}` : ""}`,
    reason ? `reason: ${reason}` : "",
    reason === "challenge" ? "challenge: true" : "",
    requestedUrl ? `requested_url: ${showUrl(requestedUrl)}` : "",
    hint ? `hint: ${hint}` : "",
    evidence ? `evidence: ${quote(evidence, 300)}` : "",
    lastThatFit(steps.map(describeStep), room / 3, "step"),
    resultLines(answered ?? {}, room / 4),
    lastThatFit(noteLines(notes), room / 6, "note"),
    `cost: ${describeUsage(usage)}${remembered > 0 ? `; ${plural(remembered, "step")} from memory` : ""}`,
  );
  const images = isDone || !withPicture ? [] : await pictureOf(outcome, call);
  const text = joinLines(head, await finalSnapshot(outcome, call, room - head.length - FRAME_ROOM));
  const { url, title } = target.surface.describe();
  return {
    text,
    images,
    isError: !isDone,
    data: {
      ...{ status, reason, detail, challenge: reason === "challenge" || undefined, hint, evidence },
      ...{ requested_url: requestedUrl && showUrl(requestedUrl), steps, notes },
      ...{ model_calls: usage.calls, tokens: usage.tokens, target: target.id, url: url && showUrl(url), title },
    },
    verdicts: steps.map(({ verdict }) => verdict),
  };
}
