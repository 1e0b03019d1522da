/** The hub's process. A client starts it with the home as its argument, and hears from it once. */

import { createServer } from "node:net";
import { messageOf } from "../core/errors.ts";
import { claimHome } from "./claim.ts";
import { Hub } from "./hub.ts";
import { Log } from "./log.ts";

function tellStarter(message: { error?: string }): Promise<void> {
  return new Promise((resolve) => (process.send ? process.send(message, () => resolve()) : resolve()));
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
  await tellStarter({});
  if (!giveUp) process.exit(0);
  hub.openPort();
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"] as const) process.on(signal, () => void hub.stop());
} catch (error) {
  await tellStarter({ error: messageOf(error) });
  process.exit(1);
}
