import * as z from "zod";
import { HandeyeError, UsageError } from "../core/errors.ts";
import { plural, quote } from "../core/text.ts";
import { REPLY_LIMIT } from "../engine/paging.ts";
import { writeWhole } from "../files/whole-file.ts";
import { guide } from "../macros/guide.ts";
import { scriptOf } from "../macros/recording.ts";
import { findMacro, LONGEST_SCRIPT } from "../macros/source.ts";
import { AGENT_FOLDER, isFile, Store, versionOf } from "../macros/store.ts";
import { saveImage } from "./save-image.ts";
import { defineTool, joinLines, noteLines, type Reply, type ToolCall } from "./tool.ts";

const NEEDS = {
  list: [],
  read: ["name"],
  save: ["name", "script", "read_version?"],
  delete: ["name"],
  record: ["name?", "from?", "read_version?"],
  guide: ["name?"],
  save_image: ["name", "on?", "region?", "anchor?"],
};
const SCRIPT_ROOM = REPLY_LIMIT - 1000;

const input = z.strictObject({
  do: z.enum(Object.keys(NEEDS) as [keyof typeof NEEDS]),
  name: z.string().trim().min(1).max(2000).optional().describe("Of the macro or image; for guide, a topic"),
  script: z.string().max(LONGEST_SCRIPT).optional(),
  read_version: z.string().optional().describe("To overwrite: as read gave it"),
  from: z
    .enum(["steps", "browse"])
    .optional()
    .describe("record: your steps since the last saved record, or the last browse"),
  on: z.string().min(1).optional().describe("save_image: an element"),
  region: z.array(z.number()).optional().describe("Or [x, y, width, height] of the last picture"),
  anchor: z.string().min(1).optional().describe('An element or "x,y,width,height" to find it by'),
});
type Args = z.output<typeof input>;

function checkNeeds(args: Args): void {
  const needs: string[] = NEEDS[args.do];
  const missing = needs.find((need) => !need.endsWith("?") && !(need in args));
  const stray = Object.keys(args).find(
    (given) => given !== "do" && !needs.includes(given) && !needs.includes(`${given}?`),
  );
  if (missing || stray)
    throw new UsageError(
      `${args.do} ${missing ? `needs ${missing}` : `takes no ${stray}`}. It takes ${needs.join(", ") || "nothing else"}.`,
    );
}

/** Indented, so that no line of a script can pose as one of ours. */
const shown = (script: string): string[] =>
  script
    .trimEnd()
    .split(/\r\n|[\n\r\u2028\u2029]/)
    .map((line) => `  ${line}`);

function read(name: string, { client, settings }: ToolCall): Reply {
  const { file = "", script, ...macro } = findMacro(name, settings);
  const version = versionOf(file);
  // A save of what was read only in part would lose the rest.
  if (shown(script).join("\n").length > SCRIPT_ROOM)
    throw new HandeyeError(
      `${quote(macro.name)} is too long for a reply. Open ${quote(file)} itself; its version is ${version}.`,
    );
  const isMasked = client.secrets.redactor.inText(script) !== script;
  client.macroVersions.set(file, version);
  const clean = client.secrets.redactor.inText(script);
  return {
    text: joinLines(
      `${quote(macro.name)}, version ${version}`,
      shown(clean),
      isMasked ? "note: it spells out a secret, which is shown by its name" : "",
    ),
    data: { name: macro.name, file, version, script },
  };
}

function save({ name = "", read_version: version }: Args, script: string, { client, settings }: ToolCall): Reply {
  const store = new Store(settings.home);
  const place = store.agentPlace(name, ".js");
  if (client.isBeingEdited(place.file))
    throw new HandeyeError(`The user is editing ${quote(place.name)}, so nothing was saved. Choose another name.`);
  const known = version ?? client.macroVersions.get(place.file);
  if (isFile(place.file) && known !== versionOf(place.file))
    throw new HandeyeError(
      `${quote(place.name)} ${known ? "has changed since it was read" : "exists already"}, so nothing was saved. Read it, and give its version as read_version; or choose another name.`,
    );
  const original = store.find(name, [".js", ".json"]);
  writeWhole(place.file, client.secrets.redactor.inText(script));
  client.macroVersions.set(place.file, versionOf(place.file));
  const isCopy = original !== undefined && original.owner !== "agent";
  return {
    text: joinLines(
      `saved ${quote(place.name)}, version ${versionOf(place.file)}`,
      isCopy
        ? `note: this is a copy, and ${quote(original.name)} is unchanged; to run the copy, give its whole name`
        : "",
    ),
    data: { name: place.name, file: place.file, version: versionOf(place.file) },
  };
}

function record(args: Args, call: ToolCall): Reply {
  const { trace, secrets } = call.client;
  const entries = args.from === "browse" ? trace.browsed : trace.entries;
  if (!entries?.length)
    throw new HandeyeError(
      args.from === "browse"
        ? "The last browse made no steps or did not end done. Run one first."
        : "No step has worked since the last record. Use open and act first.",
    );
  const { script, notes } = scriptOf(entries, secrets.redactor);
  if (args.from !== "browse" && trace.hasLostSome)
    notes.push(`only the last ${plural(entries.length, "step")} were kept`);
  const saved = args.name === undefined ? undefined : save(args, script, call);
  if (saved) trace.clear();
  return {
    text: joinLines(saved?.text ?? "not saved; to save it, give a name", noteLines(notes), shown(script)),
    data: { ...saved?.data, script, notes },
  };
}

export const macros = defineTool({
  name: "macros",
  description: `The store of macros and their images. guide explains the API. record makes a script of your verified steps. You save only under ${AGENT_FOLDER}/.`,
  input,
  positional: "do",
  second: "name",
  async run(args, call) {
    checkNeeds(args);
    const { name = "" } = args;
    const store = new Store(call.settings.home);
    switch (args.do) {
      case "guide":
        return { text: guide(args.name) };
      case "read":
        return read(name, call);
      case "save":
        return save(args, args.script as string, call);
      case "record":
        return record(args, call);
      case "save_image":
        return saveImage({ ...args, name }, call);
      case "delete": {
        const stored = store.find(name, [".js", ".json", ".png"]);
        if (!stored) throw new HandeyeError(`Nothing is stored as ${quote(name, 100)}. See macros with list.`);
        if (call.client.isBeingEdited(stored.file))
          throw new HandeyeError(`The user is editing ${quote(stored.name)}, so it stays.`);
        store.remove(stored);
        return { text: `deleted ${quote(stored.name)}`, data: { name: stored.name } };
      }
      default: {
        const stored = store.list();
        return {
          text: joinLines(
            `in ${quote(store.root)}:`,
            stored.map((each) => quote(each.name)),
          ),
          data: { macros: stored },
        };
      }
    }
  },
});
