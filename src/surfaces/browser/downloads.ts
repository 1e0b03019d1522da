import { linkSync, mkdirSync } from "node:fs";
import { unlink } from "node:fs/promises";
import path from "node:path";
import type { Download } from "../../core/download.ts";
import { messageOf } from "../../core/errors.ts";
import { quote, shorten } from "../../core/text.ts";
import { createUnderFreeName } from "../../files/free-name.ts";
import type { Session } from "./cdp/connection.ts";

const NAME_LIMIT = 80;

/** The name comes from the site, so it may neither leave the folder nor hide in it. */
export function safeFileName(suggested: string): string {
  const { name, ext } = path.parse(
    suggested.replace(/[\\/:*?"<>|\p{Cc}\p{Cf}]/gu, "_").replace(/^[.\s]+|[.\s]+$/g, ""),
  );
  const stem = [...name].slice(0, NAME_LIMIT).join("") || "download";
  return `${/^(con|prn|aux|nul|com\d|lpt\d)$/i.test(stem) ? `_${stem}` : stem}${ext.slice(0, 12)}`;
}

async function nameWithoutOverwriting(file: string, suggested: string): Promise<string> {
  const wanted = path.join(path.dirname(file), safeFileName(suggested));
  // Unlike a rename, a link fails where the name is taken.
  const named = createUnderFreeName(wanted, (name) => linkSync(file, name));
  await unlink(file);
  return named;
}

export interface StartedDownload {
  frameId: string;
  url: string;
  /** What it is saved as. It may be changed until the download ends. */
  name: string;
  ended: Promise<Download>;
}

/** Reports each download as it starts. With no `folder`, the browser saves where its user told it to. */
export async function followDownloads(
  root: Session,
  folder: string | undefined,
  onStart: (download: StartedDownload) => void,
): Promise<void> {
  const finishers = new Map<string, (completed: boolean, filePath?: string) => void>();

  root.on("Browser.downloadWillBegin", ({ guid, frameId, url, suggestedFilename: name }) => {
    const describe = async (completed: boolean, filePath?: string): Promise<Download> => {
      if (!completed) return { outcome: `download of ${quote(name, 100)} failed or was cancelled`, failed: true };
      if (!folder)
        return {
          outcome: `download saved to ${filePath ? quote(filePath) : "the browser's own folder"}`,
          failed: false,
          file: filePath,
        };
      const file = path.join(folder, guid);
      return nameWithoutOverwriting(file, download.name).then(
        (named) => ({ outcome: `download saved to ${quote(named)}`, failed: false, file: named }),
        (error) => ({
          outcome: `download saved to ${quote(file)}; naming it failed: ${messageOf(error)}`,
          failed: false,
        }),
      );
    };
    const ended = new Promise<Download>((resolve) => finishers.set(guid, (...result) => resolve(describe(...result))));
    const download = { frameId, url: shorten(url, 2000), name, ended };
    onStart(download);
  });
  root.on("Browser.downloadProgress", ({ guid, state, filePath }) => {
    if (state === "inProgress") return;
    finishers.get(guid)?.(state === "completed", filePath);
    finishers.delete(guid);
  });

  // The web view of an application may have no downloads to set up.
  await directDownloads(root, folder).catch((error) => (folder ? Promise.reject(error) : undefined));
}

export async function directDownloads(
  root: Session,
  folder: string | undefined,
  browserContextId?: string,
): Promise<void> {
  if (folder) mkdirSync(folder, { recursive: true });
  await root.send("Browser.setDownloadBehavior", {
    browserContextId,
    behavior: folder ? "allowAndName" : "default",
    downloadPath: folder,
    eventsEnabled: true,
  });
}
