/** TypeSafe's Jev, which answers questions by choosing. */

import type { EntryType, Questions } from "@typesafe-ai/sdk";
import * as z from "zod";
import type { Progress } from "../core/progress.ts";
import type { Settings } from "../core/settings.ts";
import type { ChannelState } from "../core/surface.ts";
import { quote } from "../core/text.ts";
import { callService, type Model, ModelError, nameOf, type Usage } from "./service.ts";

const VARIABLES = { model: "TYPESAFE_MODEL", apiKey: "TYPESAFE_API_KEY", baseUrl: "TYPESAFE_BASE_URL" };
const SUM_TOLERANCE = 0.02;

const probability = z.number().min(0).max(1);
const Choice = z.object({
  type: z.literal("choice"),
  choice: z.string(),
  probabilities: z.record(z.string(), probability),
});
const YesOrNo = z.object({ type: z.literal("noul"), noul: probability });

export function jevOf({ jev }: Settings): Model | undefined {
  const { apiKey, model = "jev-latest", baseUrl = "https://api.typesafe.ai" } = jev;
  return apiKey ? { model, apiKey, baseUrl, variables: VARIABLES } : undefined;
}

export function jevState(settings: Settings): ChannelState {
  const model = jevOf(settings);
  return model
    ? { name: "jev", ready: true, detail: nameOf(model) }
    : {
        name: "jev",
        ready: false,
        isAbsent: true,
        detail: "To have Jev decide the steps of browse, set TYPESAFE_API_KEY",
      };
}

/** Each answer is checked as it is read, since most go unused. */
export class JevAnswers {
  constructor(
    private readonly model: Model,
    private readonly questions: Questions,
    private readonly answers: Record<string, unknown> | undefined,
  ) {}

  choice(id: string): string {
    const { choice, probabilities } = this.read(id, Choice);
    const offered = Object.keys(this.questions[id]?.criteria ?? {});
    if (!offered.includes(choice)) throw this.unfit(id, `${quote(choice, 40)} was not offered`);
    const shares = offered.map((key) => probabilities[key] ?? Number.NaN);
    const sum = shares.reduce((total, share) => total + share);
    if (Object.keys(probabilities).length !== offered.length || !(Math.abs(sum - 1) <= SUM_TOLERANCE))
      throw this.unfit(id, "its probabilities do not fit the options");
    if (probabilities[choice] !== Math.max(...shares)) throw this.unfit(id, "its choice is not its likeliest");
    return choice;
  }

  isYes(id: string): boolean {
    return this.read(id, YesOrNo).noul >= 0.5;
  }

  private read<T>(id: string, shape: z.ZodType<T>): T {
    const { data } = shape.safeParse(this.answers?.[id]);
    if (!data) throw this.unfit(id, "it is missing or malformed");
    return data;
  }

  private unfit(id: string, problem: string): ModelError {
    return new ModelError(
      `The answer of ${nameOf(this.model)} to ${id} cannot be used: ${problem}. Try again, and check TYPESAFE_BASE_URL and TYPESAFE_MODEL.`,
    );
  }
}

export async function askJev(
  model: Model,
  request: { state: object; questions: Questions },
  progress: Progress,
  usage: Usage,
): Promise<JevAnswers> {
  const { TypeSafeClient } = await import("@typesafe-ai/sdk");
  usage.calls++;
  const result = await callService(model, progress, (fetcher, signal) => {
    const { origin, pathname } = new URL(model.baseUrl);
    // The library knows one path, and gateways serve the same body at others.
    const endpoint = /^\/(v1\/?)?$/.test(pathname) ? undefined : model.baseUrl;
    const client = new TypeSafeClient({
      apiKey: model.apiKey,
      baseURL: origin,
      defaultModel: model.model,
      logLevel: "off",
      fetch: (url, init) => fetcher(endpoint ?? url, init),
    });
    return client.systemOne({ state: request.state as EntryType, questions: request.questions }, { signal });
  });
  usage.tokens += (Number(result?.usage?.input_tokens) || 0) + (Number(result?.usage?.output_tokens) || 0);
  return new JevAnswers(model, request.questions, result?.answers);
}
