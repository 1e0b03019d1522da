/** Tells a `{{NAME}}` or `${KEY_…}` that a script's author has written from one that came with a page's or a file's text. */

import { HandeyeError } from "../core/errors.ts";
import { quote } from "../core/text.ts";

const TOKEN = /\{\{|\$\{KEY_/;
const TEXTS_KEPT = 10_000;

export class Authorship {
  /** The texts from outside that have spelt such a thing. */
  private readonly foreign = new Set<string>();

  noteForeign(value: unknown): void {
    if (typeof value === "object" && value) for (const part of Object.values(value)) this.noteForeign(part);
    else if (typeof value === "string" && TOKEN.test(value) && this.foreign.size < TEXTS_KEPT) this.foreign.add(value);
  }

  /** `source` is all that the author has written, and `calling` the lines that have led to this call. */
  isAuthors(token: string, text: string, source: string, calling: string): boolean {
    if (!source.includes(token)) return false;
    const rivals = [...this.foreign].filter((other) => other.includes(token));
    if (rivals.some((other) => other !== token && text.includes(other) && !calling.includes(other))) return false;
    if (rivals.length === 0 || calling.includes(token)) return true;
    throw new HandeyeError(
      `${quote(token)} stands in the script and in what it has read, so it is unclear which this is; if it is the script's, write it in the line of this call`,
    );
  }
}
