/** What the tools that hand a goal to a model share. */

import * as z from "zod";
import { allowedUrl } from "../engine/addresses.ts";
import type { Call } from "../engine/client.ts";
import { turnToTab } from "../engine/tabs.ts";
import type { Target } from "../engine/target.ts";
import { TASK_DEFAULTS, type Task, Unreachable } from "../pilot/run.ts";
import { onTarget, type Reply } from "./tool.ts";

export const goalArgument = z.string().trim().min(1).max(4000);
export const urlArgument = z.string().min(1).optional();

export const boundsArguments = {
  max_steps: z.int().min(1).max(200).optional().describe(`Default: ${TASK_DEFAULTS.maxSteps}`),
  timeout_ms: z.int().min(1).max(3_600_000).optional().describe(`Default: ${TASK_DEFAULTS.timeoutMs}`),
  fresh: z.boolean().optional().describe("Ignore remembered runs"),
};

interface TaskArguments {
  goal: string;
  url?: string;
  max_steps?: number;
  timeout_ms?: number;
  fresh?: boolean;
}

/** Throws for an address or a secret that cannot be used. */
export function taskOf({ goal, url, max_steps, timeout_ms, fresh }: TaskArguments, call: Call): Task {
  call.client.secrets.namedIn(goal);
  return {
    goal,
    url: url === undefined ? undefined : allowedUrl(url, call.settings),
    maxSteps: max_steps ?? TASK_DEFAULTS.maxSteps,
    timeoutMs: timeout_ms ?? TASK_DEFAULTS.timeoutMs,
    isFresh: fresh ?? false,
  };
}

/** Runs `work` on the target that a job starts in, which becomes the current one where there is a URL to load. */
export async function onStart(
  call: Call,
  { url, target: wanted }: { url?: string; target?: string },
  work: (target: Target, call: Call) => Promise<Reply>,
): Promise<Reply> {
  if (url === undefined || wanted !== undefined) return onTarget(call, wanted, work);
  const { target, undo } = await turnToTab(call);
  try {
    return await onTarget(call, target.id, work);
  } catch (error) {
    if (error instanceof Unreachable) await undo();
    throw error;
  }
}
