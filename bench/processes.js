import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

/** Resident memory in MB. A process that has ended has none. */
export function memoryOf(pids) {
  const { stdout } = spawnSync("ps", ["-o", "rss=", "-p", pids.join(",")], { encoding: "utf8" });
  return stdout.split("\n").reduce((sum, line) => sum + Number(line), 0) / 1024;
}

export async function eventuallyGone(pid) {
  for (let tries = 0; tries < 200 && memoryOf([pid]) > 0; tries++) await sleep(50);
}
