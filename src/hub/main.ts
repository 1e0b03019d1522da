/** The hub's process. A client starts it with the home as its argument, and hears from it once. */

import { writeSync } from "node:fs";
import { createServer } from "node:net";
import { messageOf } from "../core/errors.ts";
import { toJsonLine } from "../core/text.ts";
import { claimHome } from "./claim.ts";
import { Hub } from "./hub.ts";
import { Log } from "./log.ts";
import type { StartReport } from "./protocol.ts";

function tellStarter(report: StartReport): void {
  try {
    writeSync(1, `${toJsonLine(report)}\n`);
  } catch {
    // The starter has been killed meanwhile, but other clients may be waiting for this hub.
  }
}

try {
  const home = process.argv[2] as string;
  const log = new Log(home);
  // One client's fault must not end the tabs of the others.
  process.on("uncaughtException", (error) => log.fault(error));

  const hub = new Hub(home, log, () => {
    giveUp?.();
    process.exit(0);
  });
  const giveUp = await claimHome(
    home,
    createServer((socket) => hub.accept(socket)),
  );
  tellStarter({});
  if (!giveUp) process.exit(0);
  hub.openPort();
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"] as const) process.on(signal, () => void hub.stop());
} catch (error) {
  tellStarter({ error: messageOf(error) });
  process.exit(1);
}
