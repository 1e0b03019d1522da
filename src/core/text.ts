/** JSON leaves these raw, yet they end a line or reorder one in some readers. */
const LINE_FORGERS = /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/** Quotes outside text so that it can never pose as a line of ours. Past `limit`, an ellipsis ends it. */
export function quote(text: string, limit = Number.POSITIVE_INFINITY): string {
  return toJsonLine(shorten(text, limit));
}

export function toJsonLine(value: unknown): string {
  return JSON.stringify(value).replace(
    LINE_FORGERS,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function shorten(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

/** Quoting can make a text six times as long, and a piece must still fit on a page. */
export const PIECE = 2500;

const PIECES = new RegExp(`.{1,${PIECE}}(?=\\s|$)|.{1,${PIECE}}`, "gsu");

export function inPieces(text: string): string[] {
  return text.match(PIECES) ?? [];
}

export function squeeze(text: string): string {
  if (!/[^\S ]|\u200b| {2}/.test(text)) return text.trim();
  return text.replaceAll("\u200b", "").replace(/\s+/g, " ").trim();
}

export const HIDDEN = "(hidden)";

/** The source of a pattern for the names that forms and APIs give to a password. */
export const PASSWORD_NAME = String.raw`(?:[\w.%\[\]-]{0,40}(?:password|passwd|passphrase|passcode|pwd)[\w.%\[\]-]{0,40}|pass|pw)`;

const TOKEN_NAME = "(?:access|refresh|id|auth)[_-]?token|api[_-]?key|client[_-]?secret";
const PASSWORD_PARAMETER = new RegExp(`((?:^|[?&#])(?:${PASSWORD_NAME}|${TOKEN_NAME})=)[^&#]+`, "gi");

export function isCredentialName(name: string): boolean {
  return new RegExp(`^(?:${PASSWORD_NAME}|${TOKEN_NAME})$`, "i").test(name);
}

/** For a URL or the body of a form. */
export function withoutPasswordParameters(text: string): string {
  return text.replace(PASSWORD_PARAMETER, `$1${HIDDEN}`).replace(/^(\w+:\/\/[^/:@]*:)[^/@]+@/, `$1${HIDDEN}@`);
}

/** A URL as one short word, fit to stand unquoted. */
export function showUrl(url: string): string {
  const shown = url.startsWith("data:") ? shorten(url, 40) : shorten(withoutPasswordParameters(url), 300);
  return shown.replace(/[\s"\p{Cc}\p{Cf}]/gu, encodeURIComponent);
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** The last lines that fit in `room`, after a count of the others. `total` includes lines that are already gone. */
export function lastThatFit(lines: string[], room: number, noun: string, total: number = lines.length): string[] {
  let used = 0;
  const cut = lines.findLastIndex((line) => {
    used += line.length + 1;
    return used > room;
  });
  const kept = lines.slice(cut + 1);
  return kept.length < total ? [`(${plural(total - kept.length, `earlier ${noun}`)} left out)`, ...kept] : kept;
}
