import * as z from "zod";
import { REPLY_LIMIT } from "../engine/paging.ts";
import type { TraceEntry } from "../engine/trace.ts";
import { deciderFor } from "../pilot/deciders/choose.ts";
import { runTask } from "../pilot/run.ts";
import { boundsArguments, goalArgument, onStart, taskOf, urlArgument } from "./goal.ts";
import { replyFor } from "./outcome.ts";
import { defineTool, targetArgument } from "./tool.ts";

export const browse = defineTool({
  name: "browse",
  description:
    "Hand a whole goal to the user's small model, which does the clicking in a tab or window. Returns a status (done, blocked, stuck, budget, timeout), the verified steps and the final snapshot: read the answer there, or go on with act.",
  input: z.strictObject({
    goal: goalArgument.describe("With every value to type. A password only as a stored {{NAME}}"),
    url: urlArgument.describe("Where to start. Default: where the target is"),
    ...boundsArguments,
    target: targetArgument,
  }),
  positional: "goal",
  isRecorded: true,
  run(args, call) {
    const usage = { calls: 0, tokens: 0 };
    const decider = deciderFor(call.settings, usage);
    const task = taskOf(args, call);
    return onStart(call, args, async (target, turn) => {
      const browsed: TraceEntry[] = [];
      const trace = (entry: TraceEntry): void => {
        browsed.push(entry);
        call.trace?.(entry);
      };
      const outcome = await runTask(task, target, { ...turn, trace, decider, report: call.report });
      call.client.trace.browsed = outcome.status === "done" ? browsed : undefined;
      if (call.client.current === target) call.client.current = outcome.target;
      return replyFor(outcome, usage, turn, { room: REPLY_LIMIT - 500 });
    });
  },
});
