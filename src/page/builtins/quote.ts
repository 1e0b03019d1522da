import { strings, toJson } from "./language.ts";

const HEX = "0123456789abcdef";

const forgesLines = (code: number): boolean =>
  (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);

/** Gives what `quote` of `core/text.ts` gives, which needs regular expressions and the page's `JSON`. */
export function quote(text: string, limit: number): string {
  const splitsPair = strings.charCodeAt(text, limit - 1) >> 10 === 0xd800 >> 10;
  const json = toJson(text.length > limit ? `${strings.slice(text, 0, splitsPair ? limit - 1 : limit)}…` : text);
  let quoted = "";
  for (let i = 0; i < json.length; i++) {
    const code = strings.charCodeAt(json, i);
    quoted += forgesLines(code)
      ? `\\u${HEX[code >> 12]}${HEX[(code >> 8) & 15]}${HEX[(code >> 4) & 15]}${HEX[code & 15]}`
      : json[i];
  }
  return quoted;
}
