import type Clipboard from "clipboardy";
import { HandeyeError, messageOf } from "../../../core/errors.ts";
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

/** Cells of a spreadsheet come as a picture too, but also as text. */
export async function holdsOnlyPicture(system: WindowSystem, progress: Progress): Promise<boolean> {
  const types = await progress.race(system.clipboardTypes(), NO_ANSWER);
  return types.some((type) => type.startsWith("image/")) && !types.some((type) => /^text\/plain|STRING$/.test(type));
}
