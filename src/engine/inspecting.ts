/** A target's logs, as lines. */

import { HandeyeError } from "../core/errors.ts";
import type { Body, ConsoleEntry, Exchange, Log, Logs, RequestEntry } from "../core/logs.ts";
import type { Progress } from "../core/progress.ts";
import { plural, quote, shorten, showUrl } from "../core/text.ts";
import type { Target } from "./target.ts";

export const LOG_KINDS = ["console", "network", "downloads"] as const;

export interface Inspection {
  lines: string[];
  data: Record<string, unknown>;
}

/** A busy log should not cost a whole reply. */
const LIST_ROOM = 6000;
const HEADERS_ROOM = 2500;
const HEADER_LIMIT = 300;
const BODY_ROOM = { request: 3000, response: 10_000 };
const BEFORE_MATCH = 200;

function logsOf({ id, surface }: Target): Logs {
  if (!surface.logs) throw new HandeyeError(`[${id}] keeps no logs. Use snapshot.`);
  return surface.logs;
}

function describeMessage({ level, text, source, count }: ConsoleEntry): string {
  return `${level} ${quote(text)}${source ? ` at ${showUrl(source)}` : ""}${count > 1 ? ` (${count} times)` : ""}`;
}

function describeRequest({ number, method, url, type, status, failure, ms }: RequestEntry): string {
  const outcome = [status ?? [], failure ? `failed: ${failure}` : ms === undefined ? "pending" : `${ms} ms`].flat();
  return `#${number} ${method} ${showUrl(url)} ${type} ${outcome.join(" ")}`;
}

/** The newest entries that hold `find`, as many as fit. */
function list<Entry>(
  target: Target,
  { entries, dropped }: Log<Entry>,
  find: string | undefined,
  describe: (entry: Entry) => string,
  headingOf?: (entry: Entry) => string,
): Inspection {
  // Searched as it will be shown, so that a search says nothing about a secret.
  const all = entries.map((entry) => ({ entry, line: target.secrets.redactor.inLines(describe(entry)) }));
  const spellings = find === undefined ? [""] : [find, quote(find).slice(1, -1)].map((text) => text.toLowerCase());
  const found = all.filter(({ line }) => spellings.some((text) => line.toLowerCase().includes(text)));
  let room = LIST_ROOM;
  const first = found.findLastIndex(({ line }) => {
    const isFull = room <= 0;
    room -= line.length;
    return isFull;
  });
  const shown = found.slice(first + 1);

  const lines: string[] = [];
  if (dropped > 0) lines.push(`(the ${dropped} oldest are no longer kept)`);
  if (first >= 0) lines.push(`(${first + 1} earlier are left out; narrow it with find)`);
  if (found.length === 0)
    lines.push(all.length > 0 ? `(none of ${all.length} holds ${quote(find ?? "", 80)})` : "(none)");
  let heading = `on ${showUrl(target.surface.describe().url ?? "")}`;
  for (const { entry, line } of shown) {
    const next = headingOf?.(entry) ?? heading;
    if (next !== heading) lines.push(next);
    heading = next;
    lines.push(line);
  }
  return { lines, data: { entries: shown.map(({ entry }) => entry) } };
}

export function listLog(target: Target, what: (typeof LOG_KINDS)[number], find: string | undefined): Inspection {
  const logs = logsOf(target);
  if (what === "network") return list(target, logs.requests(), find, describeRequest);
  if (what === "console")
    return list(target, logs.console(), find, describeMessage, ({ page }) => `on ${showUrl(page)}`);
  return list(target, logs.downloads(), find, ({ url, outcome }) => `${outcome}, from ${showUrl(url)}`);
}

function describeHeaders(side: string, headers: Record<string, string>): string[] {
  const all = Object.entries(headers).map(([name, value]) => `  ${quote(`${name}: ${value}`, HEADER_LIMIT)}`);
  let room = HEADERS_ROOM;
  const shown = all.filter((line) => {
    room -= line.length;
    return room >= 0;
  });
  const rest = all.length > shown.length ? [`  (${all.length - shown.length} more)`] : [];
  return all.length > 0 ? [`${side} headers`, ...shown, ...rest] : [];
}

/** As much of the text as fits once it is quoted, from its start or from just before `find`. */
function partOf(text: string, room: number, find: string | undefined): string {
  const match = find === undefined ? 0 : text.toLowerCase().indexOf(find.toLowerCase());
  const start = text.length > room ? Math.max(0, match - BEFORE_MATCH) : 0;
  const rest = (start > 0 ? "…" : "") + text.slice(start, start + room + 1);
  let length = room;
  while (quote(rest, length).length > room + 3) length = Math.floor(length * 0.8);
  return shorten(rest, length);
}

export async function showExchange(
  target: Target,
  number: number,
  find: string | undefined,
  progress: Progress,
): Promise<Inspection> {
  const exchange: Exchange | undefined = await progress.race(
    logsOf(target).exchange(number),
    "The page did not hand the body over in time. Try again.",
  );
  if (!exchange) throw new HandeyeError(`There is no request #${number}. Inspect network for the numbers.`);

  const lines = [describeRequest(exchange)];
  const data: Record<string, unknown> = { ...exchange };
  for (const side of ["request", "response"] as const) {
    lines.push(...describeHeaders(side, exchange[`${side}Headers`]));
    const body: Body | undefined = exchange[`${side}Body`];
    if (!body) continue;
    if ("absence" in body) {
      lines.push(`${side} body (${body.absence})`);
      continue;
    }
    const whole = target.secrets.redactor.inText(body.text);
    const text = partOf(whole, BODY_ROOM[side], find);
    data[`${side}Body`] = { text };
    lines.push(`${side} body ${quote(text)}`);
    if (text !== whole) lines.push(`(part of ${plural(whole.length, "character")}; find shows the part around a text)`);
  }
  return { lines, data: { request: data } };
}
