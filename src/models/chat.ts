/** Any OpenAI-compatible service. */

import type { OpenAI } from "openai";
import type { ChatCompletionCreateParamsNonStreaming } from "openai/resources/chat/completions";
import type { Progress } from "../core/progress.ts";
import { callService, type Model, ModelError, nameOf, type Usage } from "./service.ts";

export type ChatRequest = Omit<ChatCompletionCreateParamsNonStreaming, "model">;

export interface Answer {
  text: string;
  /** The model ran into its limit. */
  isCut: boolean;
}

const RETRIES = 2;

export async function openAiClient({ baseUrl, apiKey }: Model, fetch: typeof globalThis.fetch): Promise<OpenAI> {
  const { OpenAI } = await import("openai");
  return new OpenAI({
    baseURL: baseUrl.replace(/\/chat\/completions\/?$/, ""),
    apiKey: apiKey ?? "none",
    defaultHeaders: apiKey ? undefined : { Authorization: null },
    maxRetries: RETRIES,
    logLevel: "off",
    fetch,
  });
}

export async function chat(model: Model, request: ChatRequest, progress: Progress, usage?: Usage): Promise<Answer> {
  if (usage) usage.calls++;
  const completion = await callService(model, progress, async (fetch, signal) =>
    (await openAiClient(model, fetch)).chat.completions.create({ ...request, model: model.model }, { signal }),
  );
  if (usage) usage.tokens += Number(completion?.usage?.total_tokens) || 0;
  const choice = completion?.choices?.[0];
  if (typeof choice?.message?.content !== "string" || choice.message.content.trim() === "")
    throw new ModelError(
      `${nameOf(model)} gave no text. Check that ${model.variables.baseUrl} is an OpenAI-compatible address; most end in /v1.`,
    );
  return { text: choice.message.content.trim(), isCut: choice.finish_reason === "length" };
}
