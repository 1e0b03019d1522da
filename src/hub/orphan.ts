import { type ChildProcessByStdio, type SpawnOptions, spawn } from "node:child_process";
import type { Readable } from "node:stream";

const RESPAWN =
  'require("child_process").spawn(process.execPath, process.argv.slice(1), { detached: true, windowsHide: true, stdio: "inherit" }).unref()';

/**
 * Runs Node through a launcher that exits at once, and gives the launcher, whose output is that of Node.
 * Some MCP clients, such as OpenCode, kill all descendants of a server as they quit. Even a `detached` child is a descendant.
 */
export function spawnOrphan(
  args: string[],
  options: Pick<SpawnOptions, "cwd" | "env">,
  platform: NodeJS.Platform = process.platform,
): ChildProcessByStdio<null, Readable, null> {
  // A shell starts far sooner than a second Node. Windows has none that passes arguments on unchanged.
  const [program, launcherArgs] =
    platform === "win32"
      ? [process.execPath, ["-e", RESPAWN, "--"]]
      : ["/bin/sh", ["-c", '"$@" &', "sh", process.execPath]];
  return spawn(program, [...launcherArgs, ...args], {
    ...options,
    detached: true,
    windowsHide: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
}
