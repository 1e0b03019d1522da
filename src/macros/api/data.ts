/** CSV, text and the stored files. */

import { appendFileSync, constants, copyFileSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { codeOf, HandeyeError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { downloadsFolder } from "../../engine/policy.ts";
import { readUserFile } from "../../engine/user-file.ts";
import { csvFile, csvLines, delimiterOf, parseCsv } from "../csv.ts";
import { SHELVES, type Shelf, withExtension } from "../files.ts";
import type { Session } from "../session.ts";
import { isFile, writeWhole } from "../store.ts";
import { type Api, define, name, options, ownData, text } from "./call.ts";

const LARGEST_FILE = 10_000_000;

const csvOptions = options({ delimiter: z.string().length(1) });
const shelf = options({ store: z.enum(SHELVES) });
const rows = z.array(z.array(z.unknown()));

const shelvesOf = ({ store }: { store?: Shelf }): readonly Shelf[] => (store ? [store] : SHELVES);
const fileOf = ({ shared, program }: Session, given: string): string => shared.files.dataFile(given, program.main);
const writableOf = ({ shared, program }: Session, given: string): string =>
  shared.files.writableDataFile(given, program.main);

function contentOf(file: string): string {
  if (!isFile(file)) throw new HandeyeError(`there is no file ${quote(file)}; put it there or in the working folder`);
  if (statSync(file).size > LARGEST_FILE) throw new HandeyeError(`${quote(file)} is over 10 MB; split it`);
  return readUserFile(file) ?? "";
}

/** Gives the file that `create` has made, under a name that was free. */
export function inDownloads({ call }: Session, wanted: string, create: (file: string) => void): string {
  const folder = downloadsFolder(call.settings);
  const { name: stem, ext } = path.parse(wanted);
  mkdirSync(folder, { recursive: true });
  for (let copy = 0; ; copy++) {
    const file = path.join(folder, `${stem}${copy > 0 ? ` (${copy})` : ""}${ext}`);
    try {
      create(file);
      return file;
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw new HandeyeError(`${quote(file)} cannot be written (${codeOf(error)})`);
    }
  }
}

function storedFile({ shared }: Session, given: string, where: { store?: Shelf }): { file: string; remove(): void } {
  const [found, another] = shared.files.locate(given, shelvesOf(where));
  if (!found) throw new HandeyeError(`no stored file is named ${quote(given, 100)}; see uiv.files.list()`);
  if (another)
    throw new HandeyeError(`several stores have a ${quote(given, 100)}; name one, as in {store: "screenshots"}`);
  return found;
}

const exportFile = define([name, shelf], (session, given, where) => {
  const { redactor } = session.call.client.secrets;
  const source = given === "log" ? undefined : storedFile(session, given, where).file;
  const file = inDownloads(session, source ?? "log.txt", (to) =>
    source
      ? copyFileSync(source, to, constants.COPYFILE_EXCL)
      : writeFileSync(to, `${redactor.inLines(session.shared.log.lines.join("\n"))}\n`, { flag: "wx" }),
  );
  session.say(`saved ${quote(file)}`);
  return path.basename(file);
});

const append = define(
  [name, z.union([rows, z.array(z.unknown()).transform((row) => [row])]), csvOptions],
  (session, given, added, { delimiter }) => {
    const file = writableOf(session, withExtension(given, ".csv"));
    const old = isFile(file) ? contentOf(file) : "";
    if (old === "") return writeWhole(file, csvFile(added, delimiter ?? ","));
    const lineEnd = old.includes("\r\n") ? "\r\n" : "\n";
    const lines = (/[\r\n]$/.test(old) ? "" : lineEnd) + csvLines(added, delimiter ?? delimiterOf(old, given), lineEnd);
    return appendFileSync(file, lines);
  },
);

export const DATA: Api = {
  "csv.read": ownData(
    define([name, csvOptions], (session, given, { delimiter }) =>
      parseCsv(contentOf(fileOf(session, withExtension(given, ".csv"))), given, delimiter),
    ),
  ),
  "csv.write": define([name, rows, csvOptions], (session, given, all, { delimiter = "," }) =>
    writeWhole(writableOf(session, withExtension(given, ".csv")), csvFile(all, delimiter)),
  ),
  "csv.append": append,
  "csv.exists": define([name], (session, given) => isFile(fileOf(session, withExtension(given, ".csv")))),
  "csv.list": define([], ({ shared }) => shared.files.list(["csv"])),
  "text.read": ownData(define([name], (session, given) => contentOf(fileOf(session, withExtension(given, ".txt"))))),
  "text.write": define([name, text], (session, given, content) =>
    writeWhole(writableOf(session, withExtension(given, ".txt")), content),
  ),
  "files.list": define([shelf], ({ shared }, where) => shared.files.list(shelvesOf(where))),
  "files.exists": define(
    [name, shelf],
    ({ shared }, given, where) => shared.files.locate(given, shelvesOf(where)).length > 0,
  ),
  "files.remove": define([name, shelf], (session, given, where) => storedFile(session, given, where).remove()),
  "files.exportToDownloads": exportFile,
  exportToDownloads: exportFile,
};
