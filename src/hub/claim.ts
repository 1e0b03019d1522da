import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import type { Server } from "node:net";
import path from "node:path";
import { lock } from "../files/lock.ts";
import { writeWhole } from "../files/whole-file.ts";
import { addressFile, dial } from "./protocol.ts";

/** The longest socket path that every Unix takes. */
const SOCKET_PATH_LIMIT = 100;

function newAddress(home: string): { address: string; leftover?: string } {
  // A name that nobody can guess is one that no other user can take first.
  if (process.platform === "win32") return { address: `\\\\.\\pipe\\handeye-${randomUUID()}` };
  const address = path.join(home, "hub.sock");
  if (Buffer.byteLength(address) <= SOCKET_PATH_LIMIT) {
    rmSync(address, { force: true });
    return { address };
  }
  const leftover = mkdtempSync("/tmp/handeye-");
  return { address: path.join(leftover, "hub.sock"), leftover };
}

/**
 * Makes `server` the one hub of this home, unless another is. Gives the function that gives the place up.
 * The lock is held only for this moment, so a hub that is killed later leaves none behind.
 */
export async function claimHome(home: string, server: Server): Promise<(() => void) | undefined> {
  const unlock = await lock(addressFile(home), { stale: 5000 });
  try {
    const rival = await dial(home);
    rival?.destroy();
    if (rival) return undefined;

    const { address, leftover } = newAddress(home);
    const umask = process.umask(0o077);
    await once(server.listen(address), "listening").finally(() => process.umask(umask));
    if (process.platform !== "win32") chmodSync(address, 0o600);
    writeWhole(addressFile(home), JSON.stringify({ version: 1, address, pid: process.pid }), {
      isPrivate: true,
      flush: false,
    });
    return () => {
      rmSync(addressFile(home), { force: true });
      server.close();
      if (leftover) rmSync(leftover, { recursive: true, force: true });
    };
  } finally {
    await unlock();
  }
}
