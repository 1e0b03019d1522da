import type { Command } from "commander";
import { codeOfPairing } from "../core/extension.ts";
import { HubConnection } from "../hub/connection.ts";
import { readSettings } from "../hub/settings.ts";
import { EXIT, print } from "./output.ts";
import { writeExtension } from "./setup/extension.ts";

async function start(command: Command): Promise<void> {
  const hub = new HubConnection();
  const { text, isError } = await hub.keepRunning();
  await hub.close();
  if (isError) process.exitCode = EXIT.failed;
  if (command.optsWithGlobals().json) console.log(JSON.stringify({ ok: !isError, text }));
  else (isError ? console.error : console.log)(text);
}

async function pair(command: Command): Promise<void> {
  const wantsNew = command.opts().new === true;
  const code = codeOfPairing(await writeExtension(readSettings(process.env, process.cwd()), wantsNew));
  const next = wantsNew ? "To end the connections that are open, run: handeye stop" : "Then run: handeye start";
  print(command, `Paste this into Settings in the extension's panel, and keep it to yourself:\n${code}\n${next}`, {
    code,
  });
}

export function addExtensionCommands(program: Command): void {
  program
    .command("start")
    .description("Start the hub for the browser extension, and keep it running")
    .action((_flags, command) => start(command));
  program
    .command("pair")
    .description("Print the code that pairs a packaged extension")
    .option("--new", "make a new secret, which shuts out every browser that has the old one")
    .action((_flags, command) => pair(command));
}
