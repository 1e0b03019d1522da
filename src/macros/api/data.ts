/** CSV, text and the stored files. */

import { constants, copyFileSync, mkdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { HandeyeError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { downloadsFolder } from "../../engine/file-access.ts";
import { createUnderFreeName } from "../../files/free-name.ts";
import { readUserFile } from "../../files/user-file.ts";
import { appendWhole, createWhole, WriteFailed, writeWhole } from "../../files/whole-file.ts";
import { BYTE_ORDER_MARK, csvFile, csvLines, delimiterOf, readCsv, rowsOf, usualDelimiter } from "../csv.ts";
import { rewriteCsv } from "../csv-rewrite.ts";
import { SHELVES, type Shelf, withExtension } from "../files.ts";
import type { Session } from "../session.ts";
import { isFile } from "../store.ts";
import { type Api, define, name, options, ownData, text } from "./call.ts";

const LARGEST_FILE = 10_000_000;
const MOST_WRITTEN = 200_000_000;
const NOT_ASCII = /\P{ASCII}/u;

const delimiter = z.string().length(1);
const replace = z.boolean();
const csvOptions = options({ delimiter });
const shelf = options({ store: z.enum(SHELVES) });
const rows = z.array(z.array(z.unknown()));

const shelvesOf = ({ store }: { store?: Shelf }): readonly Shelf[] => (store ? [store] : SHELVES);
const fileOf = ({ shared, program }: Session, given: string): string => shared.files.dataFile(given, program.main);

function contentOf(file: string): string {
  if (!isFile(file)) throw new HandeyeError(`there is no file ${quote(file)}; put it there or in the working folder`);
  if (statSync(file).size > LARGEST_FILE) throw new HandeyeError(`${quote(file)} is over 10 MB; split it`);
  return readUserFile(file) ?? "";
}

function read(session: Session, given: string): string {
  const { files, authorship } = session.shared;
  const file = fileOf(session, given);
  const content = contentOf(file);
  files.used.set(given, file);
  const shown = files.downloaded.has(given) ? session.call.client.secrets.redactor.inText(content) : content;
  authorship.noteForeign(shown);
  return shown;
}

function write(
  session: Session,
  given: string,
  { isAppending = false, replace = false },
  contentFor: (file: string) => string,
): void {
  const { files } = session.shared;
  const file = files.writableDataFile(given, session.program.main, isAppending);
  const isStrangers = files.isStrangers(file);
  if (session.isAgents && !isAppending && !replace && isStrangers)
    throw new HandeyeError(
      `${quote(file)} exists, and this run has not read it; to write over it, add { replace: true }`,
    );
  const content = contentFor(file);
  files.bytesWritten += content.length;
  if (files.bytesWritten > MOST_WRITTEN)
    throw new HandeyeError("a run may write 200 MB; to add rows, use uiv.csv.append");
  if (isAppending) appendWhole(file, content);
  else writeWhole(file, content);
  if (!files.written.has(file)) session.say(`wrote ${quote(file)}`);
  files.written.add(file);
  // To add a row is not to have read the others.
  if (!(isAppending && isStrangers)) files.used.set(given, file);
}

const hasMark = (file: string): boolean =>
  isFile(file) && readFileSync(file).toString("utf8", 0, 3) === BYTE_ORDER_MARK;

function delimiterKept(file: string, name: string): string {
  try {
    return delimiterOf(readFileSync(file, "utf8"), name);
  } catch {
    return usualDelimiter(name);
  }
}

/** Gives the file that `create` has made, under a name that was free. */
export function inDownloads({ call }: Session, wanted: string, create: (file: string) => void): string {
  const file = path.join(downloadsFolder(call.settings), path.basename(wanted));
  try {
    mkdirSync(path.dirname(file), { recursive: true });
    return createUnderFreeName(file, create);
  } catch (error) {
    throw new WriteFailed(file, error);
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
      : createWhole(to, `${redactor.inLines(session.shared.log.lines.join("\n"))}\n`),
  );
  session.say(`saved ${quote(file)}`);
  return path.basename(file);
});

const append = define(
  [name, z.union([rows, z.array(z.unknown()).transform((row) => [row])]), csvOptions],
  (session, given, added, { delimiter }) =>
    write(session, withExtension(given, ".csv"), { isAppending: true }, (file) => {
      const { trustedCells } = session.shared.files;
      const old = isFile(file) ? contentOf(file) : "";
      if (old === "") return csvFile(added, delimiter ?? usualDelimiter(given), trustedCells);
      const lineEnd = old.includes("\r\n") ? "\r\n" : "\n";
      return (
        (/[\r\n]$/.test(old) ? "" : lineEnd) +
        csvLines(added, delimiter ?? delimiterOf(old, given), lineEnd, trustedCells)
      );
    }),
);

export const DATA: Api = {
  "csv.read": ownData(
    define([name, csvOptions], (session, given, { delimiter }) => {
      const { files, authorship } = session.shared;
      const named = withExtension(given, ".csv");
      const table = readCsv(read(session, named), given, delimiter);
      const cells = rowsOf(table);
      files.noteTable(fileOf(session, named), table);
      authorship.noteForeign(cells);
      return cells;
    }),
  ),
  "csv.write": define([name, rows, options({ delimiter, replace })], (session, given, all, how) =>
    write(session, withExtension(given, ".csv"), how, (file) => {
      const { tables, trustedCells } = session.shared.files;
      const table = tables.get(file);
      if (!table || (how.delimiter ?? table.delimiter) !== table.delimiter)
        return csvFile(all, how.delimiter ?? delimiterKept(file, given), trustedCells);
      const rewritten = rewriteCsv(table, all, trustedCells);
      // Excel garbles text outside ASCII in a file with no byte-order mark, so the first such text adds one.
      const needsMark = NOT_ASCII.test(rewritten) && !NOT_ASCII.test(table.body);
      return (needsMark || hasMark(file) ? BYTE_ORDER_MARK : "") + rewritten;
    }),
  ),
  "csv.append": append,
  "csv.exists": define([name], (session, given) => isFile(fileOf(session, withExtension(given, ".csv")))),
  "csv.list": define([], ({ shared }) => shared.files.list(["csv"])),
  "text.read": ownData(define([name], (session, given) => read(session, withExtension(given, ".txt")))),
  "text.write": define([name, text, options({ replace })], (session, given, content, how) =>
    write(session, withExtension(given, ".txt"), how, (file) => {
      // Reading has taken the byte-order mark off.
      const keepsMark = [...session.shared.files.used.values()].includes(file) && hasMark(file);
      return keepsMark && !content.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK + content : content;
    }),
  ),
  "files.list": define([shelf], ({ shared }, where) => shared.files.list(shelvesOf(where))),
  "files.exists": define(
    [name, shelf],
    ({ shared }, given, where) => shared.files.locate(given, shelvesOf(where)).length > 0,
  ),
  "files.path": define([name, shelf], (session, given, where) => storedFile(session, given, where).file),
  "files.remove": define([name, shelf], (session, given, where) => {
    const { file, remove } = storedFile(session, given, where);
    remove();
    session.say(`removed ${quote(file)}`);
  }),
  "files.exportToDownloads": exportFile,
  exportToDownloads: exportFile,
};
