import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { HandeyeError } from "../core/errors.ts";
import { parseHostPattern } from "../core/hosts.ts";
import { quote } from "../core/text.ts";
import { type Secret, secretStore } from "../engine/secret-store.ts";
import { isSecretName } from "../engine/secrets.ts";
import { home } from "./home.ts";
import { print } from "./output.ts";

/** A shorter value could not be told from other text, so it could not be kept out of replies. */
const SHORTEST_VALUE = 3;
const LONGEST_VALUE = 4096;

/** Never from the command line, which other users and the shell's history can see. */
async function askForValue(name: string): Promise<string> {
  if (!process.stdin.isTTY) return (await text(process.stdin)).replace(/\r?\n$/, "");
  const { default: password } = await import("@inquirer/password");
  return password({ message: `Value of ${name}:` }, { output: process.stderr });
}

async function set(name: string, options: { host: string[] }, command: Command): Promise<void> {
  if (command.args.length > 1)
    command.error(
      "error: the value is not an argument, since the shell would keep it. Type it when asked, or pipe it in.",
    );
  if (!isSecretName(name))
    command.error(`error: ${quote(name, 70)} cannot name a secret. Use letters, digits and _, such as SHOP_PASSWORD.`);
  const hosts = options.host.map(
    (host) =>
      parseHostPattern(host) ??
      command.error(
        `error: ${quote(host, 70)} is not a host. Give one such as example.com, *.example.com or localhost:3000.`,
      ),
  );
  const value = await askForValue(name);
  if (value.trim().length < SHORTEST_VALUE || value.length > LONGEST_VALUE)
    throw new HandeyeError(`A secret has ${SHORTEST_VALUE} to ${LONGEST_VALUE} characters. Nothing was stored.`);
  if (/[\0\ufffd]/.test(value)) throw new HandeyeError("The value is not UTF-8 text. Nothing was stored.");
  await secretStore(home()).change((secrets) => [
    ...secrets.filter((other) => other.name !== name),
    { name, hosts, value },
  ]);
  print(command, `stored ${name}; a type step fills in {{${name}}} on ${hosts.join(", ")}`, { name, hosts });
}

async function remove(name: string, _options: object, command: Command): Promise<void> {
  const without = (secrets: Secret[]): Secret[] => {
    if (secrets.some((secret) => secret.name === name)) return secrets.filter((secret) => secret.name !== name);
    throw new HandeyeError(`There is no secret ${quote(name, 70)}. See: handeye secret list`);
  };
  await secretStore(home()).change(without);
  print(command, `removed ${name}`, { name });
}

function list(_options: object, command: Command): void {
  const secrets = secretStore(home())
    .read()
    .map(({ name, hosts }) => ({ name, hosts }));
  const lines = secrets.map(({ name, hosts }) => `${name} on ${hosts.join(", ")}`);
  print(command, lines.join("\n") || "(no secrets; store one with: handeye secret set NAME --host HOST)", { secrets });
}

export function addSecretCommands(program: Command): void {
  const secret = program.command("secret").description("Keep values that an agent may type but not see");
  secret
    .command("set <name>")
    .description("Store a value, typed when asked or piped in")
    .requiredOption(
      "--host <host>",
      "where it may be typed, such as example.com or *.example.com; repeat it for more",
      (given: string, earlier: string[] = []) => [...earlier, ...given.split(",")],
    )
    .allowExcessArguments()
    .action(set);
  secret.command("list").description("List the names and their hosts").action(list);
  secret.command("remove <name>").description("Forget one").action(remove);
}
