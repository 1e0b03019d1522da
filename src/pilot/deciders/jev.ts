/** One request a step: the operation, a target for each operation in case it is chosen, and whether the goal is met. */

import type { Questions } from "@typesafe-ai/sdk";
import { askJev } from "../../models/jev.ts";
import type { Model, Usage } from "../../models/service.ts";
import type { Move, Operation } from "../moves.ts";
import { type Question, WHOLE_PAGE } from "../question.ts";
import { DATA_RULE, type Decider, MEANINGS, RULES } from "./decider.ts";

/** A question takes 255 options. Each element is sent about twice, and a request takes about 32,000 tokens. */
const ROOM = { entries: 250, bytes: 28_000 };

const targetQuestion = (operation: Operation): string => `${operation.toLowerCase()}_target`;

function needsTarget(moves: Map<string, Move>): boolean {
  return moves.size > 1 || !moves.has(WHOLE_PAGE);
}

function criterionOf(key: string, { state }: Question): object {
  const element = state.elements[Number.parseInt(key, 10) - 1];
  if (!element) return { element: "the page as a whole" };
  const { label, value, role, context, meaning, checked, selected, expanded, tried, options } = element;
  const name = options ? `${label}: ${options[key]}` : label;
  return { element: name, current_value: value ?? "", role, context, meaning, checked, selected, expanded, tried };
}

function questionsOf(question: Question): Questions {
  const { goal, moves } = question;
  const targets = [...moves]
    .filter(([, targeted]) => needsTarget(targeted))
    .map(([operation, targeted]) => [
      targetQuestion(operation),
      {
        type: "choice",
        instructions: { goal, operation, rules: RULES },
        criteria: Object.fromEntries([...targeted.keys()].map((key) => [key, criterionOf(key, question)])),
      },
    ]);
  return {
    operation: {
      type: "choice",
      instructions: { goal, rules: RULES },
      criteria: Object.fromEntries([...moves.keys()].map((operation) => [operation, MEANINGS[operation]])),
    },
    ...Object.fromEntries(targets),
    goal_met: {
      type: "noul",
      instructions: {
        goal,
        question: "Do the page and the recent actions show that the whole goal is met, or show the answer it asks for?",
        rules: [DATA_RULE],
      },
    },
  };
}

export function jevDecider(model: Model, usage: Usage): Decider {
  return {
    room: ROOM,
    async decide(question, progress) {
      const answers = await askJev(model, { state: question.state, questions: questionsOf(question) }, progress, usage);
      const operation = answers.choice("operation") as Operation;
      const moves = question.moves.get(operation) as Map<string, Move>;
      const move = moves.get(needsTarget(moves) ? answers.choice(targetQuestion(operation)) : WHOLE_PAGE) as Move;
      return operation === "DONE" ? { ...move, isMet: answers.isYes("goal_met") } : move;
    },
  };
}
