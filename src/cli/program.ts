import { Command, CommanderError } from "commander";
import { codeOf, messageOf, UsageError } from "../core/errors.ts";
import { VERSION } from "../core/version.ts";
import { addClientCommands } from "./client/command.ts";
import { EXIT } from "./output.ts";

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
  // Loading the tools is most of a command's start, and `client` needs none of them.
  if (process.argv[2] !== "client") (await import("./commands.ts")).addCommands(program);
  addClientCommands(program);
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
