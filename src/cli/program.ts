import { Command, CommanderError } from "commander";
import { codeOf, messageOf, UsageError } from "../core/errors.ts";
import { VERSION } from "../core/version.ts";
import { stopHub } from "../hub/connection.ts";
import { addClientCommands } from "./client/command.ts";
import { addMemoryCommands } from "./memory.ts";
import { EXIT } from "./output.ts";
import { addRunCommand } from "./run.ts";
import { addSecretCommands } from "./secret.ts";
import { addShortcuts } from "./shortcuts.ts";
import { addToolCommands } from "./tool-commands.ts";

function addOwnCommands(program: Command): void {
  program.commandsGroup("Running Handeye:");
  program
    .command("mcp")
    .description("Serve MCP on standard input and output")
    .action(async () => (await import("../mcp/server.ts")).serveMcp());
  program
    .command("setup")
    .description("Register Handeye with the MCP clients on this machine, and install PP-OCR")
    .option("--dry-run", "say what would change, and change nothing")
    .option("--no-ocr", "do not install PP-OCR")
    .option("--ocr-language <code...>", "add languages to the built-in OCR, such as deu or jpn")
    .option("--remove", "take Handeye out of those clients")
    .action(async (options) => (await import("./setup/setup.ts")).runSetup(options));
  program
    .command("demo")
    .description("Drive a small bundled page and show the verdicts")
    .action(async () => (await import("./demo.ts")).runDemo());
  addRunCommand(program);
  addClientCommands(program);
  addSecretCommands(program);
  addMemoryCommands(program);
  program
    .command("stop")
    .description("Halt all work, and end the hub and its browser")
    .action(async () =>
      console.log((await stopHub(process.env, process.cwd())) ? "stopped" : "Handeye was not running"),
    );
}

export async function runProgram(): Promise<void> {
  // The reader may be `head`, which leaves early.
  process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? undefined : EXIT.failed));
  const program = new Command("handeye")
    .description("Eyes and hands for AI agents, with a true verdict for every action")
    .version(VERSION)
    .option("--as <name>", "act as a separate client, with its own tabs")
    .option("--json", "print the reply as JSON")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("(add --help for usage)")
    .exitOverride();
  addToolCommands(program);
  addShortcuts(program);
  addOwnCommands(program);
  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) console.error(`error: ${messageOf(error)}`);
    process.exitCode =
      error instanceof CommanderError
        ? error.exitCode && EXIT.usage
        : error instanceof UsageError
          ? EXIT.usage
          : EXIT.failed;
  }
}
