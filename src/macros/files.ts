/** Where the files of a script lie: its data, its screenshots, and the images that it looks for. */

import { rmSync } from "node:fs";
import path from "node:path";
import { HandeyeError } from "../core/errors.ts";
import type { Settings } from "../core/settings.ts";
import { quote } from "../core/text.ts";
import { allowedPath, isInDownloads } from "../engine/file-access.ts";
import type { CsvTable } from "./csv.ts";
import { findFile, isPath, type Macro } from "./source.ts";
import { checkedName, filesUnder, isFile, Store } from "./store.ts";

export const SHELVES = ["csv", "screenshots", "vision"] as const;
export type Shelf = (typeof SHELVES)[number];

/** Any other file in a working folder may be a program, or the settings of one. */
const WRITABLE_OUTSIDE = /\.(csv|tsv|txt|log)$/i;

/** Bounds the memory of a run that reads a whole folder of files. */
const TABLES_KEPT = 50;

export const withExtension = (name: string, extension: string): string =>
  /\.[a-z]\w{0,4}$/i.test(name) ? name : name + extension;

export class Files {
  readonly store: Store;
  /** What this run has downloaded, by name. */
  readonly downloaded = new Map<string, string>();

  /** What this run has read or written, by name. */
  readonly used = new Map<string, string>();
  readonly written = new Set<string>();
  bytesWritten = 0;
  /** Cells of the user's own CSV files that look like formulas. They get no apostrophe in a copy either. */
  readonly trustedCells = new Set<string>();
  /** The CSV files that this run has read, by path, as they were at the last read. */
  readonly tables = new Map<string, CsvTable>();

  constructor(private readonly settings: Settings) {
    this.store = new Store(settings.home);
  }

  folderOf(shelf: Shelf): string {
    return shelf === "vision" ? this.store.root : path.join(this.settings.home, shelf === "csv" ? "data" : shelf);
  }

  /** A bare name is the one file of that name in the data folder, beside the macro or in the working folder. */
  dataFile(name: string, from: Macro): string {
    const { settings } = this;
    const known = this.downloaded.get(name) ?? this.used.get(name);
    if (known) return known;
    if (isPath(name)) return allowedPath(name, settings);
    const stored = this.inData(name);
    const isNamed = from.file !== undefined && from.file === settings.namedMacro && !settings.roots;
    const others = [...(from.file ? [path.dirname(from.file)] : []), settings.cwd].flatMap((folder, at) => {
      const file = path.join(folder, checkedName(name));
      if (!isFile(file) || file === stored) return [];
      const isOpen =
        file.startsWith(this.store.root + path.sep) ||
        (isNamed && (at === 0 || folder === path.dirname(from.file as string)));
      return isOpen ? file : allowedPath(file, settings);
    });
    const [file = stored, another] = new Set([...(isFile(stored) ? [stored] : []), ...others]);
    if (another)
      throw new HandeyeError(
        `${quote(name)} is both ${quote(file)} and ${quote(another)}; remove one, or give a path such as ${quote(`./${name}`)}`,
      );
    return file;
  }

  /** A bare name replaces a file outside the data folder only if this run has read it. */
  writableDataFile(name: string, from: Macro, isAppending: boolean): string {
    const isSought = isAppending || isPath(name) || this.used.has(name) || this.downloaded.has(name);
    const file = isSought ? this.dataFile(name, from) : this.inData(name);
    if (!this.isInData(file) && !WRITABLE_OUTSIDE.test(file))
      throw new HandeyeError(
        `outside its data folder a script writes only .csv, .tsv, .txt and .log files, which ${quote(file)} is not`,
      );
    if (from.owner === "agent" && this.store.of(file)?.owner === "user")
      throw new HandeyeError(`${quote(file)} lies among the user's macros; write to another name`);
    return file;
  }

  noteTable(file: string, table: CsvTable): void {
    this.tables.delete(file);
    this.tables.set(file, table);
    const [oldest = ""] = this.tables.keys();
    if (this.tables.size > TABLES_KEPT) this.tables.delete(oldest);
    // A site has written what was downloaded, so its formulas stay guarded wherever they are copied to.
    const isDownload = [...this.downloaded.values()].includes(file) || isInDownloads(file, this.settings);
    if (!isDownload) for (const cell of table.unguarded) this.trustedCells.add(cell);
  }

  /** It lies outside the data folder, and this run has had nothing to do with it. */
  isStrangers(file: string): boolean {
    const known = [...this.used.values(), ...this.downloaded.values()];
    return isFile(file) && !this.isInData(file) && !known.includes(file);
  }

  private isInData(file: string): boolean {
    return file.startsWith(this.folderOf("csv") + path.sep);
  }

  private inData(name: string): string {
    return path.join(this.folderOf("csv"), checkedName(name));
  }

  screenshotFile(name: string): string {
    return path.join(this.folderOf("screenshots"), `${checkedName(name).replace(/\.png$/i, "")}.png`);
  }

  imageFile(name: string, from: Macro): string {
    const shot = isPath(name) ? "" : this.screenshotFile(name);
    const file = findFile(name, [".png"], this.settings, from)?.file ?? (shot && isFile(shot) ? shot : undefined);
    if (!file)
      throw new HandeyeError(
        `there is no image ${quote(name, 100)}; make it with macros save_image, or see uiv.files.list()`,
      );
    return file;
  }

  list(shelves: readonly Shelf[]): string[] {
    return shelves.flatMap((shelf) =>
      filesUnder(this.folderOf(shelf)).filter((name) => shelf !== "vision" || /\.png$/i.test(name)),
    );
  }

  /** The stored files of that name. */
  locate(name: string, shelves: readonly Shelf[]): { file: string; remove(): void }[] {
    return shelves.flatMap((shelf) => {
      const image = shelf === "vision" ? this.store.find(name, [".png"]) : undefined;
      if (shelf === "vision") return image ? { file: image.file, remove: () => this.store.remove(image) } : [];
      const file = (shelf === "csv" && this.downloaded.get(name)) || path.join(this.folderOf(shelf), checkedName(name));
      return isFile(file) ? { file, remove: () => rmSync(file) } : [];
    });
  }
}
