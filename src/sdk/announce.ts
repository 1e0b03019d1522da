/** The discovery file, in the `apps` folder of Handeye's home. */

import { mkdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import type { Discovery } from "../core/bridge.ts";
import { codeOf } from "../core/errors.ts";
import { parseJson } from "../core/json.ts";
import { absolute } from "../files/home-folder.ts";
import { createWhole } from "../files/whole-file.ts";

function ownerOf(file: string): Partial<Discovery> {
  try {
    return parseJson(readFileSync(file, "utf8")) ?? {};
  } catch {
    return {};
  }
}

async function isRunning({ pid, app, baseUrl }: Partial<Discovery>): Promise<boolean> {
  if (!pid || !/^http:\/\/127\.0\.0\.1:\d+$/.test(baseUrl ?? "")) return false;
  try {
    process.kill(pid, 0);
    // After a crash, the number may be another process's.
    const health = await fetch(`${baseUrl}/health`, { signal: AbortSignal.timeout(1000) });
    return (await health.json()).app === app;
  } catch (error) {
    return (error as Error).name === "TimeoutError";
  }
}

export function identifierOf(name: string): string {
  const words = name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["app"];
  return words.join("-").slice(0, 60);
}

/** A restarted app gets the same file, which is how it is known again. A second instance gets one of its own. */
export async function announce(discovery: Discovery): Promise<{ file: string; withdraw(): void }> {
  const home = process.env.HANDEYE_HOME?.trim() || "~/.handeye";
  const folder = path.join(absolute(home, process.cwd(), process.env), "apps");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (let instance = 1; ; instance++) {
    const file = path.join(folder, `${discovery.identifier}${instance > 1 ? `.${instance}` : ""}.json`);
    const removeIfOf = ({ token }: Partial<Discovery>): void => {
      if (ownerOf(file).token === token) rmSync(file, { force: true });
    };
    const earlier = ownerOf(file);
    if (await isRunning(earlier)) continue;
    removeIfOf(earlier);
    try {
      createWhole(file, `${JSON.stringify(discovery, undefined, 2)}\n`, { isPrivate: true, flush: false });
      return { file, withdraw: () => removeIfOf(discovery) };
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    }
  }
}
