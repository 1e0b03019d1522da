import { holdingOf } from "../clipboard.ts";
import type { ClipboardFacts } from "../platform.ts";
import type { Display, XEvent } from "./display.ts";

const INPUT_ONLY = 2;
const ANSWER = "HANDEYE_ANSWER";

/** Asks the clipboard's owner for a list of numbers. Gives none where there is no owner, or it refuses. */
async function askOwner(display: Display, target: string): Promise<number[]> {
  const { client, root } = display;
  const atoms = await Promise.all(["CLIPBOARD", target, ANSWER].map((name) => display.atom(name)));
  const asker = client.AllocID();
  const answered = new Promise<void>((resolve) => {
    client.on("event", function listener({ name, requestor }: XEvent) {
      if (name !== "SelectionNotify" || requestor !== asker) return;
      client.off("event", listener);
      resolve();
    });
  });
  display.send("CreateWindow", asker, root, 0, 0, 1, 1, 0, 0, INPUT_ONLY, 0, {});
  display.send("ConvertSelection", asker, ...atoms);
  await answered;
  const numbers = await display.numbers(asker, ANSWER);
  display.send("DestroyWindow", asker);
  return numbers.filter(Boolean);
}

export async function clipboardFacts(display: Display): Promise<ClipboardFacts> {
  const atoms = await askOwner(display, "TARGETS");
  const types = await Promise.all(atoms.map((atom) => display.ask<string>("GetAtomName", atom)));
  // The time at which the owner took the clipboard.
  const [time] = types.includes("TIMESTAMP") ? await askOwner(display, "TIMESTAMP") : [];
  return { holds: holdingOf(types), version: time?.toString() };
}
