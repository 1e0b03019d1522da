/** Any OpenAI-compatible service. */

import type { ChatCompletionCreateParamsNonStreaming } from "openai/resources/chat/completions";
import { codeOf, HandeyeError, messageOf } from "../core/errors.ts";
import { type Progress, seconds } from "../core/progress.ts";
import type { ModelSettings } from "../core/settings.ts";
import { quote } from "../core/text.ts";

export interface ChatModel extends ModelSettings {
  /** The names of its settings, for messages. */
  variables: Record<keyof ModelSettings, string>;
}

export interface Answer {
  text: string;
  tokens: number;
  /** The model ran into its limit. */
  isCut: boolean;
}

const RETRIES = 2;

function explain(error: unknown, { model, baseUrl, apiKey, variables }: ChatModel): HandeyeError {
  const { status, cause } = error as { status?: number; cause?: { cause?: unknown } };
  const { origin } = new URL(baseUrl);
  if (status === undefined)
    return new HandeyeError(
      `The model at ${origin} cannot be reached (${codeOf(cause?.cause) ?? codeOf(cause) ?? quote(messageOf(error), 100)}). Check ${variables.baseUrl}, and that the service runs.`,
    );
  const advice: Record<number, string> = {
    401: `Check ${variables.apiKey}`,
    403: `Check ${variables.apiKey}`,
    404: `Check ${variables.model} and ${variables.baseUrl}`,
    429: "Its limit is reached, so wait or check the account",
  };
  // Some services repeat the key that they refuse.
  const said = messageOf(error)
    .replace(/^\d+ /, "")
    .replaceAll(apiKey || "\0", "(hidden)");
  const next =
    advice[status] ?? (status >= 500 ? "Try again later" : `Check that ${variables.model} takes this kind of request`);
  return new HandeyeError(`${quote(model, 80)} at ${origin} answered HTTP ${status}: ${quote(said, 200)}. ${next}.`);
}

export async function chat(
  model: ChatModel,
  request: Omit<ChatCompletionCreateParamsNonStreaming, "model">,
  progress: Progress,
): Promise<Answer> {
  if (!/^https?:/.test(model.baseUrl) || !URL.canParse(model.baseUrl))
    throw new HandeyeError(
      `${model.variables.baseUrl} is not an http address. Set it to one such as http://localhost:11434/v1.`,
    );
  const { OpenAI } = await import("openai");
  const defaultHeaders = model.apiKey ? undefined : { Authorization: null };
  const client = new OpenAI({
    baseURL: model.baseUrl,
    apiKey: model.apiKey ?? "none",
    defaultHeaders,
    maxRetries: RETRIES,
    logLevel: "off",
  });
  const done = new AbortController();
  const asking = client.chat.completions
    .create({ ...request, model: model.model }, { signal: done.signal })
    .catch((error) => Promise.reject(explain(error, model)));
  const late = `${quote(model.model, 80)} did not answer in ${seconds(progress.remainingMs)}. Try again, or choose a faster ${model.variables.model}.`;
  const completion = await progress.race(asking, late).finally(() => done.abort());
  const choice = completion?.choices?.[0];
  if (typeof choice?.message?.content !== "string" || choice.message.content.trim() === "")
    throw new HandeyeError(
      `${quote(model.model, 80)} gave no text. Check that ${model.variables.baseUrl} is an OpenAI-compatible address; most end in /v1.`,
    );
  return {
    text: choice.message.content.trim(),
    tokens: completion.usage?.total_tokens ?? 0,
    isCut: choice.finish_reason === "length",
  };
}
