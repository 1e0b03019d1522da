import path from "node:path";
import { codeOf } from "../core/errors.ts";

/** Makes `a.txt`, or else `a (1).txt` and so on, and gives its path. `create` must fail where the name is taken. */
export function createUnderFreeName(wanted: string, create: (file: string) => void): string {
  const { dir, name, ext } = path.parse(wanted);
  for (let copy = 0; ; copy++) {
    const file = path.join(dir, `${name}${copy > 0 ? ` (${copy})` : ""}${ext}`);
    try {
      create(file);
      return file;
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    }
  }
}
