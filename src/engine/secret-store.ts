/** The file of the user's secrets. */

import * as z from "zod";
import { PrivateFile } from "../files/private-file.ts";

const Secret = z.object({ name: z.string(), hosts: z.array(z.string()), value: z.string() });

export type Secret = z.infer<typeof Secret>;

export function secretStore(home: string): PrivateFile<Secret> {
  const ifDamaged = ", so secrets could not be kept out of replies. Mend it, or move it away and set them again.";
  return new PrivateFile(home, { name: "secrets", version: 1, entry: Secret, ifDamaged });
}
