import pLimit from "p-limit";
import * as z from "zod";
import { quote } from "../core/text.ts";
import type { Call } from "../engine/client.ts";
import { REPLY_LIMIT } from "../engine/paging.ts";
import { deciderFor } from "../pilot/deciders/choose.ts";
import { Fleet } from "../pilot/fleet.ts";
import { runTask, type Task } from "../pilot/run.ts";
import { failureReply } from "./failure.ts";
import { boundsArguments, goalArgument, taskOf } from "./goal.ts";
import { replyFor } from "./outcome.ts";
import { defineTool, joinLines, noteLines, type Reply } from "./tool.ts";

const MOST_TASKS = 20;
const DEFAULT_CONCURRENCY = 8;
const MOST_PICTURES = 4;
/** For the line above a task's part of the reply. */
const TITLE_ROOM = 100;

interface Batch {
  call: Call;
  fleet: Fleet;
  /** Of the reply, for each task. */
  room: number;
  pictures: number;
}

async function browseOne(task: Task, report: (line: string) => void, batch: Batch): Promise<Reply> {
  const usage = { calls: 0, tokens: 0 };
  const decider = deciderFor(batch.call.settings, usage);
  const outcome = await batch.fleet.run((tab, call) => runTask(task, tab, { ...call, decider, report }));
  const withPicture = outcome.status !== "done" && batch.pictures++ < MOST_PICTURES;
  report(outcome.status);
  return replyFor(outcome, usage, batch.call, { room: batch.room, withPicture });
}

/** For a task that never came to its first step. */
function failedTask(error: unknown): Reply {
  const detail = failureReply(error).text.replace(/^error: /, "");
  const data = { status: "blocked", reason: "target_error", detail, steps: [] };
  return { text: `status: blocked. ${detail}\nreason: target_error`, isError: true, data };
}

export const browseMany = defineTool({
  name: "browse_many",
  description: "browse for several goals at once, each in a new tab that stays open. Results come in order.",
  input: z.strictObject({
    tasks: z
      .array(z.strictObject({ goal: goalArgument, url: z.string().min(1) }))
      .min(1)
      .max(MOST_TASKS),
    concurrency: z.int().min(1).max(MOST_TASKS).optional().describe(`Default: ${DEFAULT_CONCURRENCY}`),
    ...boundsArguments,
  }),
  positional: "tasks",
  example: '[{"goal":"find the price of Pro","url":"https://example.com"}]',
  async run({ tasks, concurrency = DEFAULT_CONCURRENCY, ...bounds }, call) {
    // With no model, there is no need to start a browser.
    deciderFor(call.settings, { calls: 0, tokens: 0 });
    const fleet = new Fleet(call);
    const room = (REPLY_LIMIT - 1000) / tasks.length - TITLE_ROOM;
    const batch: Batch = { call, fleet, room, pictures: 0 };
    const limit = pLimit(concurrency);
    const replies = await Promise.all(
      tasks.map((task, i) =>
        limit(() => {
          call.progress.throwIfCancelled();
          return browseOne(
            taskOf({ ...task, ...bounds }, call),
            (line) => call.report(`task ${i + 1}: ${line}`),
            batch,
          );
        }).catch(failedTask),
      ),
    );
    call.progress.throwIfCancelled();

    const others = replies.flatMap(({ isError, data }, i) => (isError ? `task ${i + 1}: ${data?.status}` : []));
    const pictured = replies.flatMap(({ images = [] }, i) => (images.length > 0 ? i + 1 : []));
    const notes = [...fleet.notes, ...(pictured.length > 0 ? [`the pictures are of task ${pictured.join(", ")}`] : [])];
    return {
      text: joinLines(
        [`${tasks.length - others.length} of ${tasks.length} done`, ...others].join("; "),
        noteLines(notes),
        replies.map(({ text }, i) => `task ${i + 1} ${quote(tasks[i]?.goal as string, 60)}\n${text}`),
      ),
      images: replies.flatMap(({ images = [] }) => images),
      isError: others.length === tasks.length,
      data: { results: replies.map(({ text, data }) => ({ ...data, text })), notes },
    };
  },
});
