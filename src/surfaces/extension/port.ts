/** The loopback port that extensions dial, and the handshake by which each side proves itself. */

import { timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { Socket } from "node:net";
import { type WebSocket, WebSocketServer } from "ws";
import {
  CLOSE_CODES,
  EXTENSION_PROTOCOL,
  FAMILIES,
  GREETING,
  HANDSHAKE_MS,
  newNonce,
  type Pairing,
  proofOf,
  type ToHub,
} from "../../core/extension.ts";
import { isRecord, parseJson } from "../../core/json.ts";

/** A stranger may send this much. */
const HANDSHAKE_BYTES = 8000;
const LARGEST_MESSAGE = 2 ** 28;

export type Introduction = Extract<ToHub, { type: "proof" }>;

/** A page whose name has been rebound sends that name as the Host, and any page sends its origin. */
function isFromExtension({ headers: { host, origin } }: IncomingMessage, port: number): boolean {
  const isOurHost = host === `127.0.0.1:${port}` || host === `localhost:${port}`;
  return isOurHost && (origin === undefined || /^(chrome|moz)-extension:\/\/[\w-]+$/.test(origin));
}

function isSameProof(given: unknown, wanted: string): boolean {
  const bytes = Buffer.from(String(given));
  return bytes.length === wanted.length && timingSafeEqual(bytes, Buffer.from(wanted));
}

async function shakeHands(socket: WebSocket, pairing: Pairing, signal: AbortSignal): Promise<Introduction | number> {
  const next = async (): Promise<Record<string, unknown>> => {
    const message = parseJson(String((await once(socket, "message", { signal }))[0]));
    return isRecord(message) ? message : {};
  };
  const hello = await next();
  if (hello.type !== "hello" || typeof hello.nonce !== "string") return CLOSE_CODES.unpaired;
  if (hello.protocol !== EXTENSION_PROTOCOL) return CLOSE_CODES.outdated;
  const nonces = [hello.nonce, newNonce()];
  const [ours, theirs] = await Promise.all([proofOf("hub", pairing, nonces), proofOf("extension", pairing, nonces)]);
  socket.send(JSON.stringify({ type: "challenge", nonce: nonces[1], proof: ours }));
  const answer = await next();
  const isWhole = FAMILIES.some((family) => family === answer.family) && typeof answer.instance === "string";
  return isWhole && isSameProof(answer.proof, theirs) ? (answer as Introduction) : CLOSE_CODES.unpaired;
}

/** `secret` is asked for each time, since the user may have made a new one. */
export async function openPort(
  port: number,
  secret: () => string | undefined,
  onPaired: (socket: WebSocket, introduction: Introduction) => void,
): Promise<Server> {
  const sockets = new WebSocketServer({ noServer: true, maxPayload: LARGEST_MESSAGE });
  const deadlines = new WeakMap<Socket, NodeJS.Timeout>();
  const server = createServer((request, response) => {
    if (!isFromExtension(request, port)) response.writeHead(403, { connection: "close" }).end();
    else response.writeHead(200, { connection: "close", "cache-control": "no-store" }).end(GREETING);
  });
  server.on("connection", (line) => {
    const timer = setTimeout(() => line.destroy(), HANDSHAKE_MS);
    deadlines.set(line, timer);
    line.on("close", () => clearTimeout(timer));
  });
  server.on("upgrade", (request, stream, head) => {
    const line = stream as Socket;
    line.on("error", () => line.destroy());
    if (!isFromExtension(request, port)) return void line.end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n");
    sockets.handleUpgrade(request, line, head, async (socket) => {
      const gone = new AbortController();
      socket.on("error", () => socket.terminate()).on("close", () => gone.abort());
      const mostBytes = line.bytesRead + HANDSHAKE_BYTES;
      const limit = (): unknown => line.bytesRead > mostBytes && line.destroy();
      line.on("data", limit);
      const known = secret();
      const outcome = known
        ? await shakeHands(socket, { port, secret: known }, gone.signal).catch(() => CLOSE_CODES.late)
        : CLOSE_CODES.unpaired;
      if (typeof outcome === "number") return socket.close(outcome);
      clearTimeout(deadlines.get(line));
      line.off("data", limit);
      onPaired(socket, outcome);
    });
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return server;
}
