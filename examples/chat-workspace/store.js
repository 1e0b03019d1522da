import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";

const VERSION = 1;

const sample = (id, title, ...texts) => ({
  id,
  title,
  draft: "",
  updated: new Date().toISOString(),
  messages: texts.map((text, at) => ({ from: at % 2 === 0 ? "user" : "assistant", text })),
});

const SAMPLES = [
  sample("s1", "Release notes", "Keep the notes for 2.4 under one page.", "Noted."),
  sample(
    "s2",
    "Database migration",
    "Move the orders table on Saturday night, when the shop is quiet.",
    "Noted.",
    "Keep the old database read-only for a week, so that we can go back.",
    "Noted.",
  ),
];

/** One JSON file for each session. A new folder starts with two samples. */
export class Store {
  constructor(folder) {
    this.folder = path.resolve(folder);
    if (existsSync(this.folder)) return;
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    for (const session of SAMPLES) this.save(session);
  }

  load() {
    const names = readdirSync(this.folder).filter((name) => /^s[\da-f]+\.json$/.test(name));
    return names.map((name) => JSON.parse(readFileSync(path.join(this.folder, name), "utf8")));
  }

  save(session) {
    const file = path.join(this.folder, `${session.id}.json`);
    // A crash in mid-write leaves the old file whole.
    writeFileSync(`${file}.new`, JSON.stringify({ version: VERSION, ...session }, undefined, 2));
    renameSync(`${file}.new`, file);
  }

  remove({ id }) {
    rmSync(path.join(this.folder, `${id}.json`));
  }
}
