/** How the hub and its clients find and talk to each other: one JSON message per line. */

import { readFileSync } from "node:fs";
import { connect, type Socket } from "node:net";
import path from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { Settings } from "../core/settings.ts";
import { toJsonLine } from "../core/text.ts";
import { VERSION } from "../core/version.ts";
import type { Request } from "../tools/runner.ts";
import type { Reply } from "../tools/tool.ts";

/** Put here by the build. */
declare const BUILD_ID: string;

/** Two builds of one version may differ, as after a `git pull`. */
export const BUILD = `${VERSION}+${BUILD_ID}`;

/** `hello`, `stop` and their answers are understood by every version. */
export type ToHub =
  /** A client with a name outlasts its connection. One without loses its targets when it goes. */
  | { type: "hello"; build: string; name?: string }
  | { type: "call"; id: number; caller: string; request: Request; canAsk?: boolean }
  /** The user's answer to the `question` of that call. */
  | { type: "answer"; id: number; allowed?: boolean }
  /** Asks it to stay for the extension, whose panel then has these settings. */
  | { type: "keep"; id: number; settings: Settings }
  | { type: "cancel"; id: number }
  | { type: "stop" };

export type Greeting =
  | { type: "welcome" }
  /** The hub is on its way out: start another. */
  | { type: "closing" }
  | { type: "full"; most: number }
  | { type: "other_build"; build: string };

export type FromHub =
  | Greeting
  | { type: "progress"; id: number; line: string }
  | { type: "reply"; id: number; reply: Reply }
  /** Whether agents may use this application. */
  | { type: "question"; id: number; app: string };

/** The one line that a new hub writes to its standard output. */
export interface StartReport {
  error?: string;
}

/** From Node 24 on, `readline` also ends a line at U+2028 and U+2029, which `JSON.stringify` leaves raw. */
export function send(socket: Socket, message: ToHub | FromHub): void {
  if (socket.writable) socket.write(`${toJsonLine(message)}\n`);
}

export function receive<Message>(socket: Readable, onMessage: (message: Message) => void): void {
  createInterface({ input: socket })
    .on("line", (line) => {
      try {
        onMessage(JSON.parse(line));
      } catch {
        socket.destroy();
      }
    })
    .on("error", () => socket.destroy());
}

/** Names the running hub's socket. */
export function addressFile(home: string): string {
  return path.join(home, "hub.json");
}

/** A connection to the hub of this home, if one runs. */
export async function dial(home: string): Promise<Socket | undefined> {
  try {
    const { address } = JSON.parse(readFileSync(addressFile(home), "utf8"));
    return await new Promise<Socket>((resolve, reject) => {
      const socket: Socket = connect({ path: address }, () => resolve(socket)).on("error", reject);
    });
  } catch {
    return undefined;
  }
}
