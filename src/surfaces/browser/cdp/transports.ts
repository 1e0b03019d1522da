import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import type { Transport } from "./connection.ts";

/** `--remote-debugging-pipe`: messages end in a zero byte, and the browser quits when the pipe closes. */
export function pipeTransport(toBrowser: Writable, fromBrowser: Readable): Transport {
  const transport: Transport = {
    send: (message) => void toBrowser.write(`${message}\0`),
    close() {
      toBrowser.destroy();
      fromBrowser.destroy();
    },
  };
  let unfinished = "";
  fromBrowser.setEncoding("utf8").on("data", (chunk: string) => {
    const messages = chunk.split("\0");
    messages[0] = unfinished + messages[0];
    unfinished = messages.pop() as string;
    for (const message of messages) transport.onMessage?.(message);
  });
  for (const stream of [toBrowser, fromBrowser]) stream.on("error", transport.close);
  fromBrowser.on("close", () => transport.onClose?.());
  return transport;
}

async function socketUrlOf(endpoint: string, signal: AbortSignal): Promise<string> {
  if (/^wss?:/.test(endpoint)) return endpoint;
  const url = new URL(endpoint);
  url.pathname = `${url.pathname.replace(/\/$/, "")}/json/version`;
  const response = await fetch(url, { signal });
  const { webSocketDebuggerUrl } = (await response.json().catch(() => ({}))) as { webSocketDebuggerUrl?: string };
  if (!webSocketDebuggerUrl)
    throw new Error(`it answered HTTP ${response.status}, but not as a browser's debugging port`);
  return webSocketDebuggerUrl;
}

/** Reaches a running browser by its `http:` or `ws:` debugging address. */
export async function socketTransport(endpoint: string, signal: AbortSignal): Promise<Transport> {
  const { WebSocket } = await import("ws");
  const socket = new WebSocket(await socketUrlOf(endpoint, signal), { perMessageDeflate: false, maxPayload: 2 ** 29 });
  const transport: Transport = { send: (message) => socket.send(message), close: () => socket.terminate() };
  socket.on("error", transport.close);
  socket.on("message", (message) => transport.onMessage?.(String(message)));
  socket.on("close", () => transport.onClose?.());
  try {
    await once(socket, "open", { signal });
  } catch (error) {
    transport.close();
    throw error;
  }
  return transport;
}
