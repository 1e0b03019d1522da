/** `handeye client connect`. A server is saved only once it has answered. */

import type { Command } from "commander";
import { UsageError } from "../../core/errors.ts";
import { Progress } from "../../core/progress.ts";
import type { Settings } from "../../core/settings.ts";
import { plural, quote } from "../../core/text.ts";
import { ServerFailure } from "../../core/views.ts";
import { readSettings } from "../../hub/settings.ts";
import { ServerConnection } from "../../servers/connection.ts";
import { type SavedServer, savedServer, serverStore, serverUrl } from "../../servers/store.ts";
import { viewOf } from "../../servers/view-meta.ts";
import { print } from "../output.ts";
import { signIn } from "./sign-in.ts";

/** A command such as npx may have to install the server first. */
const CONNECT_MS = 120_000;
const RESERVED = ["connect", "list", "remove", "screenshot", "use", "help"];

function variableIn(entry: string): [string, string] {
  const [name = "", given] = entry.split(/=(.*)/s, 2);
  const value = given ?? process.env[name];
  if (name && value !== undefined) return [name, value];
  throw new UsageError(`-e takes NAME=value, or the name of a variable that is set, and ${quote(name, 60)} is not.`);
}

function serverOf(command: Command, { home, cwd }: Settings): SavedServer {
  const [name = "", first, ...args] = command.args;
  const { header: headers, env = [] } = command.opts<{ header?: Record<string, string>; env?: string[] }>();
  if (!/^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u.test(name) || RESERVED.includes(name))
    throw new UsageError(
      `A server's name comes first. It has letters, digits, dots and dashes, and is none of ${RESERVED.join(", ")}.`,
    );
  if (first === undefined) {
    const saved = savedServer(home, name);
    return "url" in saved ? { name, url: saved.url, headers: headers ?? saved.headers } : saved;
  }
  const isCommand = process.argv.includes("--");
  if (isCommand ? headers : env.length > 0) throw new UsageError("-H goes with a URL, and -e with a command.");
  if (isCommand)
    return {
      name,
      command: first,
      args,
      cwd,
      env: { PATH: process.env.PATH ?? "", ...Object.fromEntries(env.map(variableIn)) },
    };
  const url = args.length === 0 && serverUrl(first);
  if (url) return { name, url: url.href, headers };
  throw new UsageError(
    `Give a URL that starts with http:// or https://, or put -- before a command: handeye client connect ${name} -- node server.js`,
  );
}

export async function connectServer(command: Command): Promise<void> {
  const settings = readSettings(process.env, process.cwd());
  const server = serverOf(command, settings);
  const store = serverStore(settings.home);
  const isReplaced = store.read().some(({ name }) => name === server.name) && command.args.length > 1;
  const patience = (): Progress => new Progress(new AbortController().signal, CONNECT_MS);
  const connection = new ServerConnection(server, settings);
  const greet = async (auth?: Parameters<ServerConnection["open"]>[1]): ReturnType<ServerConnection["tools"]> => {
    await connection.open(patience(), auth);
    return connection.tools(patience());
  };
  try {
    const tools = await greet().catch(async (error) => {
      const isRefused = error instanceof ServerFailure && error.kind === "unauthorized";
      if (!isRefused || !("url" in server)) throw error;
      if (Object.keys(server.headers ?? {}).some((name) => /^authorization$/i.test(name)))
        throw new ServerFailure(
          "unauthorized",
          `${server.name} refuses that Authorization header. Check it, or leave it out to sign in.`,
        );
      const { grant, result } = await signIn(connection, greet, command.opts());
      server.oauth = grant;
      return result;
    });
    await store.change((servers) => [...servers.filter(({ name }) => name !== server.name), server]);
    const { name = "", version = "" } = connection.client.getServerVersion() ?? {};
    const protocol = connection.client.getNegotiatedProtocolVersion();
    const views = tools.filter(viewOf).length;
    print(
      command,
      `${isReplaced ? "replaced" : "saved"} ${server.name}: ${quote(`${name} ${version}`.trim(), 100)}, protocol ${protocol}, ${plural(tools.length, "tool")}, ${views} with a view`,
      { name: server.name, server: { name, version }, protocol, tools: tools.length, views },
    );
  } finally {
    await connection.close();
  }
}
