/** The guide is macros/uiv.d.ts itself, so it says what editors say. */

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { UsageError } from "../core/errors.ts";
import { quote } from "../core/text.ts";

const FILE = fileURLToPath(new URL("./uiv.d.ts", import.meta.url));
const TOPIC = /^\/\/ # (\w+)\n/m;

interface Topic {
  name: string;
  text: string;
  /** The declaration of each member, by its whole name. */
  members: Map<string, string>;
}

/** Members nest by their indentation, which the formatter keeps. */
function membersIn(text: string): Map<string, string> {
  const [body = ""] = /^interface Uiv \{$[\s\S]*?^\}/m.exec(text) ?? [];
  const members = new Map<string, string>();
  const groups: string[] = [];
  for (const [, indent = "", name = "", rest = ""] of body.matchAll(
    /^( +)(?:readonly )?([\w$]+)(: \{$|[(<][\s\S]*?\): .*;$|: .*;$)/gm,
  )) {
    groups.length = indent.length / 2 - 1;
    const whole = [...groups, name].join(".");
    if (rest === ": {") groups.push(name);
    else if (!members.has(whole)) members.set(whole, rest.replace(/\s+/g, " ").replace(/;$/, ""));
  }
  return members;
}

function readGuide(): { basics: string; topics: Topic[] } {
  const [head = "", ...parts] = readFileSync(FILE, "utf8").split(TOPIC);
  const basics = (/\/\*\*\n([\s\S]*?) \*\//.exec(head)?.[1] ?? "").replace(/^ \* ?/gm, "").trim();
  const topics = parts.flatMap((name, at) =>
    at % 2 === 0 ? { name, text: parts[at + 1]?.trim() ?? "", members: membersIn(parts[at + 1] ?? "") } : [],
  );
  return { basics, topics };
}

const isAlias = (declaration: string): boolean => declaration.startsWith(": Uiv[");

export function signatureOf(name: string): string {
  const declaration = readGuide().topics.flatMap(({ members }) => members.get(name) ?? [])[0] ?? "";
  const original = [...declaration.matchAll(/"([\w$]+)"/g)].map((match) => match[1]).join(".");
  return isAlias(declaration) ? signatureOf(original) : `uiv.${name}${declaration}`;
}

export function guide(wanted: string | undefined): string {
  const { basics, topics } = readGuide();
  if (wanted === undefined) {
    const callsOf = ({ members }: Topic): string[] =>
      [...members].flatMap(([name, declaration]) => (isAlias(declaration) ? [] : name));
    const lines = topics.map((topic) => `${topic.name}: ${callsOf(topic).join(", ")}`);
    return [
      basics,
      "",
      "Topics, each with its calls. To read one, give its name:",
      ...lines,
      "",
      `For an editor: ${quote(FILE)}`,
    ].join("\n");
  }
  const name = wanted.replace(/^uiv\./, "");
  const holds = ({ members }: Topic): boolean =>
    [...members.keys()].some((member) => `${member}.`.startsWith(`${name}.`));
  const topic = topics.find((each) => each.name === name) ?? topics.find(holds);
  if (!topic)
    throw new UsageError(
      `The guide has no topic ${quote(wanted, 40)}. Its topics are ${topics.map((each) => each.name).join(", ")}.`,
    );
  return topic.text;
}
