import * as z from "zod";
import { UsageError } from "../core/errors.ts";
import { admit } from "../engine/turn.ts";
import { defineTool, joinLines, noteLines, targetArgument } from "./tool.ts";

/** A frozen page takes the browser a while to end, whatever the user's timeout. */
const CLOSE_MS = 10_000;

export const close = defineTool({
  name: "close",
  description:
    "Close the current target, a named one, or all that you opened. A window is asked to close, as by its close button.",
  input: z.strictObject({
    target: targetArgument,
    all: z.boolean().optional().describe("Close all that you opened"),
  }),
  positional: "target",
  async run({ target: wanted, all }, call) {
    if (all && wanted !== undefined) throw new UsageError("Give either target or all.");
    const { client, progress } = call;
    const targets = all
      ? client.targets.filter(({ taken }) => !taken || taken.isOurs)
      : [await client.find(wanted, call)];
    // Closing does not queue behind other calls: it is the way out of one that hangs.
    for (const target of targets) admit(target, call);
    const notes = targets.flatMap(({ calls }) => [...calls.describeOwed(), ...calls.takeNotes()]);
    const farewells = await Promise.all(targets.map((target) => client.close(target, progress.allow(CLOSE_MS))));
    const closed = targets.map((target) => target.id);
    const left = client.targets.map((target) => target.id);
    return {
      text: joinLines(
        closed.length > 0 ? `closed ${closed.map((id) => `[${id}]`).join(" ")}` : "nothing to close",
        noteLines([...notes, ...farewells.filter((note) => note !== undefined)]),
        left.length > 0 && !client.current
          ? `note: there is no current target now; use open with one of ${left.join(", ")}`
          : "",
      ),
      data: { closed },
    };
  },
});
