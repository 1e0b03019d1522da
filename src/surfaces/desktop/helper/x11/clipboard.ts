import type { Display, XEvent } from "./display.ts";

const INPUT_ONLY = 2;
const ANSWER = "HANDEYE_TARGETS";

/** The forms in which the clipboard's owner offers its content. */
export async function clipboardTypes(display: Display): Promise<string[]> {
  const { client, root } = display;
  const atoms = await Promise.all(["CLIPBOARD", "TARGETS", ANSWER].map((name) => display.atom(name)));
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
  const types = await display.numbers(asker, ANSWER);
  display.send("DestroyWindow", asker);
  return Promise.all(types.filter(Boolean).map((atom) => display.ask<string>("GetAtomName", atom)));
}
