/** Notes the text that the page's scripts put on the clipboard during a step, so that the agent may paste it. */

import { prototypeOf } from "../builtins/dom.ts";
import { arrays, contained, each, nothing, promises, takeMethods, toText } from "../builtins/language.ts";
import { currentWatch, record } from "./marks.ts";
import { wrapMethod } from "./wrap.ts";

/** Each text is compared with the clipboard, so a page must not get to try many. */
const MOST_TEXTS = 4;

const items = takeMethods(prototypeOf("ClipboardItem"), "getType");
const blobs = takeMethods(prototypeOf("Blob"), "text");

function noteCopied(text: unknown): void {
  const copied = currentWatch()?.copied;
  if (copied && copied.length < MOST_TEXTS) arrays.push(copied, toText(text));
}

function readItem(item: ClipboardItem, note: (text: unknown) => void): void {
  const read = contained((blob: unknown) => promises.then(blobs.text(blob as Blob), contained(note), nothing));
  promises.then(items.getType(item, "text/plain"), read, nothing);
}

export function followCopies(): void {
  // A browser may refuse it.
  const onWritten = contained(() => record("writes", "the clipboard"));
  const follow = (method: string, read: (given: never, note: (text: unknown) => void) => void): unknown =>
    wrapMethod(prototypeOf("Clipboard"), method, (proceed, args) => {
      const writing = proceed() as Promise<void>;
      const written = promises.then(writing, onWritten);
      const noteIfWritten = (text: unknown): unknown =>
        promises.then(
          writing,
          contained(() => noteCopied(text)),
          nothing,
        );
      contained(read)(args[0] as never, noteIfWritten);
      return written;
    });
  follow("writeText", (text: unknown, note) => note(text));
  follow("write", (given: ClipboardItem[], note) => each(given, (item) => readItem(item, note)));
  wrapMethod(prototypeOf("DataTransfer"), "setData", (proceed, args) => {
    if (args[0] === "text/plain" || args[0] === "text" || args[0] === "Text") noteCopied(args[1]);
    return proceed();
  });
}
