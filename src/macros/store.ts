/** The macros and images in Handeye's home. An agent writes only in one folder of it. */

import { hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { HandeyeError, UsageError } from "../core/errors.ts";
import { quote } from "../core/text.ts";

export const AGENT_FOLDER = "AI Generated";
const DEMO_FOLDER = "Demos";
const LONGEST_NAME = 200;
const NOT_IN_NAMES =
  /[<>:"|?*\p{Cc}\p{Cf}]|(^|\/)([. ]|(con|prn|aux|nul|com\d|lpt\d)(\.|\/|$))|[. ](\/|$)|^\/|\/\/|\/$/iu;

export interface Stored {
  /** With its folders, and without `.js`. */
  name: string;
  file: string;
  owner: "user" | "agent" | "demo";
}

export const isFile = (file: string): boolean => statSync(file, { throwIfNoEntry: false })?.isFile() ?? false;

/** A name is the same on every platform, and stays inside its folder. */
export function checkedName(given: string): string {
  const name = given.trim().replaceAll("\\", "/").normalize();
  if (name === "" || name.length > LONGEST_NAME || NOT_IN_NAMES.test(name))
    throw new UsageError(
      `${quote(given, 80)} cannot name a stored file. Use words, with / between folders, such as reports/monthly.`,
    );
  return name;
}

export function filesUnder(folder: string): string[] {
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries
    .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
    .flatMap((entry) =>
      entry.isDirectory()
        ? filesUnder(path.join(folder, entry.name)).map((inner) => `${entry.name}/${inner}`)
        : entry.name,
    )
    .sort();
}

export const versionOf = (file: string): string => hash("sha256", readFileSync(file)).slice(0, 8);

const isAgents = (name: string): boolean => name.toLowerCase().startsWith(`${AGENT_FOLDER.toLowerCase()}/`);
const withoutAgentFolder = (name: string): string => (isAgents(name) ? name.slice(AGENT_FOLDER.length + 1) : name);

export class Store {
  readonly root: string;
  private readonly bundled = fileURLToPath(new URL(".", import.meta.url));

  constructor(home: string) {
    this.root = path.join(home, "macros");
  }

  list(): Stored[] {
    const own = filesUnder(this.root).filter(
      (name) => /\.(js|json|png)$/i.test(name) && !/(js|ts)config\.json$/.test(name),
    );
    const demos = filesUnder(path.join(this.bundled, DEMO_FOLDER)).map((name) => `${DEMO_FOLDER}/${name}`);
    return [...new Set([...own, ...demos])].flatMap((name) => this.at(name) ?? []);
  }

  /** The user's own comes before an agent's copy of it. */
  find(given: string, extensions: string[]): Stored | undefined {
    const name = checkedName(given);
    const names = extensions.some((extension) => name.toLowerCase().endsWith(extension))
      ? [name]
      : extensions.map((extension) => name + extension);
    return [...names, ...names.map((each) => `${AGENT_FOLDER}/${each}`)].flatMap((each) => this.at(each) ?? [])[0];
  }

  /** Where an agent's file of this name goes. */
  agentPlace(given: string, extension: string): Stored {
    const bare = withoutAgentFolder(checkedName(given)).replace(/\.(js|json|png)$/i, "");
    const file = path.join(this.root, AGENT_FOLDER, bare + extension);
    this.requireNoLink(file);
    return { name: `${AGENT_FOLDER}/${bare}${extension === ".js" ? "" : extension}`, file, owner: "agent" };
  }

  remove({ name, file, owner }: Stored): void {
    if (owner !== "agent")
      throw new HandeyeError(
        `${quote(name)} is ${owner === "demo" ? "bundled" : "the user's"}, and only files under ${AGENT_FOLDER}/ can be deleted.`,
      );
    this.requireNoLink(file);
    rmSync(file);
  }

  /** What a path is, if it lies in the store or among the demos. */
  of(file: string): Stored | undefined {
    const names = [this.root, this.bundled].map((folder) => path.relative(folder, file).replaceAll(path.sep, "/"));
    return names.flatMap((name) => (name.startsWith("..") || path.isAbsolute(name) ? [] : (this.at(name) ?? [])))[0];
  }

  private at(name: string): Stored | undefined {
    const [own, bundled] = [path.join(this.root, name), path.join(this.bundled, name)];
    const shown = name.replace(/\.js$/i, "");
    if (isFile(own)) return { name: shown, file: own, owner: isAgents(name) ? "agent" : "user" };
    return name.startsWith(`${DEMO_FOLDER}/`) && isFile(bundled)
      ? { name: shown, file: bundled, owner: "demo" }
      : undefined;
  }

  /** A link could lead a write to one of the user's own files. */
  private requireNoLink(file: string): void {
    const folder = path.join(this.root, AGENT_FOLDER);
    let existing = file;
    while (existing !== folder && !existsSync(existing)) existing = path.dirname(existing);
    if (existing !== folder && path.relative(realpathSync(folder), realpathSync(existing)).startsWith(".."))
      throw new HandeyeError(`${quote(existing)} is a link that leaves ${AGENT_FOLDER}/. Choose another name.`);
  }
}
