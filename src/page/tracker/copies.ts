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

function noteItem(item: ClipboardItem): void {
  const read = contained((blob: unknown) => promises.then(blobs.text(blob as Blob), contained(noteCopied), nothing));
  promises.then(items.getType(item, "text/plain"), read, nothing);
}

export function followCopies(): void {
  // A browser may refuse it.
  const onWritten = contained(() => record("writes", "the clipboard"));
  const follow = (method: string, note: (given: never) => void): unknown =>
    wrapMethod(prototypeOf("Clipboard"), method, (proceed, args) => {
      const written = promises.then(proceed() as Promise<void>, onWritten);
      contained(note)(args[0] as never);
      return written;
    });
  follow("writeText", noteCopied);
  follow("write", (given: ClipboardItem[]) => each(given, noteItem));
  wrapMethod(prototypeOf("DataTransfer"), "setData", (proceed, args) => {
    if (args[0] === "text/plain" || args[0] === "text" || args[0] === "Text") noteCopied(args[1]);
    return proceed();
  });
}
