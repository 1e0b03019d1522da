/** Writes copies of the extension that are paired already, so that nobody types a code. */

import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import type { Pairing } from "../../core/extension.ts";
import type { Settings } from "../../core/settings.ts";
import { quote } from "../../core/text.ts";
import { writeWhole } from "../../files/whole-file.ts";
import { ensurePairing } from "../../surfaces/extension/pairing.ts";

const BUILT = fileURLToPath(new URL("./extension", import.meta.url));

const folderIn = (home: string): string => path.join(home, "extension");

export async function writeExtension({ home, port }: Settings, wantsNewSecret = false): Promise<Pairing> {
  const pairing = await ensurePairing(home, port, wantsNewSecret);
  for (const family of ["chromium", "firefox"]) {
    const [from, to] = [path.join(BUILT, family), path.join(folderIn(home), family)];
    for (const name of readdirSync(from, { recursive: true, encoding: "utf8" }))
      if (statSync(path.join(from, name)).isFile())
        writeWhole(path.join(to, name), readFileSync(path.join(from, name)), { isPrivate: true, flush: false });
    writeWhole(path.join(to, "pairing.json"), JSON.stringify({ version: 1, ...pairing }), { isPrivate: true });
  }
  return pairing;
}

export function removeExtension(home: string): void {
  for (const name of ["extension", "pairings.json"]) rmSync(path.join(home, name), { recursive: true, force: true });
}

export function howToLoad(home: string): string {
  const place = (...parts: string[]): string => quote(path.join(folderIn(home), ...parts));
  return [
    "Extension: written and paired. To let agents work in your own browser, load it; if it is loaded, reload it.",
    `  Chrome, Edge: at chrome://extensions or edge://extensions, switch on Developer mode, and Load unpacked ${place("chromium")}`,
    `  Firefox: at about:debugging, This Firefox, Load Temporary Add-on ${place("firefox", "manifest.json")}, after each start`,
    "  Its toolbar button opens the panel. Tell the agent to use your browser, or set HANDEYE_EXTENSION=chrome in .env.",
  ].join("\n");
}
