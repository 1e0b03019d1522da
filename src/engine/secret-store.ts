/** The file of the user's secrets. */

import { mkdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { lock } from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod";
import { codeOf, HandeyeError } from "../core/errors.ts";
import { quote } from "../core/text.ts";

const VERSION = 1;

const Secret = z.object({ name: z.string(), hosts: z.array(z.string()), value: z.string() });
const Store = z.object({ version: z.literal(VERSION), secrets: z.array(Secret) });

export type Secret = z.infer<typeof Secret>;

export function secretsFile(home: string): string {
  return path.join(home, "secrets.json");
}

export function readSecrets(home: string): Secret[] {
  const file = secretsFile(home);
  let content: { version?: unknown } | undefined;
  try {
    if (!statSync(file, { throwIfNoEntry: false })) return [];
    content = JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch (error) {
    if (codeOf(error))
      throw new HandeyeError(`${quote(file)} cannot be read (${codeOf(error)}). Check its permissions.`);
  }
  // A parser's own message would quote the file.
  const { data } = Store.safeParse(content);
  if (data) return data.secrets;
  throw new HandeyeError(
    Number(content?.version) > VERSION
      ? `${quote(file)} was written by a newer Handeye. Upgrade this one.`
      : `${quote(file)} is damaged, so secrets could not be kept out of replies. Mend it, or move it away and set them again.`,
  );
}

export async function changeSecrets(home: string, change: (secrets: Secret[]) => Secret[]): Promise<void> {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const file = secretsFile(home);
  const unlock = await lock(file, { realpath: false, retries: { retries: 300, minTimeout: 10, maxTimeout: 50 } });
  try {
    const store = { version: VERSION, secrets: change(readSecrets(home)) };
    await writeFileAtomic(file, `${JSON.stringify(store, undefined, 2)}\n`, { mode: 0o600 });
  } finally {
    await unlock();
  }
}
