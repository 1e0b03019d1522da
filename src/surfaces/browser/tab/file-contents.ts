import { readFile, stat } from "node:fs/promises";
import path from "node:path";
import { lookup } from "mrmime";
import { HandeyeError } from "../../../core/errors.ts";
import type { FileContent } from "../../../page/agent/act/steps.ts";

const MOST_BYTES = 30_000_000;

/** For an upload in a browser that may not read the files itself. */
export async function contentsOf(files: string[]): Promise<FileContent[]> {
  const sizes = await Promise.all(files.map(async (file) => (await stat(file)).size));
  if (sizes.reduce((sum, size) => sum + size, 0) > MOST_BYTES)
    throw new HandeyeError("through the extension, an upload may have 30 MB; use Handeye's own browser");
  return Promise.all(
    files.map(async (file) => ({
      name: path.basename(file),
      type: lookup(file) ?? "",
      base64: await readFile(file, "base64"),
    })),
  );
}
