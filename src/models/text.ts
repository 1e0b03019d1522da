/** The OpenAI-compatible model that writes, reads pages, and decides where there is no Jev. */

import type { Progress } from "../core/progress.ts";
import type { Settings } from "../core/settings.ts";
import type { ChannelState } from "../core/surface.ts";
import { quote } from "../core/text.ts";
import { type Answer, type ChatRequest, chat } from "./chat.ts";
import { jsonIn } from "./json.ts";
import { type Model, ModelError, nameOf, RequestRefused, type Usage } from "./service.ts";

const VARIABLES = { model: "TEXT_MODEL", apiKey: "TEXT_MODEL_API_KEY", baseUrl: "TEXT_MODEL_BASE_URL" };
const OPENROUTER = { baseUrl: "https://openrouter.ai/api/v1", model: "inception/mercury-2.5" };
/** A local model may have to be loaded first. */
const ANSWER_MS = 90_000;

const SET_UP =
  "TEXT_MODEL_API_KEY to an OpenRouter key, or TEXT_MODEL_BASE_URL and TEXT_MODEL to any OpenAI-compatible model (Ollama: http://localhost:11434/v1)";

export function textSetUp({ text: { baseUrl, model } }: Settings): string {
  const lacksName = baseUrl && !model && !baseUrl.startsWith(OPENROUTER.baseUrl);
  return lacksName ? "TEXT_MODEL to the name of a model at TEXT_MODEL_BASE_URL" : SET_UP;
}

export function textModelOf({ text: { model, apiKey, baseUrl } }: Settings): Model | undefined {
  if (baseUrl === undefined || baseUrl.startsWith(OPENROUTER.baseUrl))
    return apiKey ? { ...OPENROUTER, ...(model && { model }), apiKey, variables: VARIABLES } : undefined;
  return model ? { model, apiKey, baseUrl, variables: VARIABLES } : undefined;
}

export function textState(settings: Settings): ChannelState {
  const name = "text model";
  const model = textModelOf(settings);
  if (model) return { name, ready: true, detail: nameOf(model) };
  const isAbsent = Object.values(settings.text).every((value) => value === undefined);
  return {
    name,
    ready: false,
    isAbsent,
    detail: `For extract, and for browse to type or to work without Jev, set ${textSetUp(settings)}`,
  };
}

/** Says what is wrong with an answer, in words for the model and the user alike. */
export class Unfit extends Error {}

export interface JsonQuestion<T> {
  rules: string;
  /** Sent as JSON, so that no text of a page can pose as ours. */
  input: object;
  /** Constrains the output, where the service can. */
  schema?: Record<string, unknown>;
  /** Throws `Unfit` for an answer that will not do. */
  accept(value: unknown): T;
}

/** The model wrote up to its limit, so asking again would not help. */
export class AnswerCut extends ModelError {}

export class TextModel {
  private takesSchemas = true;

  constructor(
    readonly model: Model,
    private readonly usage: Usage,
  ) {}

  /** An answer that will not do is sent back once, with what is wrong with it. */
  async ask<T>({ rules, input, schema, accept }: JsonQuestion<T>, progress: Progress): Promise<T> {
    const messages: ChatRequest["messages"] = [
      { role: "system", content: rules },
      { role: "user", content: JSON.stringify(input) },
    ];
    for (let isRetry = false; ; isRetry = true) {
      const { text, isCut } = await this.send(messages, schema, progress);
      if (isCut)
        throw new AnswerCut(
          `${nameOf(this.model)} ran into its limit before its answer ended. Choose another TEXT_MODEL.`,
        );
      try {
        const value = jsonIn(text);
        if (value === undefined) throw new Unfit(`${quote(text, 80)} holds no valid JSON`);
        return accept(value);
      } catch (error) {
        if (!(error instanceof Unfit)) throw error;
        if (isRetry)
          throw new ModelError(
            `${nameOf(this.model)} twice gave an answer that cannot be used: ${error.message}. Try again, or choose a stronger TEXT_MODEL.`,
          );
        messages.push(
          { role: "assistant", content: text },
          { role: "user", content: `That answer cannot be used: ${error.message}. Answer again, with JSON only.` },
        );
      }
    }
  }

  private async send(
    messages: ChatRequest["messages"],
    schema: Record<string, unknown> | undefined,
    progress: Progress,
  ): Promise<Answer> {
    const format: ChatRequest["response_format"] =
      schema &&
      (this.takesSchemas
        ? { type: "json_schema", json_schema: { name: "answer", strict: true, schema } }
        : { type: "json_object" });
    const patience = progress.atMost(ANSWER_MS);
    try {
      return await chat(this.model, { messages, response_format: format }, patience, this.usage);
    } catch (error) {
      // Services that lack schemas say so in many ways.
      if (!(error instanceof RequestRefused) || format?.type !== "json_schema") throw error;
      this.takesSchemas = false;
      return this.send(messages, schema, progress);
    }
  }
}
