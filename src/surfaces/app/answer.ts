/** What an app's reply to a call means. A failure mostly arrives as HTTP 200. */

import { REFUSALS } from "../../core/bridge.ts";
import { type DeclaredAction, failureIn } from "../../core/declared.ts";
import { ActionFailed, DeliveryUnknown, HandeyeError } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Answer } from "../../core/surface.ts";
import { quote } from "../../core/text.ts";
import type { Response } from "./bridge.ts";

const ERROR_LIMIT = 500;
const REFUSING_CODES = ["unavailable", "invalid-args", "conflict"];
/** Turned away at the door. */
const REFUSING_STATUSES = [400, 401, 403, 404, 405, 413];

/** The app has refused a command because its state is no longer the one that the caller saw. */
export class MovedOn extends HandeyeError {}

/** Version 1 has only its words to tell a refusal from an action that went wrong. */
function isRefusal({ ran, code, error }: JsonObject, { name, confirmer }: DeclaredAction): boolean {
  if (typeof ran === "boolean") return !ran;
  const starts = [
    `${REFUSALS.unknown} ${name}`,
    REFUSALS.disabled,
    REFUSALS.busy,
    ...(confirmer ? [REFUSALS.declined] : []),
  ];
  return REFUSING_CODES.includes(code as string) || starts.some((start) => String(error).startsWith(start));
}

export function answerIn({ status, body, isTooLarge }: Response, action: DeclaredAction): Answer {
  if (isTooLarge)
    throw new DeliveryUnknown("the app's answer is over 5 MB and was not read; look before you repeat it");
  const isDone = status === 200 && body?.ok === true;
  const error = isDone ? failureIn(body.result) : body?.error;
  if (isDone && error === undefined) return { result: body.result ?? undefined };

  const said = [error, body?.hint].flatMap((text) =>
    typeof text === "string" && text ? quote(text, ERROR_LIMIT) : [],
  );
  const cause = said.join(" ") || (status === 200 ? "no reason given" : `HTTP ${status}`);
  if (REFUSING_STATUSES.includes(status)) throw new HandeyeError(`the app's bridge refused it: ${cause}`);
  if (status !== 200 || typeof body?.ok !== "boolean")
    throw new DeliveryUnknown(`the app's bridge gave no verdict: ${cause}; look before you repeat it`);
  if (isDone || !isRefusal(body, action)) throw new ActionFailed(`the app says that it failed: ${cause}`);
  const words = String(error);
  if (words.startsWith(REFUSALS.declined)) throw new HandeyeError(`the user has declined it in the app: ${cause}`);
  if (words.startsWith(REFUSALS.busy)) throw new HandeyeError(`the app is busy: ${cause}; wait, and call it again`);
  if (body.code !== "conflict") throw new HandeyeError(`the app refused it: ${cause}`);
  throw new MovedOn(`the app has changed since you looked: ${cause}; if it still fits, call it again`);
}
