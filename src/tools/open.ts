import * as z from "zod";
import { UsageError } from "../core/errors.ts";
import { browserNameIn } from "../core/extension.ts";
import { isFault, type StepResult } from "../core/step.ts";
import { EXTENSION_REQUESTS, type ExtensionRequest, type Provider } from "../core/surface.ts";
import { runSteps } from "../engine/acting.ts";
import { allowedUrl } from "../engine/addresses.ts";
import type { Call } from "../engine/client.ts";
import { snapshot } from "../engine/looking.ts";
import { turnToTab } from "../engine/tabs.ts";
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
  const previous = call.client.current;
  const { target, isNew, undo } = await turnToTab(call, wantsNew);
  return onTarget(call, target.id, async (_target, turn) => {
    const { results, notes } = await runSteps(target, [{ do: "goto", text: url }], turn);
    const { verdict, detail = "", channel } = results[0] as StepResult;
    if (previous?.surface.ended && isNew)
      notes.unshift(`[${previous.id}] ${previous.surface.ended}, so this is a new tab`);
    if (verdict !== "failed")
      return { ...(await show(target, turn, notes, isFault(verdict) ? detail : undefined)), channel };

    await undo();
    return {
      text: joinLines(`error: ${detail.replace(/^not delivered: /, "")}`, noteLines(notes)),
      isError: true,
      channel,
    };
  });
}

const extensionsOf = ({ client }: Call): Required<Provider> =>
  client.providers.find((provider) => provider.chooseBrowser) as Required<Provider>;

/** The choice holds for the client's later calls too. */
async function inBrowser(given: string, call: Call): Promise<Call> {
  const { client, settings, progress } = call;
  const name = browserNameIn(given);
  if (!name && !/^(own|handeye)$/i.test(given.trim()))
    throw new UsageError("browser must be chrome, edge, firefox, a label from list_targets, or own.");
  client.browser = name ? await extensionsOf(call).chooseBrowser(name, settings, progress) : null;
  return {
    ...call,
    settings: { ...settings, browser: client.browser ?? undefined },
    progress: progress.allow(progress.patienceMs),
  };
}

function askExtension(request: ExtensionRequest, call: Call): Promise<string> {
  if (call.settings.browser) call.onBrowser?.(call.settings.browser);
  return extensionsOf(call).askExtension(request, call.settings, call.progress);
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
    browser: z
      .string()
      .max(40)
      .optional()
      .describe(
        "From now on use the user's own: chrome, edge, firefox, or a label such as chrome#2. own goes back to Handeye's",
      ),
    extension: z
      .enum(EXTENSION_REQUESTS)
      .optional()
      .describe("Only if the user asks: open its panel or a window, or reload it"),
  }),
  positional: "url",
  isRecorded: true,
  async run({ url, app, target, new_tab, browser, extension }, asked) {
    const places = [url, app, target, extension].filter((given) => given !== undefined).length;
    if (places > 1 || (places === 0 && browser === undefined))
      throw new UsageError("Give one of url, app and target. To send a given tab elsewhere, use act with a goto step.");
    const call = browser === undefined ? asked : await inBrowser(browser, asked);
    if (extension !== undefined) return { text: await askExtension(extension, call) };
    if (places === 0) return { text: `new tabs open in ${call.settings.browser ?? "Handeye's own browser"}` };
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
