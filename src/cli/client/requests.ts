/** `handeye client NAME tools|resources|prompts …`, each on a connection of its own. */

import type { Prompt, Tool } from "@modelcontextprotocol/client";
import type { Command } from "commander";
import { actionDetails, actionLine, type DeclaredAction } from "../../core/declared.ts";
import { UsageError } from "../../core/errors.ts";
import { Progress } from "../../core/progress.ts";
import { quote, toJsonLine } from "../../core/text.ts";
import { ServerFailure } from "../../core/views.ts";
import { readSettings } from "../../hub/settings.ts";
import { argumentsFor, ServerConnection } from "../../servers/connection.ts";
import { savedServer } from "../../servers/store.ts";
import { isVisibleTo, viewOf } from "../../servers/view-meta.ts";
import { interruption } from "./interruption.ts";
import { printable, showBlock, showResult } from "./results.ts";

const TIMEOUT_MS = 30_000;

interface Answer {
  /** Bytes are written as they are, with no line end. */
  output: string | Buffer;
  data: object;
}

type Request = (connection: ServerConnection, progress: Progress, subject: string, words: string[]) => Promise<Answer>;

const listed = (lines: string[]): string => lines.join("\n") || "(none)";
const lineOf = (action: DeclaredAction): string => actionLine(action).replace(/^action /, "");

function toolAsAction({ name, title, description = title ?? "", inputSchema, annotations }: Tool): DeclaredAction {
  return { name, summary: description, schema: inputSchema, isReadOnly: annotations?.readOnlyHint };
}

function toolLine(tool: Tool): string {
  const marks = [viewOf(tool) && "(has a view)", !isVisibleTo(tool, "model") && "(only for its view)"];
  return [lineOf(toolAsAction(tool)), ...marks].filter(Boolean).join(" ");
}

function promptAsAction({ name, description = "", arguments: args = [] }: Prompt): DeclaredAction {
  const properties = Object.fromEntries(args.map((each) => [each.name, { type: "string" }]));
  const required = args.flatMap((each) => (each.required ? each.name : []));
  return { name, summary: description, schema: { type: "object", properties, required } };
}

async function promptsOf(connection: ServerConnection, progress: Progress): Promise<Prompt[]> {
  return (await connection.ask(progress, (client, options) => client.listPrompts(undefined, options))).prompts;
}

const REQUESTS: Record<string, Request> = {
  async "tools list"(connection, progress) {
    const tools = await connection.tools(progress);
    return { output: listed(tools.map(toolLine)), data: { tools } };
  },
  async "tools describe"(connection, progress, name) {
    const tool = connection.toolAmong(await connection.tools(progress), name);
    const view = viewOf(tool);
    const lines = [
      ...[toolLine(tool), ...actionDetails(toolAsAction(tool))],
      ...(view ? [`view: ${quote(view.uri)}`] : []),
      ...(tool.outputSchema ? [`output: ${toJsonLine(tool.outputSchema)}`] : []),
    ];
    return { output: lines.join("\n"), data: { tool } };
  },
  async "tools call"(connection, progress, name, words) {
    const tool = connection.toolAmong(await connection.tools(progress), name);
    const result = await connection.call(tool, await argumentsFor(name, tool.inputSchema, words), progress);
    return { output: showResult(result), data: { result } };
  },
  async "resources list"(connection, progress) {
    const { resources } = await connection.ask(progress, (client, options) => client.listResources(undefined, options));
    // Not every server that has resources knows of templates.
    const { resourceTemplates } = await connection
      .ask(progress, (client, options) => client.listResourceTemplates(undefined, options))
      .catch(() => ({ resourceTemplates: [] }));
    const lines = [...resources, ...resourceTemplates].map((each) =>
      ["uri" in each ? each.uri : each.uriTemplate, each.name, each.mimeType]
        .flatMap((text) => (text ? quote(text) : []))
        .join(" "),
    );
    return { output: listed(lines), data: { resources, resourceTemplates } };
  },
  async "resources read"(connection, progress, uri) {
    const { contents } = await connection.ask(progress, (client, options) => client.readResource({ uri }, options));
    const [only, other] = contents;
    if (only && !other && "blob" in only && !process.stdout.isTTY)
      return { output: Buffer.from(only.blob, "base64"), data: { contents } };
    const parts = contents.map((each) =>
      "text" in each
        ? printable(each.text)
        : `(${quote(each.uri)} is binary; redirect the output to a file, or use --json)`,
    );
    return { output: listed(parts), data: { contents } };
  },
  async "prompts list"(connection, progress) {
    const prompts = await promptsOf(connection, progress);
    return { output: listed(prompts.map((prompt) => lineOf(promptAsAction(prompt)))), data: { prompts } };
  },
  async "prompts get"(connection, progress, name, words) {
    const prompt = (await promptsOf(connection, progress)).find((each) => each.name === name);
    if (!prompt)
      throw new ServerFailure("bad_argument", `${connection.name} has no prompt ${quote(name, 80)}. See prompts list.`);
    const args = (await argumentsFor(name, promptAsAction(prompt).schema, words)) as Record<string, string>;
    const result = await connection.ask(progress, (client, options) =>
      client.getPrompt({ name, arguments: args }, options),
    );
    return {
      output: listed(result.messages.map(({ role, content }) => `${role}: ${showBlock(content)}`)),
      data: { result },
    };
  },
};

export async function makeRequest(command: Command): Promise<void> {
  const [name = "", group, verb, subject, ...words] = command.args;
  const { json, timeout = TIMEOUT_MS } = command.optsWithGlobals();
  const settings = readSettings(process.env, process.cwd());
  const server = savedServer(settings.home, name);
  const request = REQUESTS[`${group} ${verb}`];
  if (!request) throw new UsageError(`After ${name} comes one of: ${Object.keys(REQUESTS).join(", ")}, screenshot.`);
  if ((verb === "list") !== (subject === undefined) || (words.length > 0 && verb !== "call" && verb !== "get"))
    throw new UsageError(
      `${group} ${verb} takes ${verb === "list" ? "nothing more" : verb === "read" ? "a URI" : "a name"}. See: handeye client --help`,
    );

  const connection = new ServerConnection(server, settings);
  const progress = new Progress(interruption(), timeout);
  try {
    await connection.open(progress);
    const { output, data } = await request(connection, progress, subject ?? "", words);
    if (json) console.log(JSON.stringify({ ok: true, ...data }));
    else process.stdout.write(typeof output === "string" && !output.endsWith("\n") ? `${output}\n` : output);
  } finally {
    await connection.close();
  }
}
