import * as z from "zod";
import { quote } from "../core/text.ts";
import { ocrState } from "../engine/sight.ts";
import { headerOf } from "../engine/target.ts";
import { jevState } from "../models/jev.ts";
import { textState } from "../models/text.ts";
import { visionState } from "../models/vision.ts";
import { defineTool, joinLines } from "./tool.ts";

export const listTargets = defineTool({
  name: "list_targets",
  description:
    "List your targets, the tabs and desktop windows that you can open, and what is ready (with the fix if not).",
  input: z.strictObject({}),
  readOnly: true,
  async run(_args, call) {
    const { client, settings, progress } = call;
    const [listed, states] = await Promise.all([
      client.list(call),
      Promise.all(client.providers.map((provider) => provider.channels(settings, progress))),
    ]);
    const targets = listed.map(({ id, identity, candidate }) => ({
      id,
      ...identity,
      current: !candidate && id === client.current?.id,
      free: Boolean(candidate),
      asleep: candidate?.isAsleep ?? false,
    }));
    const channels = [
      ...states.flat(),
      ocrState(settings),
      visionState(settings),
      jevState(settings),
      textState(settings),
    ];
    const targetLines = targets.map(
      (target) =>
        `${headerOf(target.id, target)}${target.app ? ` of ${quote(target.app, 60)}` : ""}${target.current ? " (current)" : target.free && target.kind === "tab" ? ` (free${target.asleep ? ", asleep: it does not answer" : ""})` : ""}`,
    );
    return {
      text: joinLines(
        targetLines.length > 0 ? targetLines : "(no targets; use open with a url)",
        channels.map(({ name, ready, detail }) => `${name}: ${ready ? "ready" : "not ready"}. ${detail}`),
      ),
      data: { targets, channels },
    };
  },
});
