/** What calls to every model service share: the deadline, the count, and the words for a failure. */

import { codeOf, DeadlinePassed, HandeyeError, messageOf } from "../core/errors.ts";
import { type Progress, seconds } from "../core/progress.ts";
import type { ModelSettings } from "../core/settings.ts";
import { HIDDEN, quote } from "../core/text.ts";

export interface Model extends ModelSettings {
  /** The names of its settings, for messages. */
  variables: Record<keyof ModelSettings, string>;
}

/** What a job has spent. A call that the client library repeats counts once. */
export interface Usage {
  calls: number;
  tokens: number;
}

export class ModelError extends HandeyeError {}

/** The service turned the request away as it was. */
export class RequestRefused extends ModelError {}

export class RequestTooLarge extends ModelError {}

/** The client libraries obey no longer a `Retry-After`. */
const LONGEST_PAUSE_MS = 60_000;
const TOO_LARGE = /max_tokens_exceeded|context[ _](length|size|window)|too (long|large|many tokens)/i;

interface Failure {
  name?: string;
  status?: number;
  cause?: { cause?: unknown };
  timeoutMs?: number;
  body?: unknown;
  error?: unknown;
}

export const nameOf = ({ model }: Model): string => quote(model, 80);

function explain(error: unknown, model: Model): ModelError {
  const { baseUrl, apiKey, variables } = model;
  const { status, cause, timeoutMs, body, error: details } = error as Failure;
  const { origin } = new URL(baseUrl);
  // Some services repeat the key that they refuse.
  const said = messageOf(error)
    .replace(/^\d+ /, "")
    .replaceAll(apiKey || "\0", HIDDEN);
  if (timeoutMs !== undefined)
    return new ModelError(
      `${nameOf(model)} at ${origin} did not answer in ${seconds(timeoutMs)}, nor when asked again. Try again later.`,
    );
  if (status === undefined)
    return new ModelError(
      `The model at ${origin} cannot be reached (${codeOf(cause?.cause) ?? codeOf(cause) ?? quote(said, 100)}). Check ${variables.baseUrl}, and that the service runs.`,
    );
  const answer = `${nameOf(model)} at ${origin} answered HTTP ${status}: ${quote(said, 200)}.`;
  if (status === 413 || (status === 400 && TOO_LARGE.test(said + JSON.stringify(body ?? details))))
    return new RequestTooLarge(
      `${answer} The request is too large, so choose a ${variables.model} with a larger context.`,
    );
  const advice: Record<number, string> = {
    401: `Check ${variables.apiKey}`,
    402: "Check the account's credit",
    403: `Check ${variables.apiKey}`,
    404: `Check ${variables.model} and ${variables.baseUrl}`,
    429: "Its limit is reached, so wait or check the account",
  };
  const next = advice[status] ?? (status >= 500 ? "Try again later" : undefined);
  return next
    ? new ModelError(`${answer} ${next}.`)
    : new RequestRefused(`${answer} Check that ${variables.model} takes this kind of request.`);
}

function pauseAskedBy({ ok, headers }: Response): number {
  const after = ok ? null : headers.get("retry-after");
  if (after === null) return 0;
  return Number.isNaN(Number(after)) ? Date.parse(after) - Date.now() || 0 : Number(after) * 1000;
}

function checkSettings({ baseUrl, apiKey = "", variables }: Model): void {
  if (!/^https?:/.test(baseUrl) || !URL.canParse(baseUrl))
    throw new ModelError(
      `${variables.baseUrl} is not an http address. Set it to one that starts with http:// or https://.`,
    );
  if (/[^\x20-\x7e]/.test(apiKey))
    throw new ModelError(`${variables.apiKey} holds a character that no key has. Copy the key again.`);
}

/** Makes one call through a client library, which does the retrying. `send` hands it the `fetch` and the signal. */
export async function callService<T>(
  model: Model,
  progress: Progress,
  send: (fetcher: typeof fetch, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  checkSettings(model);
  const over = new AbortController();
  let refusal: ModelError | undefined;
  const fetcher: typeof fetch = async (url, init) => {
    const response = await fetch(url, init);
    const pause = pauseAskedBy(response);
    if (pause > Math.min(progress.remainingMs, LONGEST_PAUSE_MS)) {
      refusal = new ModelError(
        `${nameOf(model)} answered HTTP ${response.status} and asks for a pause of ${seconds(pause)}, which is longer than this call may wait. Try again after that.`,
      );
      over.abort();
    }
    return response;
  };
  const late = `${nameOf(model)} did not answer in ${seconds(progress.remainingMs)}. Try again, or choose a faster ${model.variables.model}.`;
  const sending = send(fetcher, over.signal).catch((error) => Promise.reject(refusal ?? explain(error, model)));
  try {
    return await progress.race(sending, late);
  } catch (error) {
    throw error instanceof DeadlinePassed ? new ModelError(late) : error;
  } finally {
    over.abort();
  }
}
