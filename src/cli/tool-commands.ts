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
    const positionals = [tool.positional, tool.second].filter((name) => name !== undefined);
    for (const name of positionals) {
      const { description, enum: choices } = fields[name] ?? {};
      command.argument(`[${name}]`, description ?? choices?.join(", ") ?? `JSON, such as ${tool.example}`);
    }
    const readFlags = addFlags(command, Object.entries(fields));
    command.action(() => {
      const args = readFlags();
      for (const [at, value] of command.args.entries()) {
        const name = positionals[at] as string;
        if (name in args) command.error(`error: ${name} is given twice`);
        args[name] = value;
      }
      return callAndPrint(command, tool.name, args);
    });
  }
}
