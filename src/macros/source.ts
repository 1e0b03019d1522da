/** Finds a macro, and puts it together with what it includes. */

import { statSync } from "node:fs";
import path from "node:path";
import { HandeyeError } from "../core/errors.ts";
import type { Settings } from "../core/settings.ts";
import { quote } from "../core/text.ts";
import { readableFile } from "../engine/file-access.ts";
import { readUserFile } from "../files/user-file.ts";
import { isFile, Store, type Stored } from "./store.ts";

export const LONGEST_SCRIPT = 1_000_000;
const EXTENSIONS = [".js", ".json"];
const INCLUDE = /^\s*\/\/\s*@include\s+["']?(.+?)["']?\s*$/;
const NAMES_LISTED = 15;

export interface Macro extends Partial<Pick<Stored, "file">> {
  name: string;
  owner: Stored["owner"];
  script: string;
}

export interface SourceLine {
  macro: Macro;
  number: number;
  text: string;
}

export interface Program {
  main: Macro;
  /** One for each line of `code`. */
  lines: SourceLine[];
  code: string;
}

export const inlineMacro = (script: string): Macro => ({ name: "script", owner: "agent", script });

/** Ui.Vision keeps a script in a JSON file. */
function scriptInJson(text: string, name: string): string {
  let content: { Script?: unknown; Commands?: unknown } | undefined;
  try {
    content = JSON.parse(text);
  } catch {}
  if (typeof content?.Script === "string") return content.Script;
  throw new HandeyeError(
    content?.Commands
      ? `${quote(name)} is a table of classic commands, which Handeye does not run. Write it as a uiv.* script: see macros with guide.`
      : `${quote(name)} is not JSON of the form {"Name", "Script"}. Mend it, or save the script as a .js file.`,
  );
}

export function readMacro(stored: Stored): Macro {
  const { file, name } = stored;
  if (statSync(file).size > LONGEST_SCRIPT * 2)
    throw new HandeyeError(`${quote(name)} is over 2 MB. Keep its data in a CSV file.`);
  const text = readUserFile(file) ?? "";
  return { ...stored, script: /\.json$/i.test(file) ? scriptInJson(text, name) : text };
}

export const isPath = (name: string): boolean => /^(\.{1,2}|~)[\\/]/.test(name) || path.isAbsolute(name);

/** A file beside a macro may be read if it is in the store, in the roots, or under the macro that the user has named. */
function besideMacro(from: Macro, name: string, settings: Settings): Stored | undefined {
  const file = from.file && path.resolve(path.dirname(from.file), name);
  if (!file || !isFile(file)) return undefined;
  const stored = new Store(settings.home).of(file);
  if (stored) return stored;
  const way = settings.namedMacro && path.relative(path.dirname(settings.namedMacro), file);
  const isUnderNamed = way && !path.isAbsolute(way) && !way.split(path.sep).some((part) => part.startsWith("."));
  return { name, file: isUnderNamed ? file : readableFile(file, settings), owner: isUnderNamed ? "user" : "agent" };
}

/** Looks beside the macro that asks, in the store, and then in the working folder, where an agent may have put it. */
export function findFile(given: string, extensions: string[], settings: Settings, from?: Macro): Stored | undefined {
  const hasExtension = extensions.some((extension) => given.toLowerCase().endsWith(extension));
  const names = hasExtension ? [given] : extensions.map((extension) => given + extension);
  if (given === settings.namedMacro) return { name: path.basename(given), file: given, owner: "user" };
  const store = new Store(settings.home);
  const near = from && names.flatMap((name) => besideMacro(from, name, settings) ?? [])[0];
  const stored = near ?? (isPath(given) ? undefined : store.find(given, extensions));
  if (stored) return stored;
  const name =
    names.find((each) => isFile(path.resolve(settings.cwd, each))) ??
    (isPath(given) && hasExtension ? given : undefined);
  const file = name && readableFile(name, settings);
  return file ? (store.of(file) ?? { name: path.basename(file), file, owner: "agent" }) : undefined;
}

export function findMacro(given: string, settings: Settings, from?: Macro): Macro {
  const found = findFile(given, EXTENSIONS, settings, from);
  if (found) return readMacro(found);
  const names = new Store(settings.home).list().flatMap(({ name }) => (name.endsWith(".png") ? [] : quote(name)));
  const more = names.length > NAMES_LISTED ? " and more, which macros lists" : "";
  throw new HandeyeError(
    `There is no macro ${quote(given, 100)}. There are ${names.slice(0, NAMES_LISTED).join(", ")}${more}.`,
  );
}

/** Each file is included once, in the place of its comment. `uiv.main` is false while its lines run. */
export function programOf(main: Macro, settings: Settings): Program {
  const seen = new Set([main.file]);
  const lines: SourceLine[] = [];
  const code: string[] = [];
  const add = (macro: Macro): void => {
    for (const [at, text] of macro.script.split(/\r\n|[\n\r]/).entries()) {
      const line = { macro, number: at + 1, text };
      const [, name] = INCLUDE.exec(text) ?? [];
      const included = name === undefined ? undefined : findMacro(name, settings, macro);
      lines.push(line);
      if (!included || seen.has(included.file)) {
        code.push(at === 0 && text.startsWith("#!") ? "" : text);
        continue;
      }
      seen.add(included.file);
      code.push(";uiv.main = false;");
      add(included);
      lines.push(line);
      code.push(`;uiv.main = ${macro === main};`);
    }
  };
  add(main);
  return { main, lines, code: code.join("\n") };
}

export function placeOf({ macro, number }: SourceLine, main: Macro): string {
  return macro === main ? `line ${number}` : `line ${number} of ${quote(macro.name, 80)}`;
}
