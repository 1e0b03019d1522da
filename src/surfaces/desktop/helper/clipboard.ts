import type Clipboard from "clipboardy";
import type { ClipboardContent } from "../../../core/clipboard.ts";
import { HandeyeError, messageOf, unlessCancelled } from "../../../core/errors.ts";
import type { Progress } from "../../../core/progress.ts";
import { quote } from "../../../core/text.ts";
import type { WindowSystem } from "./platform.ts";

const NO_ANSWER = "the clipboard's owner does not answer; copy the text again";

export function withClipboard<T>(progress: Progress, use: (clipboard: typeof Clipboard) => Promise<T>): Promise<T> {
  const work = import("clipboardy")
    .then((library) => use(library.default))
    .catch((error) =>
      Promise.reject(new HandeyeError(`the clipboard cannot be reached: ${quote(messageOf(error), 200)}`)),
    );
  return progress.race(work, NO_ANSWER);
}

/** Plain text by its MIME type or X11's names, and the targets by which X11 only manages a selection. */
const UNIX_PLAIN_TEXT =
  /^(text\/plain\b.*|(UTF8_)?STRING|(COMPOUND_)?TEXT|(SAVE_)?TARGETS|TIMESTAMP|MULTIPLE|DELETE|INCR)$/;

export function holdingOf(types: string[], plainText = UNIX_PLAIN_TEXT): ClipboardContent["holds"] {
  return types.length === 0 ? "nothing" : types.every((type) => plainText.test(type)) ? "text" : "more";
}

export async function readClipboard(system: WindowSystem, progress: Progress): Promise<ClipboardContent> {
  const facts = await progress.race(system.clipboard(), NO_ANSWER);
  if (facts.holds === "nothing") return { ...facts, text: "" };
  const reading = withClipboard(progress, (clipboard) => clipboard.read());
  // A picture has no text, and the tools that read one fail on it.
  return { ...facts, text: (await (facts.holds === "text" ? reading : reading.catch(unlessCancelled))) ?? "" };
}
