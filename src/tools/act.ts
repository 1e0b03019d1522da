import * as z from "zod";
import { describeResult, isFault, VERBS } from "../core/step.ts";
import { runSteps } from "../engine/acting.ts";
import { validateSteps } from "../engine/validate.ts";
import { LOOKS, withAftermath } from "./aftermath.ts";
import { defineTool, onTarget, targetArgument } from "./tool.ts";

const MAX_STEPS = 200;
const MAX_TEXT = 1_000_000;

const step = z.strictObject({
  do: z.enum(VERBS),
  on: z
    .string()
    .min(1)
    .max(2000)
    .optional()
    .describe(
      'A number from the snapshot, or a description: Sign in, button "Delete" in "Alice". Resolved when the step runs, so a batch can cross pages',
    ),
  text: z
    .string()
    .max(MAX_TEXT)
    .optional()
    .describe(
      "type: replaces the value (dates as 2026-04-28; {{NAME}} fills in a secret that the user stored). press: a key, such as Enter or ControlOrMeta+A. select: option. scroll: up, down, left, right, top, bottom. upload: path. goto: URL",
    ),
  values: z.array(z.string()).optional().describe("Several options or files"),
  to: z.string().min(1).optional().describe('drag: an element, or "x,y"'),
  x: z.number().optional().describe("With y, in place of on: a pixel of the last screenshot"),
  y: z.number().optional(),
  expect: z
    .string()
    .trim()
    .min(1)
    .max(1000)
    .optional()
    .describe("Text that must appear for the step to count; waits for it"),
});

export const act = defineTool({
  name: "act",
  description: [
    "Run steps in order and verify each. Waits for what a step sets off, then returns one verdict per step and what changed on screen (+ new, - gone, ~ changed). Batch all steps that you can foresee.",
    "Verdicts: matched (the intended state was read back), changed (it had an effect), no_change (delivered, but nothing happened: do not assume success), no_match (delivered, but the state is not the intended one), failed (not delivered, or unknown), skipped. The batch stops at the first step that is not matched or changed.",
  ].join("\n"),
  input: z.strictObject({
    steps: z.array(step).min(1).max(MAX_STEPS),
    look: z.enum(LOOKS).optional().describe("What to return after the steps. Default: delta"),
    target: targetArgument,
  }),
  positional: "steps",
  example: '[{"do":"click","on":"4"}]',
  run({ steps, look = "delta", target: wanted }, call) {
    validateSteps(steps);
    return onTarget(call, wanted, async (target, turn) => {
      const { results, notes } = await runSteps(target, steps, turn);
      return {
        ...(await withAftermath({ lines: results.map(describeResult), notes }, look, target, turn)),
        isError: results.some(({ verdict }) => isFault(verdict)),
        data: { target: target.id, steps: results, notes },
        channel: results.findLast(({ channel }) => channel)?.channel,
        verdicts: results.map(({ verdict }) => verdict),
      };
    });
  },
});
