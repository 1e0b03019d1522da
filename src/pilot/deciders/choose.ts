/** Which of the user's models does what. */

import { HandeyeError } from "../../core/errors.ts";
import type { Progress } from "../../core/progress.ts";
import type { Settings } from "../../core/settings.ts";
import { jevOf } from "../../models/jev.ts";
import { ModelError, type Usage } from "../../models/service.ts";
import { TextModel, textModelOf, textSetUp } from "../../models/text.ts";
import { takesArguments } from "../actions.ts";
import { writeArguments } from "../arguments.ts";
import type { Question } from "../question.ts";
import { writeText } from "../typing.ts";
import { chatDecider } from "./chat.ts";
import type { Decider, Decision } from "./decider.ts";
import { jevDecider } from "./jev.ts";

const KEYLESS = "Put that in the environment or in .env in Handeye's home. snapshot and act need no key.";

export function requireTextModel(settings: Settings, usage: Usage): TextModel {
  const model = textModelOf(settings);
  if (!model) throw new HandeyeError(`extract needs a text model. Set ${textSetUp(settings)}. ${KEYLESS}`);
  return new TextModel(model, usage);
}

/** Jev decides where it is set up, and the text model writes for it. Otherwise the text model does both. */
export function deciderFor(settings: Settings, usage: Usage): Decider {
  const [jev, text] = [jevOf(settings), textModelOf(settings)];
  const writer = text && new TextModel(text, usage);
  if (!jev && writer) return chatDecider(writer);
  if (!jev)
    throw new HandeyeError(`browse needs a model. Set TYPESAFE_API_KEY for Jev, or ${textSetUp(settings)}. ${KEYLESS}`);

  const chooser = jevDecider(jev, usage);
  const decide = async (question: Question, progress: Progress): Promise<Decision> => {
    const decision = await chooser.decide(question, progress);
    if (decision.control?.action) {
      const mayWrite = writer && takesArguments(decision.control.action);
      return {
        ...decision,
        text: mayWrite ? await writeArguments(writer, question, decision.control, progress) : "{}",
      };
    }
    if (decision.operation !== "TYPE_TEXT" || !decision.control) return decision;
    if (!writer) throw new ModelError(`This goal needs typing, and Jev writes no text. Set ${textSetUp(settings)}.`);
    return { ...decision, text: await writeText(writer, question, decision.control, progress) };
  };
  return { room: chooser.room, cannotWrite: !writer, decide };
}
