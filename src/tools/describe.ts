import * as z from "zod";
import { quote } from "../core/text.ts";
import { screenshot } from "../engine/screenshot.ts";
import { askAbout, visionModel } from "../models/vision.ts";
import { defineTool, joinLines, onTarget, targetArgument } from "./tool.ts";

const LONGEST_ANSWER = 8000;

export const describe = defineTool({
  name: "describe",
  description: "Ask the user's vision model about a screenshot, if you cannot see images yourself.",
  input: z.strictObject({
    question: z.string().trim().min(1).max(4000).optional().describe("Default: what does it show?"),
    on: z.string().min(1).optional().describe("Only this element: its number or description"),
    target: targetArgument,
  }),
  positional: "question",
  readOnly: true,
  run({ question = "What does it show?", on, target: wanted }, call) {
    const model = visionModel(call.settings);
    return onTarget(call, wanted, async (target, turn) => {
      const { picture, text } = await screenshot(target, { on }, turn);
      const answer = await askAbout(model, picture, target.secrets.redactor.inText(question), turn.progress);
      return {
        text: joinLines(
          text,
          `answer ${quote(answer.text, LONGEST_ANSWER)}`,
          answer.isCut ? "note: the model ran into its limit, so the answer is cut" : "",
        ),
        data: { target: target.id, answer: answer.text },
        channel: "vision",
      };
    });
  },
});
