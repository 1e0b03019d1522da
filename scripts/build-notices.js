// The libraries that the build bundles ask that their licences go with them.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

/** `files` are the paths of all that went into the build. */
export function writeNotices(files, outfile) {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(path.join(folder, "package.json"), "utf8"));
    const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [
      `${name} ${version} (${license})`,
      ...texts.map((file) => readFileSync(path.join(folder, file), "utf8").trim()),
    ].join("\n\n");
  });
  writeFileSync(outfile, `${notices.join(`\n\n${"-".repeat(80)}\n\n`)}\n`);
}
