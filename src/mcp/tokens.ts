/** The tokens of HTTP clients. Only their hashes are kept. */

import { createHash, randomBytes } from "node:crypto";
import * as z from "zod";
import { PrivateFile } from "../files/private-file.ts";

const entry = z.object({ name: z.string(), hash: z.string() });

export type Token = z.infer<typeof entry>;

export const hashOf = (token: string): string => createHash("sha256").update(token).digest("hex");

export function tokenStore(home: string): PrivateFile<Token> {
  const ifDamaged = ". Delete it, and give each client a new token with: handeye token add NAME";
  return new PrivateFile(home, { name: "tokens", version: 1, entry, ifDamaged });
}

/** An earlier token of that name stops working. */
export async function addToken(home: string, name: string): Promise<string> {
  const token = `handeye_${randomBytes(32).toString("base64url")}`;
  await tokenStore(home).change((all) => [...all.filter((each) => each.name !== name), { name, hash: hashOf(token) }]);
  return token;
}
