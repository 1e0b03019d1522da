/** The secret that the hub and its extensions share. */

import * as z from "zod";
import { DEFAULT_PORT, newNonce, type Pairing } from "../../core/extension.ts";
import { PrivateFile } from "../../files/private-file.ts";

const entry = z.object({ port: z.int(), secret: z.string().regex(/^[\da-f]{32}$/) });

function pairingStore(home: string): PrivateFile<Pairing> {
  const ifDamaged = ". Delete it, run handeye setup, and reload the extension.";
  return new PrivateFile(home, { name: "pairings", version: 1, entry, ifDamaged });
}

export function readPairing(home: string): Pairing | undefined {
  return pairingStore(home).read()[0];
}

/** Keeps the secret that there is, unless a new one is wanted. */
export async function ensurePairing(home: string, port: number | undefined, wantsNew = false): Promise<Pairing> {
  await pairingStore(home).change(([old]) => [
    { port: port ?? old?.port ?? DEFAULT_PORT, secret: old && !wantsNew ? old.secret : newNonce() },
  ]);
  return readPairing(home) as Pairing;
}
