/** The files of remembered runs, one for each goal and start. */

import { hash } from "node:crypto";
import { readdir, readFile, rm, stat } from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
import { codeOf } from "../../core/errors.ts";
import { writeWhole } from "../../files/whole-file.ts";

const VERSION = 1;
const RUNS_KEPT = 500;
const FILE_NAME = /^[\da-f]{32}\.json$/;

const Span = z.tuple([z.int(), z.int()]);
const Step = z.object({
  operation: z.string(),
  role: z.string().optional(),
  name: z.string().optional(),
  context: z.string().optional(),
  nth: z.int().optional(),
  option: z.string().optional(),
  /** Where the typed text stands in the goal: its start and end. */
  typed: Span.optional(),
  /** The arguments of a call: each a place in the goal, or a value that the screen gave. */
  args: z
    .record(z.string(), z.union([z.object({ typed: Span, isNumber: z.boolean() }), z.object({ value: z.unknown() })]))
    .optional(),
  /** A hash of the text and elements that it was decided on. */
  screen: z.string(),
  /** The day on which a model decided it. */
  day: z.string(),
});
const Run = z.object({ version: z.literal(VERSION), start: z.string(), saved: z.string(), steps: z.array(Step) });

export type StoredStep = z.infer<typeof Step>;
export type StoredRun = z.infer<typeof Run>;

const folderOf = (home: string): string => path.join(home, "runs");

/** The goal is kept only as a part of this name, since a user may have written anything into it. */
export function runFile(home: string, goal: string, start: string): string {
  return path.join(folderOf(home), `${hash("sha256", JSON.stringify([goal, start])).slice(0, 32)}.json`);
}

/** A damaged file counts as none, since the next run writes it anew. One of a later format is `"newer"`. */
export async function readRun(file: string): Promise<StoredRun | "newer" | undefined> {
  const content = await readFile(file, "utf8")
    .then(JSON.parse)
    .catch(() => undefined);
  return Number(content?.version) > VERSION ? "newer" : Run.safeParse(content).data;
}

async function filesIn(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch((error) => (codeOf(error) === "ENOENT" ? [] : Promise.reject(error)));
  return names.filter((name) => FILE_NAME.test(name)).map((name) => path.join(folder, name));
}

async function dropOldest(folder: string): Promise<void> {
  const files = await filesIn(folder);
  if (files.length <= RUNS_KEPT) return;
  const dated = await Promise.all(
    files.map(async (file) => ({ file, at: (await stat(file).catch(() => undefined))?.mtimeMs ?? 0 })),
  );
  for (const { file } of dated.sort((a, b) => b.at - a.at).slice(RUNS_KEPT)) await forgetRun(file);
}

export async function writeRun(file: string, start: string, steps: StoredStep[]): Promise<void> {
  const run: StoredRun = { version: VERSION, start, saved: new Date().toISOString(), steps };
  writeWhole(file, `${JSON.stringify(run, undefined, 2)}\n`, { isPrivate: true, flush: false });
  await dropOldest(path.dirname(file));
}

export function forgetRun(file: string): Promise<void> {
  return rm(file, { force: true });
}

/** The latest first. */
export async function listRuns(home: string): Promise<StoredRun[]> {
  const runs = await Promise.all((await filesIn(folderOf(home))).map(readRun));
  return runs.filter((run) => typeof run === "object").sort((a, b) => b.saved.localeCompare(a.saved));
}

/** Gives how many there were. */
export async function clearRuns(home: string): Promise<number> {
  const files = await filesIn(folderOf(home));
  await Promise.all(files.map(forgetRun));
  return files.length;
}
