import type { Command } from "commander";
import { stopHub } from "../hub/connection.ts";
import { addAllowCommand } from "./allow.ts";
import { addExtensionCommands } from "./extension.ts";
import { addMcpCommand } from "./mcp.ts";
import { addMemoryCommands } from "./memory.ts";
import { addRunCommand } from "./run.ts";
import { addSecretCommands } from "./secret.ts";
import { addShortcuts } from "./shortcuts.ts";
import { addTokenCommands } from "./token.ts";
import { addToolCommands } from "./tool-commands.ts";

export function addCommands(program: Command): void {
  addToolCommands(program);
  addShortcuts(program);
  program.commandsGroup("Running Handeye:");
  addMcpCommand(program);
  addTokenCommands(program);
  addAllowCommand(program);
  program
    .command("setup")
    .description(
      "Register Handeye with the MCP clients on this machine, write the browser extension, and install PP-OCR",
    )
    .option("--dry-run", "say what would change, and change nothing")
    .option("--allow-all", "let agents use every application but terminals, without asking first")
    .option("--no-ocr", "do not install PP-OCR")
    .option("--ocr-language <code...>", "add languages to the built-in OCR, such as deu or jpn")
    .option("--remove", "take Handeye out of those clients, and delete the extension and its pairing")
    .action(async (options) => (await import("./setup/setup.ts")).runSetup(options));
  program
    .command("demo")
    .description("Drive a small bundled page and show the verdicts")
    .action(async () => (await import("./demo.ts")).runDemo());
  addExtensionCommands(program);
  addRunCommand(program);
  addSecretCommands(program);
  addMemoryCommands(program);
  program
    .command("stop")
    .description("Halt all work, and end the hub and its browser")
    .action(async () =>
      console.log((await stopHub(process.env, process.cwd())) ? "stopped" : "Handeye was not running"),
    );
}
