/** Where the text for a field comes from, and what may not be typed. */

import { HandeyeError } from "../core/errors.ts";
import type { Progress } from "../core/progress.ts";
import type { Target } from "../engine/target.ts";
import { type TextModel, Unfit } from "../models/text.ts";
import { DATA_RULE, TYPING_RULES } from "./deciders/decider.ts";
import type { Move } from "./moves.ts";
import type { Question } from "./question.ts";
import type { Control } from "./scene.ts";

const LONGEST_TEXT = 2000;
const RECENT_ACTIONS = 6;

const INSTRUCTIONS = [
  "You write the text for one field of a user interface. The user's message is JSON.",
  DATA_RULE.replace("elements", "field"),
  ...TYPING_RULES,
  'Answer with one JSON object: {"text": "..."}, or {"text": null} if the goal does not give what the field needs.',
].join("\n");

const SCHEMA = {
  type: "object",
  properties: { text: { type: ["string", "null"] } },
  required: ["text"],
  additionalProperties: false,
};

function textIn(answer: unknown): string | undefined {
  const text = (answer as { text?: unknown } | null)?.text;
  if (text === null) return undefined;
  if (typeof text === "string" || typeof text === "number") return String(text);
  throw new Unfit("text must be a string or null");
}

/** Gives nothing where the model does not know. */
export function writeText(
  model: TextModel,
  { goal, state: { today, page, recent_actions } }: Question,
  { role, name, context, value }: Control,
  progress: Progress,
): Promise<string | undefined> {
  const field = { role, label: name, context, value };
  const input = { goal, today, field, page, recent_actions: recent_actions.slice(-RECENT_ACTIONS) };
  return model.ask({ rules: INSTRUCTIONS, input, schema: SCHEMA, accept: textIn }, progress);
}

/**
 * Why this text stays untyped; `allowed` are the secrets that the goal names.
 * A page can talk a model into much, so these limits do not rest on the model.
 */
export function refusalToType(
  { text, control }: Move,
  goal: string,
  allowed: string[],
  { secrets, surface }: Target,
): string | undefined {
  if (text === undefined) return "the goal does not say what goes there";
  if (text.length > LONGEST_TEXT) return `the model wrote more than ${LONGEST_TEXT} characters`;
  if (surface.describe().isShell && !goal.includes(text.trimEnd()))
    return "a terminal gets only text that stands in the goal";
  if (control?.node.takes === "password" && !allowed.some((name) => text === `{{${name}}}`))
    return "a password field gets only a {{NAME}} secret that the goal names";
  try {
    if (secrets.namedIn(text).every((name) => allowed.includes(name))) return undefined;
  } catch (error) {
    // Its message would list the user's secrets to the model.
    if (!(error instanceof HandeyeError)) throw error;
  }
  return "the model named a secret that the goal does not";
}
