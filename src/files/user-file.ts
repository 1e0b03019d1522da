import { readFileSync, statSync } from "node:fs";
import { codeOf, HandeyeError } from "../core/errors.ts";
import { quote } from "../core/text.ts";

/** Reads a text file that a person may have edited. Gives nothing if there is none. */
export function readUserFile(file: string): string | undefined {
  let text: string;
  try {
    // Mostly there is none, and an error is dear for each call.
    if (!statSync(file, { throwIfNoEntry: false })) return undefined;
    text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const isEncoding = error instanceof TypeError;
    throw new HandeyeError(
      `${quote(file)} ${isEncoding ? "is not UTF-8 text. Save it as UTF-8." : `cannot be read (${codeOf(error)}). Check the path and its permissions.`}`,
    );
  }
  if (text.includes("\0")) throw new HandeyeError(`${quote(file)} is not UTF-8 text. Save it as UTF-8.`);
  return text;
}
