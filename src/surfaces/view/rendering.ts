/** From a server and a tool to a view that is ready. */

import { UsageError } from "../../core/errors.ts";
import type { Progress } from "../../core/progress.ts";
import type { Owner, Surface } from "../../core/surface.ts";
import { quote } from "../../core/text.ts";
import type { Rendering, ViewRequest } from "../../core/views.ts";
import { argumentsFor, ServerConnection } from "../../servers/connection.ts";
import type { SavedServer } from "../../servers/store.ts";
import { ignoreFailure } from "../browser/cdp/connection.ts";
import type { Tab } from "../browser/tab/tab.ts";
import { openAiGlobals } from "./context.ts";
import { Host } from "./host.ts";
import { readView, requireView } from "./resource.ts";
import { Sizing } from "./sizing.ts";
import type { Stage } from "./stage.ts";
import { View } from "./view.ts";

export { Stage } from "./stage.ts";

const CLOSE_MS = 3000;

/** `opening` gives the stage's tab, which comes into being while the server is asked. */
export async function render(
  server: SavedServer,
  request: ViewRequest,
  { stage, opening }: { stage: Stage; opening: Promise<Tab> },
  { settings }: Owner,
  progress: Progress,
): Promise<Rendering & { surface: Surface }> {
  const connection = new ServerConnection(server, settings);
  const sizing = new Sizing(request);
  const prepared = opening.then(async (tab) => {
    await stage.prepare(tab, sizing.size);
    return tab;
  });
  ignoreFailure(prepared);
  let view: View | undefined;
  try {
    await connection.open(progress);
    const tools = await connection.tools(progress);
    const tool = connection.toolAmong(tools, request.tool);
    const declared = requireView(tool, tools);
    const args = await argumentsFor(tool.name, tool.inputSchema, request.args ?? request.words ?? []);
    // The tool may have effects, so it is called only once its result can be shown.
    const [resource, tab] = await Promise.all([readView(connection, declared, progress), prepared]);
    if (request.waitFor !== undefined && !(await tab.answer(stage.isSelector(request.waitFor), progress)))
      throw new UsageError(`--wait-for takes a CSS selector, and ${quote(request.waitFor, 100)} is none.`);
    const call = { tool, args, result: await connection.call(tool, args, progress) };

    const host = new Host(connection, tools, request, resource, call);
    const surface = new View({ title: tool.name, tab, stage, host, sizing });
    view = surface;
    await host.connect(stage);
    await tab.answer(stage.load(resource, resource.isOpenAi ? openAiGlobals(request, call) : undefined), progress);
    await surface.untilReady(request, !resource.isOpenAi, progress);
    return {
      surface,
      result: call.result,
      source: JSON.stringify([connection.name, tool.name]),
      problems: () => surface.problems(),
      nextState: (patience) => surface.nextState(patience),
    };
  } catch (error) {
    ignoreFailure(opening.then((tab) => (view ?? tab).close(progress.afresh(CLOSE_MS))));
    await connection.close();
    throw error;
  }
}
