import * as z from "zod";
import { isFault } from "../core/step.ts";
import { runSteps } from "../engine/acting.ts";
import { stepsSchema } from "../engine/step-schema.ts";
import { validateSteps } from "../engine/validate.ts";
import { LOOKS, stepLines, withAftermath } from "./aftermath.ts";
import { defineTool, onTarget, targetArgument } from "./tool.ts";

export const act = defineTool({
  name: "act",
  description: [
    "Run steps in order and verify each. Waits for what a step sets off, then returns one verdict per step and what changed on screen (+ new, - gone, ~ changed). Batch all steps that you can foresee.",
    "Verdicts: matched (the intended state was read back), changed (it had an effect), no_change (delivered, but nothing happened: do not assume success), no_match (delivered, but the state is not the intended one), failed (not delivered, unknown, or an action that failed), pending (a call has no answer yet: use wait), skipped. The batch stops at the first step that is not matched or changed.",
  ].join("\n"),
  input: z.strictObject({
    steps: stepsSchema,
    look: z.enum(LOOKS).optional().describe("What to return after the steps. Default: delta"),
    target: targetArgument,
  }),
  positional: "steps",
  isRecorded: true,
  example: '[{"do":"click","on":"4"}]',
  run({ steps, look = "delta", target: wanted }, call) {
    validateSteps(steps);
    return onTarget(call, wanted, async (target, turn) => {
      const { results, notes } = await runSteps(target, steps, turn);
      return {
        ...(await withAftermath({ lines: stepLines(results), notes }, look, target, turn)),
        isError: results.some(({ verdict }) => isFault(verdict)),
        data: { target: target.id, steps: results, notes },
        channel: results.findLast(({ channel }) => channel)?.channel,
        verdicts: results.map(({ verdict }) => verdict),
      };
    });
  },
});
