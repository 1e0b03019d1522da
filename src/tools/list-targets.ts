import * as z from "zod";
import type { AppFacts } from "../core/surface.ts";
import { plural, quote } from "../core/text.ts";
import { type Listed, listedAs } from "../engine/client.ts";
import { ocrState } from "../engine/sight.ts";
import { jevState } from "../models/jev.ts";
import { textState } from "../models/text.ts";
import { visionState } from "../models/vision.ts";
import { defineTool, joinLines } from "./tool.ts";

function describeApp({ version, bridgeVersion, problem, actionCount }: AppFacts): string {
  const facts = [
    version !== undefined && `version ${quote(version, 40)}`,
    bridgeVersion !== undefined && `bridge version ${bridgeVersion}`,
    problem ?? "reachable",
    actionCount !== undefined && plural(actionCount, "action"),
  ];
  return facts.filter(Boolean).join(", ");
}

function lineOf(entry: Listed, currentId: string | undefined): string {
  const { id, identity, candidate, app, isWithheld } = entry;
  const isFree = candidate && identity.kind === "tab";
  const parts = [
    listedAs(entry),
    isWithheld && (identity.isShell ? "(needs HANDEYE_DESKTOP=full)" : "(needs the user's consent; use open)"),
    identity.app && !app && !isWithheld && `of ${quote(identity.app, 60)}`,
    app && `(${describeApp(app)})`,
    !candidate && id === currentId && "(current)",
    isFree && (candidate.isAsleep ? "(free, asleep: it does not answer)" : "(free)"),
  ];
  return parts.filter(Boolean).join(" ");
}

export const listTargets = defineTool({
  name: "list_targets",
  description:
    "List your targets, the tabs, desktop windows and apps that you can open, and what is ready (with the fix if not).",
  input: z.strictObject({}),
  readOnly: true,
  async run(_args, call) {
    const { client, settings, progress } = call;
    const [listed, states] = await Promise.all([
      client.list(call),
      Promise.all(client.providers.map((provider) => provider.channels(settings, progress))),
    ]);
    const targets = listed.map(({ id, identity, candidate, app, isWithheld }) => ({
      id,
      ...identity,
      current: !candidate && id === client.current?.id,
      free: Boolean(candidate),
      asleep: candidate?.isAsleep ?? false,
      ...(isWithheld && { allowed: false }),
      ...(app && { version: app.version, bridge_version: app.bridgeVersion }),
      ...(app && { reachable: app.isReachable, actions: app.actionCount }),
    }));
    const channels = [
      ...states.flat(),
      ocrState(settings),
      visionState(settings),
      jevState(settings),
      textState(settings),
    ];
    const targetLines = listed.map((entry) => lineOf(entry, client.current?.id));
    return {
      text: joinLines(
        targetLines.length > 0 ? targetLines : "(no targets; use open with a url)",
        channels.map(({ name, ready, detail }) => `${name}: ${ready ? "ready" : "not ready"}. ${detail}`),
      ),
      data: { targets, channels },
    };
  },
});
