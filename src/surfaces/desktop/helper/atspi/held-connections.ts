/**
 * Keeps a connection to an application open while a call on it may still be running there.
 *
 * GTK 3 answers `DoAction` first and then runs it, so a modal dialog runs inside libdbus's dispatch of that connection.
 * If the connection then gets any message, which includes its closing, the next key makes GTK dispatch it again, and
 * the application deadlocks for good. The user's own keys do that too, long after Handeye has ended. So a process of
 * its own holds the socket, and ends when the application does.
 */

import { type ChildProcess, spawn } from "node:child_process";
import type { Bus } from "./bus.ts";

export class HeldConnections {
  /** Each holder, with the windows that the application showed before the call. */
  private readonly holders = new Map<ChildProcess, string[]>();

  hold(bus: Bus, windowsBefore: string[]): void {
    if (!bus.isOpen) return;
    const holder = spawn("cat", { stdio: [bus.socket, "ignore", "ignore"], detached: true, cwd: "/" });
    this.holders.set(holder, windowsBefore);
    // Unlike `end`, this closes only our own copy of the socket. If no holder starts, our copy stays open instead.
    holder.on("spawn", () => bus.socket.destroy());
    for (const event of ["exit", "error"]) holder.on(event, () => this.holders.delete(holder));
    holder.unref();
  }

  /** A call that has left no window open is running no dialog. */
  releaseFinished(windowsNow: string[]): void {
    for (const [holder, before] of this.holders) if (windowsNow.every((key) => before.includes(key))) holder.kill();
  }
}
