/** The grammar of `handeye client`. Its work is loaded on demand, since the MCP SDK is large. */

import { type Command, InvalidArgumentError, Option } from "commander";
import { UsageError } from "../../core/errors.ts";
import { LARGEST_VIEW, THEMES } from "../../core/views.ts";
import { failureReply } from "../../tools/failure.ts";
import { EXIT, printReply } from "../output.ts";
import { listServers, removeServer } from "./saved.ts";
import { screenshotOneOff, screenshotSaved } from "./screenshot.ts";

const LONGEST_MS = 3_600_000;

const USAGE = `
With a saved server:
  handeye client NAME tools list | describe TOOL | call TOOL [ARGUMENT…] [--screenshot]
  handeye client NAME resources list | read URI
  handeye client NAME prompts list | get PROMPT [ARGUMENT…]
  handeye client NAME screenshot --tool TOOL [ARGUMENT…]

An argument is key=value, converted by the tool's schema, or key:=json. One JSON object gives them all.
For the flags of a screenshot, see: handeye client screenshot --help`;

function numberFrom(least: number, most: number, isWhole = true): (text: string) => number {
  return (text) => {
    const value = text.trim() === "" ? Number.NaN : Number(text);
    if (value >= least && value <= most && (!isWhole || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(`Give a ${isWhole ? "whole " : ""}number from ${least} to ${most}.`);
  };
}

function addHeader(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^\s*([\w!#$%&'*+.^`|~-]+)\s*:\s*([\t\x20-\x7e\x80-\xff]*?)\s*$/.exec(text) ?? [];
  // Commander would repeat the text, which may be a key.
  if (name === undefined) throw new UsageError('A header has the form "Name: value", on one line.');
  return { ...earlier, [name]: value as string };
}

const headerOption = (): Option =>
  new Option("-H, --header <line>", 'an HTTP header, as "Name: value"; may be repeated').argParser(addHeader);

function addScreenshotFlags(command: Command): Command {
  return command
    .option("--tool <name>", "the tool whose view is rendered")
    .option("-o, --output <file>", "the PNG (default: TOOL-TIME.png here)")
    .option("--width <pixels>", "default: the view's own", numberFrom(1, LARGEST_VIEW))
    .option("--height <pixels>", "default: the view's own", numberFrom(1, LARGEST_VIEW))
    .addOption(new Option("--theme <theme>", "default: light").choices(THEMES))
    .option("--device-scale-factor <factor>", "picture pixels for each of the view's", numberFrom(0.1, 4, false))
    .option("--wait-for <selector>", "wait for this CSS selector inside the view")
    .option("--delay <ms>", "wait this much longer once it is ready", numberFrom(0, LONGEST_MS))
    .option("--timeout <ms>", "default: 30000", numberFrom(1, LONGEST_MS))
    .option("--cdp-url <url>", "render in this running browser")
    .allowUnknownOption();
}

/** Every failure is printed as a reply is, so that it has its exit status and its JSON. */
function reporting(work: (command: Command) => unknown): (this: Command) => Promise<void> {
  return async function (this: Command): Promise<void> {
    try {
      await work(this);
    } catch (error) {
      printReply(failureReply(error), this.optsWithGlobals().json);
    }
  };
}

export function addClientCommands(program: Command): void {
  const client = program
    .command("client")
    .description("Use an MCP server from the shell, and take screenshots of its MCP Apps")
    .addHelpText("after", USAGE);
  client
    .command("connect <name> [url-or-command...]")
    .usage("NAME URL | NAME -- COMMAND… | NAME")
    .description("Save a server, and sign in if it asks for that. With only its name, sign in again")
    .addOption(headerOption())
    .option("-e, --env <name[=value]>", "a variable for the command; may be repeated", (entry, all: string[] = []) => [
      ...all,
      entry,
    ])
    .option("--client-id <id>", "for an authorization server that does not register clients")
    .option("--client-secret <secret>", "that client's secret")
    .option(
      "--callback-port <port>",
      "for that client's redirect, http://127.0.0.1:PORT/callback",
      numberFrom(1, 65_535),
    )
    .option("--no-open", "only print the address to sign in at")
    .action(reporting(async (command) => (await import("./connect.ts")).connectServer(command)));
  client.command("list").description("List the saved servers").action(reporting(listServers));
  client.command("remove <name>").description("Forget a server and its tokens").action(reporting(removeServer));
  addScreenshotFlags(client.command("screenshot [argument...]"))
    .description("Render a tool's view to a PNG, with no saved server")
    .requiredOption("--mcp <url>", "the server")
    .addOption(headerOption())
    .action(reporting(screenshotOneOff));
  addScreenshotFlags(client.command("use [words...]", { isDefault: true, hidden: true }))
    .option("--screenshot", "with tools call: render the view of that same call")
    .action(
      reporting(async (command) => {
        if (command.args.length === 0) {
          client.outputHelp({ error: true });
          process.exitCode = EXIT.usage;
        } else if (!(await screenshotSaved(command))) await (await import("./requests.ts")).makeRequest(command);
      }),
    );
}
