/** The MCP servers that the user has saved, with their credentials. */

import * as z from "zod";
import { UsageError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { PrivateFile } from "../files/private-file.ts";

const texts = z.record(z.string(), z.string());
/** As the SDK hands them over. */
const opaque = z.looseObject({}).optional();

const Grant = z.object({ redirectUrl: z.string(), client: opaque, tokens: opaque, discovery: opaque });
const HttpServer = z.object({ name: z.string(), url: z.url(), headers: texts.optional(), oauth: Grant.optional() });
const StdioServer = z.object({
  name: z.string(),
  command: z.string(),
  args: z.array(z.string()),
  cwd: z.string(),
  env: texts,
});
const SavedServer = z.union([HttpServer, StdioServer]);

export type Grant = z.infer<typeof Grant>;
export type HttpServer = z.infer<typeof HttpServer>;
export type StdioServer = z.infer<typeof StdioServer>;
export type SavedServer = z.infer<typeof SavedServer>;

export function serverStore(home: string): PrivateFile<SavedServer> {
  const ifDamaged = ". Mend it, or move it away and connect the servers again.";
  return new PrivateFile(home, { name: "servers", version: 1, entry: SavedServer, ifDamaged });
}

export function savedServer(home: string, name: string): SavedServer {
  const servers = serverStore(home).read();
  const server = servers.find((each) => each.name === name);
  if (server) return server;
  const known = servers.length > 0 ? `, only ${servers.map((each) => each.name).join(", ")}` : "";
  throw new UsageError(
    `There is no saved server ${quote(name, 80)}${known}. The user saves one with: handeye client connect NAME URL, or NAME -- COMMAND`,
  );
}

/** Without its query, which may hold a key. */
export function showAddress(url: string | URL): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname;
}

export function oneOffServer(url: URL, headers: Record<string, string> | undefined): HttpServer {
  return { name: "", url: url.href, headers };
}

export function serverUrl(typed: string): URL | undefined {
  const url = /^https?:\/\//i.test(typed) ? URL.parse(typed) : null;
  if (url?.username || url?.password)
    throw new UsageError('A server\'s URL may hold no password. Send it as a header: -H "Authorization: Basic …"');
  return url ?? undefined;
}
