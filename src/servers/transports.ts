import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type FetchLike,
  type OAuthClientProvider,
  SSEClientTransport,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { DEFAULT_INHERITED_ENV_VARS, StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import pidtree from "pidtree";
import type { Settings } from "../core/settings.ts";
import type { HttpServer, StdioServer } from "./store.ts";

const LARGEST_MESSAGE = 64_000_000;
/** A server has this long to end by itself, and again after each signal. */
const GRACE_MS = 700;

export type HttpTransport = StreamableHTTPClientTransport | SSEClientTransport;

/** `isOld` asks for HTTP with server-sent events, which the protocol had before 2025. */
export function httpTransport(
  { url, headers = {} }: HttpServer,
  authProvider: OAuthClientProvider | undefined,
  isOld: boolean,
): HttpTransport {
  const own = new URL(url);
  // The SDK would send `requestInit`'s headers to the authorization server as well.
  const withHeaders: FetchLike = (address, init) => {
    if (new URL(address).origin !== own.origin) return fetch(address, init);
    const all = new Headers(init?.headers);
    for (const [name, value] of Object.entries(headers)) if (!all.has(name)) all.set(name, value);
    return fetch(address, { ...init, headers: all, redirect: "manual" });
  };
  const options = { authProvider, fetch: withHeaders, redirectPolicy: "same-origin" } as const;
  return isOld ? new SSEClientTransport(own, options) : new StreamableHTTPClientTransport(own, options);
}

/** The SDK ends only the program that it has started, which is often npm or a shell with the server below it. */
class WholeStdioTransport extends StdioClientTransport {
  override async close(): Promise<void> {
    const { pid } = this;
    const closing = super.close().then(() => true);
    const endsSoon = (): Promise<boolean> => Promise.race([closing, sleep(GRACE_MS, false, { ref: false })]);
    if (pid === null || (await endsSoon())) return;
    const family = await pidtree(pid, { root: true }).catch(() => []);
    for (const signal of ["SIGTERM", "SIGKILL"]) {
      for (const member of family) {
        try {
          process.kill(member, signal);
        } catch {
          // It has ended by itself.
        }
      }
      if (await endsSoon()) return;
    }
  }
}

/** The server gets the few variables that any MCP client passes on, and those that were saved with it. */
export function stdioTransport(
  { command, args, cwd, env: saved }: StdioServer,
  { env }: Settings,
): StdioClientTransport {
  const usual = DEFAULT_INHERITED_ENV_VARS.flatMap((name) => (env[name] === undefined ? [] : [[name, env[name]]]));
  // An MCP client's own path often lacks the user's tools.
  const PATH = [saved.PATH, env.PATH].filter(Boolean).join(path.delimiter);
  return new WholeStdioTransport({
    ...{ command, args, cwd, env: { ...Object.fromEntries(usual), ...saved, PATH } },
    ...{ stderr: "pipe", maxBufferSize: LARGEST_MESSAGE },
  });
}
