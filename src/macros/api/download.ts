import { constants, copyFileSync, readFileSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { HandeyeError } from "../../core/errors.ts";
import { seconds } from "../../core/progress.ts";
import { quote, showUrl } from "../../core/text.ts";
import { allowedUrl } from "../../engine/addresses.ts";
import type { Target } from "../../engine/target.ts";
import type { Session } from "../session.ts";
import { scriptingOf } from "../stage.ts";
import { checkedName } from "../store.ts";
import { aimAt } from "./aiming.ts";
import { DOWNLOAD_MS } from "./basics.ts";
import { type Api, define, duration, element, type GivenElement, name, options } from "./call.ts";
import { inDownloads } from "./data.ts";
import { measure } from "./locating.ts";
import { click } from "./pointer.ts";

const downloadOptions = options({ as: name, timeout: duration, wait: z.boolean() });
type Options = z.output<typeof downloadOptions>;

const PAGE_NAME = /\.x?html?$/i;
const LARGEST_PAGE = 2_000_000;

function isWebPage(file: string): boolean {
  const isSmallText =
    /\.(csv|txt|pdf|zip|json)$|^[^.]*$/i.test(path.basename(file)) && statSync(file).size < LARGEST_PAGE;
  return PAGE_NAME.test(file) || (isSmallText && /^\s*<(!doctype html|html)/i.test(readFileSync(file, "utf8")));
}

/** Gives the name that it was saved under. */
async function collect(session: Session, tab: Target, { as, timeout }: Options, url?: string): Promise<string> {
  const ms = session.timeoutOf(timeout, "!TIMEOUT_DOWNLOAD", DOWNLOAD_MS);
  const download = await session.on(tab, ({ progress }) => scriptingOf(tab).firstDownload(progress.allow(ms)));
  tab.surface.takeNotes();
  if (!download || download.failed) throw new HandeyeError(download?.outcome ?? `no download ended in ${seconds(ms)}`);
  const source = download.file;
  if (!source) throw new HandeyeError(`the ${download.outcome}, which does not say under what name`);
  if (url !== undefined && !PAGE_NAME.test(as ?? new URL(url).pathname) && isWebPage(source)) {
    rmSync(source);
    throw new HandeyeError(
      `${showUrl(url)} gave a web page, such as a sign-in, and no file; to keep a page, give as: "name.html"`,
    );
  }
  const isNamed = as === undefined || path.basename(source) === as;
  const file = isNamed
    ? source
    : inDownloads(session, checkedName(as), (to) => copyFileSync(source, to, constants.COPYFILE_EXCL));
  if (file !== source) rmSync(source);
  const saved = path.basename(file);
  for (const known of [saved, as ?? saved]) session.shared.files.downloaded.set(known, file);
  session.shared.variables.set("!LAST_DOWNLOADED_FILE_NAME", saved);
  session.say(`downloaded ${quote(file)}`);
  return saved;
}

function saveLink(session: Session, tab: Target, url: string): Promise<unknown> {
  return session.on(tab, ({ progress }) => scriptingOf(tab).saveLink(url, progress));
}

/** A page may only save its own origin's files, so any other is fetched in a tab of its own. */
async function fromUrl(session: Session, address: string, given: Options): Promise<string | null> {
  const { call, stage } = session;
  const here = stage.lastTab?.surface.ended ? undefined : stage.lastTab;
  const base = here?.surface.describe().url;
  const url = allowedUrl((address.startsWith("/") && URL.parse(address, base)?.href) || address, call.settings);
  if (here && (url.startsWith("data:") || URL.parse(base ?? "")?.origin === new URL(url).origin)) {
    scriptingOf(here).forgetDownloads();
    await saveLink(session, here, url);
    return given.wait === false ? null : collect(session, here, given, url);
  }
  const { latest } = stage;
  const tab = await call.client.create("tab", call);
  try {
    const outcome = await session.attempt(tab, { do: "goto", text: url });
    session.judge("download", { ...outcome, notes: [] });
    if (!outcome.effects.includes("download")) await saveLink(session, tab, tab.surface.describe().url ?? url);
    return await collect(session, tab, given, url);
  } finally {
    stage.latest = latest;
    await call.client.discard(tab);
  }
}

/** An image, or a link to another address, is saved. Anything else is clicked. */
async function fromElement(session: Session, what: GivenElement, given: Options): Promise<string | null> {
  const { target, found } = await aimAt(session, what, "point");
  const key = found?.key;
  const located =
    key === undefined ? undefined : await session.on(target, ({ progress }) => measure(target, key, progress, false));
  const address = located?.details?.address;
  if (
    address &&
    /^(https?|data|blob):/.test(address) &&
    address.split("#")[0] !== target.surface.describe().url?.split("#")[0]
  )
    return fromUrl(session, address, given);
  scriptingOf(target).forgetDownloads();
  await click(session, what, "browser", {});
  return given.wait === false ? null : collect(session, target, given);
}

export const DOWNLOAD: Api = {
  // The sandbox calls a function itself, between these two stages.
  download: define(
    [z.union([z.object({ stage: z.enum(["before", "after"]) }), element]), downloadOptions],
    (session, what, given) => {
      if (given.as !== undefined) checkedName(given.as);
      if (typeof what === "string" && /^(https?:|data:|blob:|\/(?!\/))/.test(what))
        return fromUrl(session, what, given);
      if (typeof what === "string" || "x" in what) return fromElement(session, what, given);
      const tab = session.stage.tab();
      if (what.stage === "before") return scriptingOf(tab).forgetDownloads();
      return given.wait === false ? null : collect(session, tab, given);
    },
  ),
};
