/** Where the arguments of a declared action come from. */

import { isRecord, type JsonObject, parseJson } from "../core/json.ts";
import type { Progress } from "../core/progress.ts";
import { type TextModel, Unfit } from "../models/text.ts";
import { DATA_RULE } from "./deciders/decider.ts";
import type { Question } from "./question.ts";
import type { Control } from "./scene.ts";

const INSTRUCTIONS = [
  "You write the arguments for one action of an application. The user's message is JSON.",
  DATA_RULE.replace("elements", "action"),
  "Take them from the goal, word for word where they stand there, or from the results of earlier actions in page.text.",
  "Never make up personal data or an id. Leave out what is optional and not called for.",
  'Answer with one JSON object: {"args": "..."} with the arguments as a JSON object in that string, or {"args": null} if one that is required is not known.',
].join("\n");

const SCHEMA = {
  type: "object",
  properties: { args: { type: ["string", "null"] } },
  required: ["args"],
  additionalProperties: false,
};

/** As JSON with no spaces, so that the same call is known again. Models write the object, or its JSON in a string. */
export function argumentsIn(written: unknown): string {
  const args = typeof written === "string" ? parseJson(written.trim() || "{}") : (written ?? {});
  if (!isRecord(args)) throw new Unfit("the arguments must be a JSON object");
  return JSON.stringify(args);
}

/** Gives nothing where the model does not know. */
export function writeArguments(
  model: TextModel,
  { goal, state: { today, page, recent_actions } }: Question,
  { name, meaning }: Control,
  progress: Progress,
): Promise<string | undefined> {
  const input = { goal, today, action: { name, meaning }, page, recent_actions };
  const accept = (answer: unknown): string | undefined => {
    const args = (answer as JsonObject | null)?.args;
    return args === null ? undefined : argumentsIn(args ?? Number.NaN);
  };
  return model.ask({ rules: INSTRUCTIONS, input, schema: SCHEMA, accept }, progress);
}
