/** The macro store, as its owner uses it from the panel. */

import { readFileSync, statSync } from "node:fs";
import path from "node:path";
import { HandeyeError } from "../../core/errors.ts";
import type { PanelCalls, Picture } from "../../core/extension.ts";
import { quote } from "../../core/text.ts";
import { writeWhole } from "../../files/whole-file.ts";
import { LONGEST_SCRIPT, readMacro } from "../../macros/source.ts";
import { checkedName, filesUnder, isFile, Store, versionOf } from "../../macros/store.ts";

const PICTURES_SHOWN = 6;

export class PanelMacros {
  private readonly store: Store;

  constructor(private readonly home: string) {
    this.store = new Store(home);
  }

  list(): string[] {
    return this.store.list().flatMap(({ name, file }) => (/\.(js|json)$/i.test(file) ? name : []));
  }

  read(name: string): ReturnType<PanelCalls["readMacro"]> {
    const stored = this.store.find(name, [".js", ".json"]);
    if (!stored) throw new HandeyeError(`There is no macro ${quote(name, 100)} any more.`);
    return { script: readMacro(stored).script, version: versionOf(stored.file) };
  }

  /** A demo or a JSON file is saved as a script of the user's, beside it. */
  fileFor(name: string): string {
    return path.join(this.store.root, `${checkedName(name).replace(/\.(js|json)$/i, "")}.js`);
  }

  save(name: string, script: string, version: string | null): ReturnType<PanelCalls["saveMacro"]> {
    if (script.length > LONGEST_SCRIPT)
      throw new HandeyeError("A macro may have a million characters. Keep its data in a CSV file.");
    const file = this.fileFor(name);
    if (isFile(file) && versionOf(file) !== version) return { conflict: versionOf(file) };
    writeWhole(file, script);
    return { name: this.store.of(file)?.name ?? name, version: versionOf(file) };
  }

  /** Those that a run has saved with `uiv.shot`. */
  picturesSince(time: number): Picture[] {
    const folder = path.join(this.home, "screenshots");
    const fresh = filesUnder(folder).filter(
      (name) => name.endsWith(".png") && statSync(path.join(folder, name)).mtimeMs >= time,
    );
    return fresh
      .slice(0, PICTURES_SHOWN)
      .map((name) => ({ name, mimeType: "image/png", base64: readFileSync(path.join(folder, name), "base64") }));
  }
}
