import path from "node:path";
import * as z from "zod";
import { HandeyeError } from "../core/errors.ts";
import { quote, toJsonLine } from "../core/text.ts";
import { allowedUrl } from "../engine/addresses.ts";
import type { Call } from "../engine/client.ts";
import { downloadsFolder } from "../engine/file-access.ts";
import { REPLY_LIMIT } from "../engine/paging.ts";
import { jsonArgument } from "../engine/step-schema.ts";
import type { Target } from "../engine/target.ts";
import { writeWhole } from "../files/whole-file.ts";
import { deciderFor, requireTextModel } from "../pilot/deciders/choose.ts";
import { extractFrom } from "../pilot/extract/extraction.ts";
import { readWhole } from "../pilot/extract/reading.ts";
import { shapeOf } from "../pilot/extract/shape.ts";
import { Journal } from "../pilot/journal.ts";
import { Lookout } from "../pilot/lookout.ts";
import { arrive, runTask } from "../pilot/run.ts";
import { goalArgument, onStart, taskOf, urlArgument } from "./goal.ts";
import { replyFor } from "./outcome.ts";
import { defineTool, targetArgument } from "./tool.ts";

const ROOM = REPLY_LIMIT - 500;
const WANTS_ADDRESSES = /url|uri\b|href|link|website|e-?mail/i;

/** Loads the page and answers its consent wall. Gives the notes of that. */
async function prepare(target: Target, url: string | undefined, call: Call): Promise<string[]> {
  const journal = new Journal(target.secrets.redactor, () => {});
  const arrival = url === undefined ? undefined : await arrive(target, url, call);
  const { challenge } = await new Lookout("", false, journal).look(target, call, true);
  if (challenge?.isWall)
    throw new HandeyeError(
      "A bot challenge stands in the way (challenge: true). Ask the user to pass it, then call extract without url.",
    );
  if (arrival?.mishap) throw new HandeyeError(`Nothing was extracted, since ${arrival.mishap}. Check the url.`);
  return [...(arrival?.notes ?? []), ...journal.notes];
}

/** Cut JSON would be no JSON. */
function fitted(json: string, target: Target, { settings }: Call): string {
  if (json.length <= ROOM) return json;
  const file = path.join(downloadsFolder(settings), `extract-${target.id}-${Date.now()}.json`);
  writeWhole(file, `${json}\n`);
  return `the JSON has ${json.length} characters, too many for a reply; it is saved whole to ${quote(file)}`;
}

export const extract = defineTool({
  name: "extract",
  description:
    "Have the user's text model read a whole page or window into JSON. Returns JSON that satisfies the schema, or an error: never made-up or partial data.",
  input: z.strictObject({
    schema: jsonArgument(20_000).describe(
      'A JSON Schema, or an example such as {"plans":[{"name":"string","price":0}]}',
    ),
    url: urlArgument.describe("Load this first"),
    goal: goalArgument.optional().describe("Browse to this first"),
    target: targetArgument,
  }),
  positional: "schema",
  async run({ schema, goal, ...start }, call) {
    const shape = await shapeOf(schema);
    const usage = { calls: 0, tokens: 0 };
    const model = requireTextModel(call.settings, usage);
    const url = start.url === undefined ? undefined : allowedUrl(start.url, call.settings);
    const task = goal === undefined ? undefined : taskOf({ goal, url }, call);
    return onStart(call, start, async (first, turn) => {
      const { report, client, settings } = call;
      const outcome = task && (await runTask(task, first, { ...turn, decider: deciderFor(settings, usage), report }));
      const target = outcome?.target ?? first;
      if (client.current === first) client.current = target;
      if (outcome && outcome.status !== "done") {
        const reply = await replyFor(outcome, usage, turn, { room: ROOM - 100 });
        return { ...reply, text: `error: the goal was not reached, so nothing was extracted\n${reply.text}` };
      }

      const notes = outcome?.notes ?? (await prepare(target, url, turn));
      for (const note of notes) report(`note: ${note}`);
      const page = await readWhole(target, WANTS_ADDRESSES.test(schema), turn.progress);
      const meant = goal && client.secrets.redactor.inText(goal);
      const value = await extractFrom({ model, shape, goal: meant, page, report }, turn.progress);
      return {
        text: fitted(toJsonLine(value), target, turn),
        data: {
          ...{ value, target: target.id, steps: outcome?.steps, notes: [...notes, ...page.omissions] },
          ...{ model_calls: usage.calls, tokens: usage.tokens },
        },
      };
    });
  },
});
