/** Which addresses a client may go to. */

import { fileURLToPath, pathToFileURL } from "node:url";
import { HandeyeError, UsageError } from "../core/errors.ts";
import { fitsHosts } from "../core/hosts.ts";
import type { Settings } from "../core/settings.ts";
import { quote } from "../core/text.ts";
import { allowedPath } from "./file-access.ts";

const OPEN_SCHEMES = new Set(["http:", "https:", "data:", "blob:"]);
const PATH = /^(\.{0,2}|~|[a-z]:)[\\/]/i;
/** No host ends like such a file. A query or a place in it may follow. */
const DOCUMENT = /^(.+?\.(?:x?html?|pdf|svg))([?#].*)?$/i;
const LOCAL_HOST = /^(localhost|[\w.-]+\.localhost|\d+\.\d+\.\d+\.\d+|\[[\da-f:]+\])(:\d+)?([/?#]|$)/i;

export function checkUrl(address: string, settings: Settings): void {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol === "file:") {
    if (url.host) throw new HandeyeError("a file: URL may not name a host; write file:///path");
    if (/%2f|%5c|%00/i.test(url.pathname))
      throw new HandeyeError("a file: URL may not hold an encoded separator; write the plain path");
    allowedPath(fileURLToPath(url), settings);
  } else if (!url || !(OPEN_SCHEMES.has(url.protocol) || /^about:(blank|srcdoc)/.test(url.href))) {
    throw new HandeyeError(`${quote(url?.protocol ?? address, 40)} URLs are refused; use http, https or file`);
  } else if (settings.allowHosts) {
    // A blob belongs to the page that made it.
    const source = url.origin === "null" ? undefined : new URL(url.origin);
    if (source?.host && !fitsHosts(source, settings.allowHosts))
      throw new HandeyeError(
        `${quote(source.host)} is not in HANDEYE_ALLOW_HOSTS; stay on ${settings.allowHosts.slice(0, 5).join(", ")}, or have the user add it`,
      );
  }
}

/** Reads an address as a person types it, and checks it. */
export function allowedUrl(typed: string, settings: Settings): string {
  const text = typed.trim();
  let address = text;
  const [, file, suffix = ""] = DOCUMENT.exec(text) ?? [];
  if (PATH.test(text) || (file && !/[/:?#]/.test(file)))
    address = pathToFileURL(allowedPath(file ?? text, settings)).href + suffix;
  else if (LOCAL_HOST.test(text)) address = `http://${text}`;
  else if (
    /^[^\s/:]+\.[^\s/:]+(:\d+)?([/?#]|$)|^(?!(javascript|data|about|tel|sms|mailto):)[\w-]+:\d+([/?#]|$)/i.test(text)
  )
    address = `https://${text}`;
  if (!URL.canParse(address))
    throw new UsageError(
      `${quote(typed, 80)} is not a URL. Give one such as https://example.com, or a path such as ./page.html.`,
    );
  const { href } = new URL(address);
  checkUrl(href, settings);
  return href;
}
