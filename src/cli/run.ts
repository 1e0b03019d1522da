/** `handeye run`: a macro for cron and CI. */

import { statSync } from "node:fs";
import path from "node:path";
import type { Command } from "commander";
import { quote } from "../core/text.ts";
import { HubConnection } from "../hub/connection.ts";
import { printReply } from "./output.ts";

function argsOf(pairs: string[], command: Command): Record<string, string> {
  const entries = pairs.map((pair) => {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    return key ? [key, value] : command.error(`error: ${quote(pair, 60)} is not of the form key=value`);
  });
  return Object.fromEntries(entries);
}

async function run(
  wanted: string,
  pairs: string[],
  { timeoutMs }: { timeoutMs?: string },
  command: Command,
): Promise<void> {
  const { as: name, json } = command.optsWithGlobals<{ as?: string; json?: boolean }>();
  const namedMacro = statSync(wanted, { throwIfNoEntry: false })?.isFile() ? path.resolve(wanted) : undefined;
  const args = { macro: namedMacro ?? wanted, args: argsOf(pairs, command), confirm: true, timeout_ms: timeoutMs };
  // With no name, its tabs are its own and close with it, so that runs neither meet nor pile up.
  const hub = new HubConnection({ name, desktop: "full" });
  const reply = await hub.call("run_macro", args, {
    caller: `run:${name ?? process.pid}`,
    namedMacro,
    onProgress: json ? undefined : console.log,
  });
  await hub.close();

  const { summary } = reply.data ?? {};
  const legend = reply.text.split("\n").filter((line) => /^mark \d+: /.test(line));
  const isLive = !json && typeof summary === "string";
  printReply(isLive ? { ...reply, text: [summary, ...legend].join("\n"), data: undefined } : reply, json);
}

export function addRunCommand(program: Command): void {
  program
    .command("run <file-or-name> [key=value...]")
    .description("Run a macro, with its log as it happens. The pairs are its uiv.args")
    .option("--timeout-ms <number>", "how long it may take (default: 600000)")
    .action(run);
}
