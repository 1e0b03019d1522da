import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { spawnOrphan } from "../../src/hub/orphan.ts";

test.each(["linux", "win32"] as const)(
  "the launcher for %s exits, and passes flags and arguments on unchanged",
  async (platform) => {
    const argument = `a "home" & $HOME`;
    const launcher = spawnOrphan(
      ["--no-warnings", "-p", "JSON.stringify([process.pid, process.argv[1]])", argument],
      {},
      platform,
    );
    const [output, [status]] = await Promise.all([text(launcher.stdout), once(launcher, "exit")]);
    const [pid, received] = JSON.parse(output);
    expect([status, pid === launcher.pid, received]).toEqual([0, false, argument]);
  },
);
