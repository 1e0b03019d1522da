import { type Command, Option } from "commander";
import { TOOLS } from "../tools/index.ts";
import { type PlainSchema, schemaOf } from "../tools/schema.ts";
import { callAndPrint } from "./output.ts";

const dashed = (name: string): string => name.replaceAll("_", "-");

/** Adds a flag for each field, and gives the function that reads their values back under the fields' names. */
export function addFlags(command: Command, fields: [string, PlainSchema][]): () => Record<string, unknown> {
  const flags = fields.flatMap(([name, { type, description = "", enum: choices }]) =>
    // The tool's own spelling works too, unlisted.
    [...new Set([dashed(name), name])].map((spelling, i) => {
      const option = new Option(
        `--${spelling}${type === "boolean" ? "" : ` <${type === "array" ? "list" : type}>`}`,
        description,
      ).hideHelp(i > 0);
      command.addOption(choices ? option.choices(choices) : option);
      return { name, option };
    }),
  );
  return () =>
    Object.fromEntries(
      flags
        .map(({ name, option }) => [name, command.getOptionValue(option.attributeName())])
        .filter(([, value]) => value !== undefined),
    );
}

/** Makes each tool a subcommand. The hub converts and checks the values, as it does for MCP. */
export function addToolCommands(program: Command): void {
  program.commandsGroup("Tools:");
  for (const tool of TOOLS) {
    const command = program
      .command(dashed(tool.name))
      .description(tool.description)
      .summary(tool.description.split(/\.\s|\.$/)[0] as string);
    if (tool.name.includes("_")) command.alias(tool.name);
    const fields = schemaOf(tool).properties ?? {};
    const { positional } = tool;
    if (positional)
      command.argument(`[${positional}]`, fields[positional]?.description ?? `JSON, such as ${tool.example}`);
    const readFlags = addFlags(command, Object.entries(fields));
    command.action(() => {
      const args = readFlags();
      const [value] = command.args;
      if (positional && value !== undefined) {
        if (positional in args) command.error(`error: ${positional} is given twice`);
        args[positional] = value;
      }
      return callAndPrint(command, tool.name, args);
    });
  }
}
