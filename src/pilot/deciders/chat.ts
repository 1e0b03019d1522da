/** Any OpenAI-compatible model as a decider. It writes the text to type in the same answer. */

import { quote } from "../../core/text.ts";
import { type TextModel, Unfit } from "../../models/text.ts";
import { argumentsIn } from "../arguments.ts";
import type { Move } from "../moves.ts";
import { type Question, WHOLE_PAGE } from "../question.ts";
import { type Decider, type Decision, MEANINGS, RULES, TYPING_RULES } from "./decider.ts";

/** A local model often runs with a context of a few thousand tokens, and cuts what is longer without a word. */
const ROOM = { entries: 80, bytes: 8000 };

const INSTRUCTIONS = [
  "You operate a user interface, one step at a time. The user's message is JSON.",
  ...RULES,
  ...TYPING_RULES,
  'Answer with one JSON object: {"move": ..., "text": ..., "evidence": ...}.',
  'move: an operation with the index of an element that has it ("CLICK 3") or the key of an option ("SELECT 7:2"), or one that needs no element ("DONE").',
  "text: for TYPE_TEXT, the text, or null if the goal does not give it. For CALL, the arguments as a JSON object. Else null.",
  "evidence: for DONE, a few words copied exactly from page.text that show the goal met or hold the answer; else null.",
].join("\n");

/** One name for an operation and its target, so that a schema can rule out every pair that is not on offer. */
function movesByName({ moves }: Question): Map<string, Move> {
  const named = [...moves].flatMap(([operation, targeted]) =>
    [...targeted].map(([key, move]): [string, Move] => [key === WHOLE_PAGE ? operation : `${operation} ${key}`, move]),
  );
  return new Map(named);
}

function schemaOf(moves: Map<string, Move>): Record<string, unknown> {
  const text = { type: ["string", "null"] };
  return {
    type: "object",
    properties: { move: { type: "string", enum: [...moves.keys()] }, text, evidence: text },
    required: ["move", "text", "evidence"],
    additionalProperties: false,
  };
}

function decisionIn(answer: unknown, moves: Map<string, Move>): Decision {
  const { move: name, text, evidence } = (answer ?? {}) as Record<string, unknown>;
  const move = moves.get(String(name).trim().toUpperCase());
  if (!move) throw new Unfit(`the move ${quote(String(name), 60)} is not on offer`);
  const { operation } = move;
  if (operation === "TYPE_TEXT")
    return { ...move, text: typeof text === "string" || typeof text === "number" ? String(text) : undefined };
  if (operation === "CALL") return { ...move, text: argumentsIn(text) };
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
      const moves = movesByName(question);
      const accept = (answer: unknown): Decision => decisionIn(answer, moves);
      return model.ask({ rules: INSTRUCTIONS, input, schema: schemaOf(moves), accept }, progress);
    },
  };
}
