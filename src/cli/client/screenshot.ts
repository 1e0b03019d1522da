/** The three ways to ask for a screenshot. The hub renders it, so that the view stays live. */

import { existsSync, statSync } from "node:fs";
import path from "node:path";
import type { CallToolResult } from "@modelcontextprotocol/client";
import type { Command } from "commander";
import { UsageError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { ShellScreenshot, ViewProblem } from "../../core/views.ts";
import { HubConnection } from "../../hub/connection.ts";
import { serverUrl } from "../../servers/store.ts";
import { EXIT, printReply } from "../output.ts";
import { showResult } from "./results.ts";

const SCREENSHOT_FLAGS = [
  "tool",
  "output",
  "width",
  "height",
  "theme",
  "deviceScaleFactor",
  "waitFor",
  "delay",
  "cdpUrl",
  "screenshot",
];

interface Rendered {
  target: string;
  path: string;
  problems: ViewProblem[];
  notes: string[];
  result: CallToolResult;
}

function outputPath(given: string | undefined): string | undefined {
  if (given === undefined) return undefined;
  const file = path.resolve(given);
  // Only a picture may be replaced by a picture.
  if (/\.png$/i.test(file) && !(existsSync(file) && statSync(file).isDirectory())) return file;
  throw new UsageError(`--output takes a file that ends in .png, and ${quote(given, 80)} is none.`);
}

async function takeScreenshot(
  command: Command,
  server: string,
  tool: string | undefined,
  words: string[],
): Promise<void> {
  const { as: name = "shell", json, width, height, theme, cdpUrl, ...flags } = command.optsWithGlobals();
  if (tool === undefined) throw new UsageError("Name the tool whose view is to be rendered: --tool NAME");
  const screenshot: ShellScreenshot = {
    ...{ words, headers: flags.header ?? {}, output: outputPath(flags.output), scale: flags.deviceScaleFactor },
    ...{ waitFor: flags.waitFor, delayMs: flags.delay, timeoutMs: flags.timeout },
  };
  const hub = new HubConnection({ name, env: { ...process.env, ...(cdpUrl && { HANDEYE_CDP_URL: cdpUrl }) } });
  const reply = await hub.call(
    "render_app",
    { server, tool, theme, width, height },
    { caller: `cli:${name}`, screenshot },
  );
  await hub.close();
  const rendered = reply.data as Rendered | undefined;
  if (json || !rendered?.path) return printReply(reply, json);

  const { target, problems, notes, result } = rendered;
  for (const { name: problem, detail } of problems) console.error(`problem: ${problem}: ${detail}`);
  for (const note of [...notes, `[${target}] is live, for handeye snapshot and click`]) console.error(`note: ${note}`);
  if (flags.screenshot) console.log(showResult(result));
  console.log(rendered.path);
  process.exitCode = reply.isError ? EXIT.failed : EXIT.ok;
}

export function screenshotOneOff(command: Command): Promise<void> {
  const { mcp, tool } = command.opts();
  if (!serverUrl(mcp))
    throw new UsageError(
      "--mcp takes an http or https URL. For a command, use: handeye client connect NAME -- COMMAND",
    );
  return takeScreenshot(command, mcp, tool, command.args);
}

/** Says whether the command was one for a screenshot. */
export async function screenshotSaved(command: Command): Promise<boolean> {
  const [server = "", group, ...rest] = command.args;
  const [verb, tool, ...words] = rest;
  const flags = command.opts();
  if (group === "screenshot") await takeScreenshot(command, server, flags.tool, rest);
  else if (group === "tools" && verb === "call" && flags.screenshot && !flags.tool)
    await takeScreenshot(command, server, tool, words);
  else {
    const stray = command.options.find(
      (option) => SCREENSHOT_FLAGS.includes(option.attributeName()) && option.attributeName() in flags,
    );
    if (stray)
      throw new UsageError(
        `${stray.long} has no use here; see: handeye client --help. A tool's own argument is key=value.`,
      );
    return false;
  }
  return true;
}
