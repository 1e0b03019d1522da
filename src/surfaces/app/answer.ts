/** What an app's reply to a call means. A failure mostly arrives as HTTP 200. */

import { REFUSALS } from "../../core/bridge.ts";
import { ActionFailed, DeliveryUnknown, HandeyeError } from "../../core/errors.ts";
import { isRecord } from "../../core/json.ts";
import type { Answer } from "../../core/surface.ts";
import { quote } from "../../core/text.ts";
import type { Response } from "./bridge.ts";

const ERROR_LIMIT = 500;
const REFUSING_CODES = ["unavailable", "invalid-args", "conflict"];
/** Turned away at the door. */
const REFUSING_STATUSES = [400, 401, 403, 404, 405, 413];

/** The app has refused a command because its state is no longer the one that the caller saw. */
export class MovedOn extends HandeyeError {}

export function answerIn({ status, body, isTooLarge }: Response): Answer {
  if (isTooLarge)
    throw new DeliveryUnknown("the app's answer is over 5 MB and was not read; look before you repeat it");
  // An action may also hand its failure back as its result.
  const verdict = body?.ok === true && isRecord(body.result) && body.result.ok === false ? body.result : body;
  if (status === 200 && verdict?.ok === true) return { result: verdict.result ?? undefined };

  const { error, code, hint } = verdict ?? {};
  const words = typeof error === "string" ? error : "";
  const said = [error, hint].flatMap((text) => (typeof text === "string" && text ? quote(text, ERROR_LIMIT) : []));
  const cause = said.join(" ") || `HTTP ${status}`;
  if (REFUSING_STATUSES.includes(status)) throw new HandeyeError(`the app's bridge refused it: ${cause}`);
  if (status !== 200 || verdict?.ok !== false)
    throw new DeliveryUnknown(`the app's bridge gave no verdict: ${cause}; look before you repeat it`);
  if (verdict === body) {
    if (words.startsWith(REFUSALS.declined)) throw new HandeyeError(`the user has declined it in the app: ${cause}`);
    if (words.startsWith(REFUSALS.busy)) throw new HandeyeError(`the app is busy: ${cause}; wait, and call it again`);
    if (code === "conflict")
      throw new MovedOn(`the app has changed since you looked: ${cause}; if it still fits, call it again`);
    if (REFUSING_CODES.includes(code as string) || Object.values(REFUSALS).some((start) => words.startsWith(start)))
      throw new HandeyeError(`the app refused it: ${cause}`);
  }
  throw new ActionFailed(`the app says that it failed: ${said.join(" ") || "no reason given"}`);
}
