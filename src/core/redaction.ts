import { isRecord } from "./json.ts";
import { quote } from "./text.ts";

/** A shorter value turns up inside other words and numbers by chance. */
const SHORT_VALUE = 6;
/** A value this long is none of our own words, so it is replaced outside quotes too. */
const LONG_VALUE = 12;
/** Where a text was cut, this much of a value is worth hiding. */
const SHORTEST_PART = 3;
const SHORTEST_BASE64 = 8;
const CUT = "…";
/** Outside text stands in a reply only in quotes, or as a URL. */
const OUTSIDE_TEXT = /"(?:[^"\\\n]|\\.)*"|\b(?:https?|wss?|file|data|blob|about):\S+/g;
const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
const bytesOf = (text: string): number[] => [...new TextEncoder().encode(text)];
const hex = (code: number, width: number): string => code.toString(16).padStart(width, "0");

/** One character as itself, and as a URL, JSON or HTML writes it. */
function spellings(char: string): string[] {
  const code = char.codePointAt(0) as number;
  return [
    bytesOf(char).reduce((text, byte) => `${text}%(?:25)?${hex(byte, 2)}`, ""),
    char.split("").reduce((text, unit) => `${text}\\\\u${hex(unit.charCodeAt(0), 4)}`, ""),
    `&(?:#0*${code}|#x${hex(code, 2)}${ENTITIES[char] ? `|${ENTITIES[char]}` : ""});`,
    /\s/.test(char) ? "[\\s+]|\\\\[fnrt]" : `\\\\{0,3}${literal(char)}`,
  ];
}

/** No spelling stands twice, or a run of spaces could be matched in countless ways. */
const anyOf = (chars: string[]): string => `(?:${[...new Set(chars.flatMap(spellings))].join("|")})`;
const patternOfChar = (char: string): string => (/[a-z\d]/i.test(char) ? char : anyOf([char]));

/** What base64 makes of the value wherever it starts in a longer text, without the edges that depend on the rest. */
function base64Cores(value: string): string[] {
  const bytes = bytesOf(value);
  return [0, 1, 2]
    .map((skipped) => bytes.slice(skipped, bytes.length - ((bytes.length - skipped) % 3)))
    .map((part) => btoa(String.fromCharCode(...part)))
    .filter((core) => core.length >= SHORTEST_BASE64)
    .map((core) => `[\\w+/-]{0,3}${core.replace(/[+/]/g, "[+/_-]")}[\\w+/-]{0,4}`);
}

function patternOf(value: string): RegExp {
  // A page may squeeze spaces, and set a long number in groups.
  const words = value.trim().split(/\s+/);
  const joint = /^\d{8,}$/.test(value) ? "[ -]?" : "";
  // A form sends a line break as two characters.
  const gap = `${anyOf([" ", "\r", ...(value.match(/\s/g) ?? [])])}+`;
  const whole = words.map((word) => [...word].map(patternOfChar).join(joint)).join(gap);
  const bounded = value.length < SHORT_VALUE ? `(?<![a-z\\d](?<!%..))${whole}(?![a-z\\d])` : whole;
  return new RegExp([bounded, ...base64Cores(value)].join("|"), "gi");
}

function withoutCutParts(text: string, value: string, mask: string): string {
  const pieces = text.split(CUT);
  for (let i = 1; i < pieces.length; i++) {
    const [before, after] = [pieces[i - 1] as string, pieces[i] as string];
    const lengths = Array.from({ length: value.length - SHORTEST_PART }, (_, less) => value.length - 1 - less);
    const head = lengths.find((length) => before.endsWith(value.slice(0, length)));
    const tail = lengths.find((length) => after.startsWith(value.slice(-length)));
    if (head) pieces[i - 1] = before.slice(0, -head) + mask;
    if (tail) pieces[i] = mask + after.slice(tail);
  }
  return pieces.join(CUT);
}

/** A page may repeat only a part of a value. Half of it, or this much, is too much to show. */
const LONG_PART = { least: 8, most: 16 };

function withoutLongParts(text: string, value: string, mask: string): string {
  const length = Math.max(LONG_PART.least, Math.min(LONG_PART.most, Math.ceil(value.length / 2)));
  let clean = text;
  for (let start = 0; start + length <= value.length && clean.length >= length; start++) {
    for (
      let at = clean.indexOf(value.slice(start, start + length));
      at >= 0;
      at = clean.indexOf(value.slice(start, start + length), at + mask.length)
    ) {
      let end = length;
      while (start + end < value.length && clean[at + end] === value[start + end]) end++;
      clean = clean.slice(0, at) + mask + clean.slice(at + end);
    }
  }
  return clean;
}

/** Replaces secret values with their masks: also where a page has encoded one, or where we have cut one short. */
export class Redactor {
  /** The longest first, since one value may hold another. */
  private rules: { value: string; mask: string; pattern: RegExp }[] = [];

  get isEmpty(): boolean {
    return this.rules.length === 0;
  }

  get values(): string[] {
    return this.rules.map(({ value }) => value);
  }

  add(value: string, mask: string): void {
    if (value.trim() === "" || this.rules.some((rule) => rule.value === value)) return;
    this.rules.push({ value, mask, pattern: patternOf(value) });
    this.rules.sort((a, b) => b.value.length - a.value.length);
  }

  /** For text that is all from outside. */
  inText(text: string, shortestValue = 0): string {
    let clean = text;
    for (const { value, mask, pattern } of this.rules) {
      if (value.length < shortestValue) break;
      // A value may spell its own name, and a mask must not be masked again.
      clean = clean
        .split(mask)
        .flatMap((piece) => piece.replace(pattern, () => mask).split(mask))
        .map((piece) => withoutLongParts(piece, value, mask))
        .join(mask);
      if (!clean.includes(CUT)) continue;
      for (const form of new Set([value, encodeURIComponent(value)])) clean = withoutCutParts(clean, form, mask);
    }
    return clean;
  }

  /** For data that is all from outside: its keys and numbers too. */
  inJson(data: unknown): unknown {
    if (this.isEmpty) return data;
    const clean = (_key: string, value: unknown): unknown => {
      if (isRecord(value))
        return Object.fromEntries(Object.entries(value).map(([key, part]) => [this.inText(key), part]));
      if (typeof value !== "string" && typeof value !== "number") return value;
      const text = this.inText(String(value));
      return text === String(value) ? value : text;
    };
    return JSON.parse(JSON.stringify(data), clean);
  }

  /** For lines of ours. Their own words and numbers stay, whatever a secret happens to be. */
  inLines(lines: string): string {
    if (this.isEmpty) return lines;
    const clean = lines.replace(OUTSIDE_TEXT, (piece) => {
      if (!piece.startsWith('"')) return this.inText(piece);
      try {
        return quote(this.inText(JSON.parse(piece)));
      } catch {
        // The limit of a page can cut a line inside an escape.
        return this.inText(piece);
      }
    });
    return this.inText(clean, LONG_VALUE);
  }
}
