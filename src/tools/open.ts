import * as z from "zod";
import { UsageError } from "../core/errors.ts";
import { isFault, type StepResult } from "../core/step.ts";
import { runSteps } from "../engine/acting.ts";
import type { Call } from "../engine/client.ts";
import { snapshot } from "../engine/looking.ts";
import { allowedUrl } from "../engine/policy.ts";
import { tabFor } from "../engine/tabs.ts";
import type { Target } from "../engine/target.ts";
import { defineTool, joinLines, noteLines, onTarget, type Reply } from "./tool.ts";

async function show(target: Target, call: Call, notes: string[], problem?: string): Promise<Reply> {
  const view = await snapshot(target, {}, call.progress.allow(call.progress.patienceMs));
  return {
    text: joinLines(problem ? `error: ${problem}` : "", view, noteLines([...notes, ...target.takeNotes()])),
    isError: problem !== undefined,
    data: { target: target.id, ...target.surface.describe() },
  };
}

async function openUrl(url: string, wantsNew: boolean | undefined, call: Call): Promise<Reply> {
  const { client } = call;
  const previous = client.current;
  const { target, isNew } = await tabFor(call, wantsNew);
  client.current = target;
  return onTarget(call, target.id, async (_target, turn) => {
    const { results, notes } = await runSteps(target, [{ do: "goto", text: url }], turn);
    const { verdict, detail = "", channel } = results[0] as StepResult;
    if (previous?.surface.ended && isNew)
      notes.unshift(`[${previous.id}] ${previous.surface.ended}, so this is a new tab`);
    if (verdict !== "failed")
      return { ...(await show(target, turn, notes, isFault(verdict) ? detail : undefined)), channel };

    if (isNew) {
      await client.discard(target);
      client.current = previous;
    }
    return {
      text: joinLines(`error: ${detail.replace(/^not delivered: /, "")}`, noteLines(notes)),
      isError: true,
      channel,
    };
  });
}

export const open = defineTool({
  name: "open",
  description:
    "Load a URL in a browser tab, start a desktop application, or switch to a tab, window or app. Makes it the current target and returns its snapshot. Start here.",
  input: z.strictObject({
    url: z.string().min(1).optional().describe("Loads in the current tab, or in a new one if there is none"),
    app: z.string().trim().min(1).max(200).optional().describe("The name of an installed application"),
    target: z.string().min(1).optional().describe("A target's id, or part of its title"),
    new_tab: z.boolean().optional().describe("Load url in a new tab"),
  }),
  positional: "url",
  isRecorded: true,
  async run({ url, app, target, new_tab }, call) {
    if ([url, app, target].filter((given) => given !== undefined).length !== 1)
      throw new UsageError("Give one of url, app and target. To send a given tab elsewhere, use act with a goto step.");
    if (url !== undefined) return openUrl(allowedUrl(url, call.settings), new_tab, call);
    const running = app === undefined ? undefined : await call.client.declaredApp(app, call);
    return onTarget(
      call,
      app === undefined ? target : (running ?? (await call.client.launch(app, call))).id,
      async (found, turn) => {
        call.client.current = found;
        if (app !== undefined && !running)
          call.trace?.({ targetId: found.id, identity: found.surface.describe(), launched: app });
        await found.surface.bringForward?.(turn.progress);
        return show(found, turn, []);
      },
    );
  },
});
