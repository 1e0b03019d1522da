/** A versioned JSON file in Handeye's home that only the user can read. */

import { mkdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import type * as z from "zod";
import { codeOf, HandeyeError } from "../core/errors.ts";
import { isRecord, parseJson } from "../core/json.ts";
import { quote } from "../core/text.ts";
import { lock } from "./lock.ts";
import { writeWhole } from "./whole-file.ts";

export interface Format<Entry> {
  /** Names both the file and its one list. */
  name: string;
  version: number;
  entry: z.ZodType<Entry>;
  /** What follows "is damaged" in the error. */
  ifDamaged: string;
}

export class PrivateFile<Entry> {
  readonly file: string;

  constructor(
    home: string,
    private readonly format: Format<Entry>,
  ) {
    this.file = path.join(home, `${format.name}.json`);
  }

  read(): Entry[] {
    const { file, format } = this;
    let content: unknown;
    try {
      if (!statSync(file, { throwIfNoEntry: false })) return [];
      content = parseJson(new TextDecoder().decode(readFileSync(file)));
    } catch (error) {
      throw new HandeyeError(`${quote(file)} cannot be read (${codeOf(error)}). Check its permissions.`);
    }
    const { version, [format.name]: list } = isRecord(content) ? content : {};
    // A parser's own message would quote the file.
    const { data } = format.entry.array().safeParse(list);
    if (data && version === format.version) return data;
    throw new HandeyeError(
      Number(version) > format.version
        ? `${quote(file)} was written by a newer Handeye. Upgrade this one.`
        : `${quote(file)} is damaged${format.ifDamaged}`,
    );
  }

  async change(change: (entries: Entry[]) => Entry[]): Promise<void> {
    const { file, format } = this;
    mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    const unlock = await lock(file);
    try {
      const content = { version: format.version, [format.name]: change(this.read()) };
      writeWhole(file, `${JSON.stringify(content, undefined, 2)}\n`, { isPrivate: true });
    } finally {
      await unlock();
    }
  }
}
