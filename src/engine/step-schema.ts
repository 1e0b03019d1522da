/** A step as a caller may write it. */

import * as z from "zod";
import { VERBS } from "../core/step.ts";

const MAX_STEPS = 200;
const MAX_TEXT = 1_000_000;

/** JSON of any shape. Clients are told that it is a string, since some refuse an object with no fields; both are taken. */
export const jsonArgument = (longest: number): z.ZodType<string> =>
  z.preprocess((given) => (typeof given === "object" ? JSON.stringify(given) : given), z.string().max(longest));

const stepSchema = z.strictObject({
  do: z.enum(VERBS),
  on: z
    .string()
    .min(1)
    .max(2000)
    .optional()
    .describe(
      'A number from the snapshot, or a description: Sign in, button "Delete" in "Alice". Resolved when the step runs, so a batch can cross pages. call: the name on an action line',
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
  args: jsonArgument(MAX_TEXT).optional().describe("call: a JSON object"),
  confirm: z.boolean().optional().describe("call: your confirmation, where the action needs it"),
  expect: z
    .string()
    .trim()
    .min(1)
    .max(1000)
    .optional()
    .describe("Text that must appear for the step to count; waits for it"),
});

export const stepsSchema = z.array(stepSchema).min(1).max(MAX_STEPS);
