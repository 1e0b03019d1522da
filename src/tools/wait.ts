import * as z from "zod";
import { UsageError } from "../core/errors.ts";
import { type Progress, seconds } from "../core/progress.ts";
import { isFault } from "../core/step.ts";
import type { Call } from "../engine/client.ts";
import type { Target } from "../engine/target.ts";
import { waitFor } from "../engine/waiting.ts";
import { stepLines, withAftermath } from "./aftermath.ts";
import { defineTool, onTarget, type Reply, targetArgument } from "./tool.ts";

const LONGEST_WAIT_MS = 3_600_000;

const text = z.string().trim().min(1).max(1000).optional();

async function collectCalls(target: Target, call: Call, patience: Progress): Promise<Reply> {
  const results = await target.calls.collect(patience);
  return {
    ...(await withAftermath({ lines: stepLines(results), notes: [] }, "delta", target, call)),
    isError: results.some(({ verdict }) => isFault(verdict)),
    data: { target: target.id, steps: results },
    verdicts: results.map(({ verdict }) => verdict),
  };
}

export const wait = defineTool({
  name: "wait",
  description:
    "Wait until a condition holds, then return what changed. With no condition, until a pending call ends or anything changes. Not needed after act, unless a note says that work is pending.",
  input: z.strictObject({
    text: text.describe("Until this text is in the document"),
    gone: text.describe("Until this text is not"),
    url: text.describe("Until the URL holds this; * is any run of characters"),
    until: z.enum(["idle", "download"]).optional().describe("Until the network is quiet, or a download has ended"),
    run: z.string().optional().describe("Collect the result of a call that answered with a run id"),
    timeout_ms: z.int().min(0).max(LONGEST_WAIT_MS).optional().describe("Default: 10000"),
    target: targetArgument,
  }),
  positional: "text",
  isRecorded: true,
  readOnly: true,
  async run({ run, timeout_ms, target: wanted, ...condition }, call) {
    if (run !== undefined) {
      if (Object.keys(condition).length > 0) throw new UsageError("run collects a job, and takes no other condition.");
      return call.collect(run, timeout_ms);
    }
    return onTarget(call, wanted, async (target, turn) => {
      const patience = turn.progress.allow(timeout_ms ?? turn.progress.patienceMs);
      if (target.calls.isPending && Object.keys(condition).length === 0) return collectCalls(target, turn, patience);
      const started = Date.now();
      const { unmet, notes } = await waitFor(target, condition, patience);
      if (unmet.length === 0 && Object.keys(condition).length > 0)
        call.trace?.({ targetId: target.id, identity: target.surface.describe(), awaited: condition });
      const elapsed = seconds(Date.now() - started);
      const line =
        unmet.length === 0
          ? `waited ${elapsed}`
          : `error: gave up after ${elapsed}: ${unmet.join("; ")}. Take a snapshot, or wait again with a longer timeout_ms.`;
      return {
        ...(await withAftermath({ lines: [line], notes }, "delta", target, turn)),
        isError: unmet.length > 0,
        data: { target: target.id, unmet },
      };
    });
  },
});
