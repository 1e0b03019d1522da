import { constants, copyFileSync, existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { fileURLToPath } from "node:url";
import { codeOf, messageOf } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { readUserFile } from "../../files/user-file.ts";
import { WriteFailed, writeWhole } from "../../files/whole-file.ts";
import { forgetSession, recordSession } from "../../hub/login-session.ts";
import { readSettings } from "../../hub/settings.ts";
import { home } from "../home.ts";
import { EXIT } from "../output.ts";
import { offerToAllowAll } from "./applications.ts";
import { type ClientConfig, installedClients, type Launch } from "./clients.ts";
import { howToLoad, removeExtension, writeExtension } from "./extension.ts";
import { register, unregister } from "./merge.ts";
import { installLanguage, installPaddle } from "./ocr.ts";

interface SetupOptions {
  dryRun?: boolean;
  remove?: boolean;
  allowAll?: boolean;
  ocr: boolean;
  ocrLanguage?: string[];
}

/** Absolute paths, since a client that starts from the desktop has no shell's PATH. */
function ourLaunch(): Launch {
  const cli = realpathSync(fileURLToPath(new URL("./cli.js", import.meta.url)));
  const env: Launch["env"] = process.env.HANDEYE_HOME ? { HANDEYE_HOME: home() } : {};
  return { command: process.execPath, args: [cli, "mcp"], env };
}

/** Never replaces an earlier backup, which may be the only copy of the file as the user left it. */
function backUp(file: string): string {
  for (let count = 1; ; count++) {
    const backup = `${file}.handeye-backup${count > 1 ? `-${count}` : ""}`;
    try {
      copyFileSync(file, backup, constants.COPYFILE_EXCL);
      return backup;
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw new WriteFailed(backup, error);
    }
  }
}

function update(
  config: ClientConfig,
  launch: Launch,
  { dryRun, remove }: SetupOptions,
): { report: string; isChanged: boolean } {
  const file = quote(config.file);
  const text = readUserFile(config.file) ?? "";
  const edited = remove ? unregister(config, text) : register(config, text, launch);
  if (edited === text) return { report: `${remove ? "not" : "already"} registered in ${file}`, isChanged: false };
  if (dryRun) return { report: `would be ${remove ? "removed from" : "registered in"} ${file}`, isChanged: false };

  const backup = existsSync(config.file) ? `; backup in ${quote(backUp(config.file))}` : "";
  writeWhole(config.file, edited);
  return { report: `${remove ? "removed from" : "registered in"} ${file}${backup}`, isChanged: true };
}

function prepareDesktop({ dryRun = false, remove, ocr, ocrLanguage = [] }: SetupOptions): void {
  const folder = home();
  if (remove) {
    if (!dryRun) forgetSession(folder);
    return;
  }
  if (process.platform === "linux" && !dryRun) {
    const isRecorded = recordSession(folder, process.env);
    console.log(
      `Desktop: ${isRecorded ? "recorded, since clients do not pass its address on" : "none here; to drive windows, run setup again from a terminal on the desktop"}`,
    );
  }
  const attempt = (name: string, install: () => string): boolean => {
    try {
      console.log(`${name}: ${install()}`);
      return true;
    } catch (error) {
      console.log(
        `${name}: not installed, because ${messageOf(error)}. The built-in OCR still works; run setup again to retry.`,
      );
      return false;
    }
  };
  if (ocr) attempt("PP-OCR", () => installPaddle(folder, dryRun));
  for (const code of ocrLanguage) {
    if (!attempt(`OCR language ${quote(code, 20)}`, () => installLanguage(folder, code, dryRun)))
      process.exitCode = EXIT.failed;
  }
}

async function prepareExtension({ dryRun, remove }: SetupOptions): Promise<void> {
  if (dryRun) return void console.log(`Extension: would be ${remove ? "removed" : "written and paired"}`);
  const settings = readSettings(process.env, process.cwd());
  if (remove) {
    removeExtension(settings.home);
    return void console.log(
      "Extension: deleted, with its pairing; remove it in the browser too. Your macros, secrets and logins stay",
    );
  }
  await writeExtension(settings);
  console.log(howToLoad(settings.home));
}

export async function runSetup(options: SetupOptions): Promise<void> {
  const launch = ourLaunch();
  const configs = installedClients(process.platform, homedir(), process.env);
  const changed = new Set<string>();
  for (const config of configs) {
    try {
      const { report, isChanged } = update(config, launch, options);
      console.log(`${config.client}: ${report}`);
      if (isChanged) changed.add(config.client);
    } catch (error) {
      const cause = messageOf(error).replace(quote(config.file), "it").replace(/\.$/, "");
      const report =
        error instanceof WriteFailed
          ? error.message
          : `left ${quote(config.file)} alone, because ${cause}. Mend it and run setup again.`;
      console.log(`${config.client}: ${report}`);
      process.exitCode = EXIT.failed;
    }
  }

  if (!options.remove && !options.dryRun) await offerToAllowAll(home(), options.allowAll);
  prepareDesktop(options);
  await prepareExtension(options);

  if (changed.size > 0)
    console.log(
      `\nRestart ${[...changed].join(", ")} to ${options.remove ? "finish" : "start using Handeye"}. Quit fully: some clients rewrite their file as they exit.`,
    );
  if (configs.length === 0) console.log("No MCP client was found.");
  if (!options.remove && (configs.length === 0 || options.dryRun)) {
    const { command, args, env } = launch;
    console.log(
      `\nThe entry, for any client:\n${JSON.stringify({ mcpServers: { handeye: { command, args, ...(Object.keys(env).length > 0 && { env }) } } }, null, 2)}`,
    );
  }
}
