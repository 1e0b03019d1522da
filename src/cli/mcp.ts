import type { AddressInfo } from "node:net";
import { type Command, InvalidArgumentError, Option } from "commander";
import { isLoopback } from "../core/hosts.ts";
import type { HttpOptions } from "../mcp/http.ts";
import { tokenStore } from "../mcp/tokens.ts";
import { home } from "./home.ts";

const DEFAULT_PORT = 47_822;
const LONGEST_IDLE_MINUTES = 7 * 24 * 60;

function portOf(given: string): number {
  if (/^\d+$/.test(given) && Number(given) <= 65_535) return Number(given);
  throw new InvalidArgumentError("Give a whole number up to 65535, or 0 for a free one.");
}

function minutesOf(given: string): number {
  if (Number(given) > 0 && Number(given) <= LONGEST_IDLE_MINUTES) return Number(given);
  throw new InvalidArgumentError(`Give a number above 0, up to ${LONGEST_IDLE_MINUTES}, which is a week.`);
}

async function serve({ http, ...options }: HttpOptions & { http?: boolean }): Promise<void> {
  if (!http) return (await import("../mcp/stdio.ts")).serveOnStdio();
  const server = await (await import("../mcp/http.ts")).serveHttp(home(), options);
  const { address, family, port } = server.address() as AddressInfo;
  const url = new URL(`http://${family === "IPv6" ? `[${address}]` : address}:${port}/mcp`);
  console.log(`Serving MCP at ${url}`);
  if (!isLoopback(url)) console.log("Other machines can reach it, and nothing on the way is encrypted.");
  if (tokenStore(home()).read().length === 0) console.log("Give each client a token: handeye token add NAME");
}

export function addMcpCommand(program: Command): void {
  const forHttp = (flags: string, description: string): Option =>
    new Option(flags, description).implies({ http: true });
  program
    .command("mcp")
    .description("Serve MCP on standard input and output, or over HTTP")
    .option("--http", "serve Streamable HTTP, for containers and WSL")
    .addOption(forHttp("--host <address>", "the address to listen on").default("127.0.0.1"))
    .addOption(forHttp("--port <number>", "the port").argParser(portOf).default(DEFAULT_PORT))
    .addOption(
      forHttp("--allow-host <name...>", "further names in a client's URL, such as host.docker.internal").default([]),
    )
    .addOption(
      forHttp("--idle-minutes <number>", "close a client's targets after this long without a request")
        .argParser(minutesOf)
        .default(120),
    )
    .action(serve);
}
