import { inPieces, PIECE, quote, toJsonLine } from "./text.ts";

export type JsonObject = Record<string, unknown>;

const DEEPEST = 6;

export function isRecord(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Gives nothing for text that is no JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A name from outside: bare where it is one plain word, and else quoted. */
export function showName(name: string): string {
  return /^[\w$][\w$.:/@-]{0,127}$/.test(name) ? name : quote(name, 128);
}

/** JSON that is cut would leave a quote open, so it is then quoted as a whole. */
export function briefJson(value: unknown, limit: number): string {
  const json = toJsonLine(value);
  return json.length > limit ? quote(json, limit) : json;
}

/** A value as `label: JSON`. A long one gets a line for each of its parts, so that a cut falls between whole values. */
export function jsonLines(label: string, value: unknown, depth = 0): string[] {
  const whole = toJsonLine(value);
  if (whole.length <= PIECE) return [`${label}: ${whole}`];
  if (typeof value !== "object" || depth === DEEPEST) {
    const pieces = inPieces(typeof value === "string" ? value : whole);
    return pieces.map((piece, at) => `${label}${at > 0 ? ", continued" : ""}: ${quote(piece)}`);
  }
  return Object.entries(value as object).flatMap(([key, part]) =>
    jsonLines(Array.isArray(value) ? `${label}[${key}]` : `${label}.${showName(key)}`, part, depth + 1),
  );
}
