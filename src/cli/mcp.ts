import type { AddressInfo } from "node:net";
import { type Command, InvalidArgumentError, Option } from "commander";
import { HandeyeError, UsageError } from "../core/errors.ts";
import { isLoopback } from "../core/hosts.ts";
import { quote } from "../core/text.ts";
import { homeOf } from "../hub/settings.ts";
import type { HttpOptions } from "../mcp/http.ts";
import { addToken, tokenStore } from "../mcp/tokens.ts";
import { print } from "./output.ts";

const DEFAULT_PORT = 47_822;
const LONGEST_IDLE_MINUTES = 7 * 24 * 60;

const home = (): string => homeOf(process.env, process.cwd());

const numberUpTo =
  (most: number) =>
  (given: string): number => {
    if (given.trim() !== "" && Number(given) >= 0 && Number(given) <= most) return Number(given);
    throw new InvalidArgumentError(`Give a number from 0 to ${most}.`);
  };

async function serve({ http, ...options }: HttpOptions & { http?: boolean }): Promise<void> {
  if (!http) return (await import("../mcp/stdio.ts")).serveOnStdio();
  const server = await (await import("../mcp/http.ts")).serveHttp(home(), options);
  const { address, family, port } = server.address() as AddressInfo;
  const url = new URL(`http://${family === "IPv6" ? `[${address}]` : address}:${port}/mcp`);
  console.log(`Serving MCP at ${url}`);
  if (!isLoopback(url)) console.log("Other machines can reach it, and nothing on the way is encrypted.");
  if (tokenStore(home()).read().length === 0) console.log("Give each client a token: handeye token add NAME");
}

async function add(name: string, _options: object, command: Command): Promise<void> {
  if (!/^[\w.-]{1,40}$/.test(name))
    throw new UsageError(`${quote(name, 50)} cannot name a client. Use up to 40 letters, digits, dots and dashes.`);
  const token = await addToken(home(), name);
  print(command, `Have the client send this header. It is not shown again.\nAuthorization: Bearer ${token}`, {
    name,
    token,
  });
}

async function remove(name: string, _options: object, command: Command): Promise<void> {
  await tokenStore(home()).change((tokens) => {
    if (tokens.some((token) => token.name === name)) return tokens.filter((token) => token.name !== name);
    throw new HandeyeError(`There is no token ${quote(name, 50)}. See: handeye token list`);
  });
  print(command, `removed ${name}`, { name });
}

function list(_options: object, command: Command): void {
  const names = tokenStore(home())
    .read()
    .map(({ name }) => name);
  print(command, names.join("\n") || "(no tokens; make one with: handeye token add NAME)", { names });
}

export function addMcpCommands(program: Command): void {
  const forHttp = (flags: string, description: string): Option =>
    new Option(flags, description).implies({ http: true });
  program
    .command("mcp")
    .description("Serve MCP on standard input and output, or over HTTP")
    .option("--http", "serve Streamable HTTP, for containers and WSL")
    .addOption(forHttp("--host <address>", "the address to listen on").default("127.0.0.1"))
    .addOption(forHttp("--port <number>", "the port").argParser(numberUpTo(65_535)).default(DEFAULT_PORT))
    .addOption(
      forHttp("--allow-host <name...>", "further names in a client's URL, such as host.docker.internal").default([]),
    )
    .addOption(
      forHttp("--idle-minutes <number>", "close a client's targets after this long without a request")
        .argParser(numberUpTo(LONGEST_IDLE_MINUTES))
        .default(120),
    )
    .action(serve);
  const token = program.command("token").description("Give each client of mcp --http a token");
  token.command("add <name>").description("Make one, in place of any of that name").action(add);
  token.command("list").description("List their names").action(list);
  token.command("remove <name>").description("Shut that client out").action(remove);
}
