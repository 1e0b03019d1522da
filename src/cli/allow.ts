import type { Command } from "commander";
import { HandeyeError, UsageError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { answerStore, EVERY_APP, isSameApp, rememberAnswer } from "../engine/allowed-apps.ts";
import { type Application, installedApplications, isTerminalApp, namesOf } from "../surfaces/desktop/applications.ts";
import { home } from "./home.ts";
import { print } from "./output.ts";

interface Flags {
  all?: boolean;
  list?: boolean;
  remove?: boolean;
}

const labelOf = (name: string): string => (name === EVERY_APP ? "every application but terminals" : quote(name, 60));

function installedAs(name: string): Application[] {
  const installed = name === EVERY_APP ? [] : installedApplications(process.platform, process.env);
  return installed.filter((application) => namesOf(application).some((own) => isSameApp(own, name)));
}

function list(command: Command): void {
  const applications = answerStore(home()).read();
  const lines = applications.map(({ name, allowed }) => `${allowed ? "allowed" : "refused"} ${labelOf(name)}`);
  print(command, lines.join("\n") || "(none; allow one with: handeye allow APP)", { applications });
}

async function remove(name: string, command: Command): Promise<void> {
  // The user may have allowed it under another of its names.
  const names = [name, ...installedAs(name).flatMap(namesOf)];
  let outcome = "agents must ask again";
  await answerStore(home()).change((answers) => {
    if (name === EVERY_APP) return [];
    const others = answers.filter((answer) => !names.some((each) => isSameApp(answer.name, each)));
    if (others.some((answer) => answer.name === EVERY_APP)) {
      outcome = "it is refused, and the other applications stay allowed";
      return [...others, { name, allowed: false }];
    }
    if (others.length < answers.length) return others;
    throw new HandeyeError(`${quote(name, 60)} is not on the list. See: handeye allow --list`);
  });
  print(command, `removed ${name === EVERY_APP ? "all answers" : labelOf(name)}; ${outcome}`, { name });
}

async function allow(words: string[], flags: Flags, command: Command): Promise<void> {
  const given = words.join(" ").trim();
  if ([given, flags.all, flags.list].filter(Boolean).length !== 1 || (flags.list && flags.remove))
    throw new UsageError("Give one of an application's name, --all and --list, as in: handeye allow mousepad");
  if (flags.list) return list(command);
  const name = flags.all ? EVERY_APP : given;
  if (flags.remove) return remove(name, command);
  const installed = installedAs(name);
  if (installed.length > 0 && installed.every(isTerminalApp))
    throw new HandeyeError(`${quote(name, 60)} is a terminal, which agents may use only with HANDEYE_DESKTOP=full.`);
  await rememberAnswer(home(), { name, allowed: true });
  // An application need not be in the menu, so an unknown name is no error.
  const isUnknown = name !== EVERY_APP && installed.length === 0;
  const note = isUnknown
    ? "\nnote: the system's menu has no application of that name; check it against handeye list-targets"
    : "";
  print(command, `allowed ${labelOf(name)}${note}`, { name });
}

export function addAllowCommand(program: Command): void {
  program
    .command("allow")
    .description("Let agents over MCP use an application's windows")
    .argument("[app...]", "its name, as a reply or list-targets gives it")
    .option("--all", "every application but terminals")
    .option("--list", "list the answers that are remembered")
    .option("--remove", "forget the answer for that application, or with --all for every one")
    .action(allow);
}
