/** Any OpenAI-compatible model as a decider. It writes the text to type in the same answer. */

import { quote } from "../../core/text.ts";
import { type TextModel, Unfit } from "../../models/text.ts";
import type { Operation } from "../moves.ts";
import { type Question, WHOLE_PAGE } from "../question.ts";
import { type Decider, type Decision, MEANINGS, RULES, TYPING_RULES } from "./decider.ts";

/** A local model often runs with a context of a few thousand tokens, and cuts what is longer without a word. */
const ROOM = { entries: 80, bytes: 8000 };

const INSTRUCTIONS = [
  "You operate a user interface, one step at a time. The user's message is JSON.",
  ...RULES,
  ...TYPING_RULES,
  'Answer with one JSON object: {"operation": ..., "target": ..., "text": ..., "evidence": ...}.',
  "operation: one of the keys of operations.",
  "target: the index of an element that has this operation; for SELECT, the key of an option; else null.",
  "text: for TYPE_TEXT, the text, or null if the goal does not give it; else null.",
  "evidence: for DONE, a few words copied exactly from page.text that show the goal met or hold the answer; else null.",
].join("\n");

function schemaOf({ moves }: Question): Record<string, unknown> {
  const keys = new Set([...moves.values()].flatMap((targeted) => [...targeted.keys()]));
  const text = { type: ["string", "null"] };
  return {
    type: "object",
    properties: {
      operation: { type: "string", enum: [...moves.keys()] },
      target: { ...text, enum: [...keys, null] },
      text,
      evidence: text,
    },
    required: ["operation", "target", "text", "evidence"],
    additionalProperties: false,
  };
}

function decisionIn(answer: unknown, { moves }: Question): Decision {
  const { operation, target, text, evidence } = (answer ?? {}) as Record<string, unknown>;
  const targeted = moves.get(operation as Operation);
  if (!targeted) throw new Unfit(`operation must be one of ${[...moves.keys()].join(", ")}`);
  const move = targeted.get(String(target)) ?? targeted.get(WHOLE_PAGE);
  if (!move) throw new Unfit(`${quote(String(target), 40)} is no target for ${operation}`);
  if (operation === "TYPE_TEXT")
    return { ...move, text: typeof text === "string" || typeof text === "number" ? String(text) : undefined };
  if (operation !== "DONE") return move;
  if (typeof evidence !== "string" || evidence.trim() === "") throw new Unfit("DONE needs evidence from page.text");
  return { ...move, evidence };
}

export function chatDecider(model: TextModel): Decider {
  return {
    room: ROOM,
    decide(question, progress) {
      const operations = Object.fromEntries([...question.moves.keys()].map((key) => [key, MEANINGS[key]]));
      const input = { goal: question.goal, operations, ...question.state };
      const accept = (answer: unknown): Decision => decisionIn(answer, question);
      return model.ask({ rules: INSTRUCTIONS, input, schema: schemaOf(question), accept }, progress);
    },
  };
}
