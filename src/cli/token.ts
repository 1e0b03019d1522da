import type { Command } from "commander";
import { HandeyeError, UsageError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { addToken, tokenStore } from "../mcp/tokens.ts";
import { home } from "./home.ts";
import { print } from "./output.ts";

async function add(name: string, _options: object, command: Command): Promise<void> {
  if (!/^[\w.-]{1,40}$/.test(name))
    throw new UsageError(`${quote(name, 50)} cannot name a client. Use up to 40 letters, digits, dots and dashes.`);
  const isTaken = tokenStore(home())
    .read()
    .some((each) => each.name === name);
  const token = await addToken(home(), name);
  print(
    command,
    `${isTaken ? `The earlier token of ${name} no longer works. ` : ""}Have the client send this header. It is not shown again.\nAuthorization: Bearer ${token}`,
    {
      name,
      token,
    },
  );
}

async function remove(name: string, _options: object, command: Command): Promise<void> {
  await tokenStore(home()).change((tokens) => {
    if (tokens.some((token) => token.name === name)) return tokens.filter((token) => token.name !== name);
    throw new HandeyeError(`There is no token ${quote(name, 50)}. See: handeye token list`);
  });
  print(command, `removed ${name}`, { name });
}

function list(_options: object, command: Command): void {
  const names = tokenStore(home())
    .read()
    .map(({ name }) => name);
  print(command, names.join("\n") || "(no tokens; make one with: handeye token add NAME)", { names });
}

export function addTokenCommands(program: Command): void {
  const token = program.command("token").description("Give each client of mcp --http a token");
  token.command("add <name>").description("Make one, in place of any of that name").action(add);
  token.command("list").description("List their names").action(list);
  token.command("remove <name>").description("Shut that client out").action(remove);
}
