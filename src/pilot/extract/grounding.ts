/** Finds values that a model has made up: figures and words that the page does not hold. */

import { isRecord } from "../../core/json.ts";
import { quote } from "../../core/text.ts";
import { LOCALES, wordsIn } from "../words.ts";

const FIGURE = /(\d+(?:[.,'’ \u00a0\u202f]\d+)*) ?(%|[kmb]n?\b|thousand|million|billion)?/gi;
const SCALES: Record<string, number> = { "%": 0.01, k: 1e3, t: 1e3, m: 1e6, b: 1e9 };
const NUMBER_WORDS =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty".split(
    " ",
  );
const NOTHING = /\b(free|none|gratis|kostenlos|gratuit|sold out|out of stock)\b/i;
/** Such a number is counted, not read. */
const COUNT = /(?:^|[_ -])(?:count|rank|index|position)$|[a-z](?:Count|Rank|Index|Position)$|^num(?:ber)?(?:_|[A-Z])/;
/** The page may write these in another way. */
const ISO_DATE = /^\d{4}-(\d\d)-(\d\d)(T[\d:.]+(Z|[+-][\d:]+)?)?$/;
const CURRENCY_CODES = new Set(Intl.supportedValuesOf("currency"));
/** A longer text may be a summary, in which this share of the words must be the page's. */
const SUMMARY = { words: 8, share: 0.5 };
const DIGITS = 12;

const rounded = (value: number): number => Number(Math.abs(value).toPrecision(DIGITS));

/** Every way to read a figure, since "1,299" and "19 99" mean different things on different pages. */
function readingsOf(figure: string): number[] {
  const groups = figure.split(/\D/);
  const pieces = figure.split(/\s/);
  const withDecimals = groups.length > 1 ? `${groups.slice(0, -1).join("")}.${groups.at(-1)}` : figure;
  const own = [groups.join(""), withDecimals, ...(groups.length > 2 || figure.includes(",") ? groups : [])].map(Number);
  return pieces.length > 1 ? [...own, ...pieces.flatMap(readingsOf)] : own;
}

function numbersIn(text: string): Set<number> {
  const figures = [...text.replace(/(?<=^|[\s\p{Sc}])\.(?=\d)/gu, "0.").matchAll(FIGURE)].flatMap(([, figure, unit]) =>
    readingsOf(figure as string).flatMap((value) => [value, value * (SCALES[unit?.[0]?.toLowerCase() ?? ""] ?? 1)]),
  );
  const words = new Set(wordsIn(text));
  const spelt = NUMBER_WORDS.flatMap((word, value) => (words.has(word) ? value : []));
  return new Set([...figures, ...spelt, ...(NOTHING.test(text) ? [0] : [])].map(rounded));
}

function symbolOf(currency: string): string {
  const parts = new Intl.NumberFormat("en", {
    style: "currency",
    currency,
    currencyDisplay: "narrowSymbol",
  }).formatToParts(1);
  return parts.find(({ type }) => type === "currency")?.value ?? currency;
}

/** The day must stand beside its month, in figures or by name. */
function holdsDay(text: string, month: number, day: number): boolean {
  const names = LOCALES.map((locale) =>
    new Date(2001, month - 1).toLocaleString(locale, { month: "long" }).slice(0, 3),
  );
  const [m, d] = [`(?:(?<!\\d)0?${month}(?!\\d)|(?:${names.join("|")})\\p{L}*)`, `(?<!\\d)0?${day}(?!\\d)`];
  return new RegExp(`${m}\\D{1,3}${d}|${d}\\D{1,6}?${m}`, "iu").test(text);
}

/** What a schema prescribes needs no place on the page. */
function prescribedIn(schema: unknown): unknown[] {
  if (Array.isArray(schema)) return schema.flatMap(prescribedIn);
  if (!isRecord(schema)) return [];
  return [schema.const, schema.enum, ...Object.values(schema).flatMap(prescribedIn)].flat();
}

export function inventionsIn(answer: unknown, pageText: string, schema: unknown, mayCount: boolean): string[] {
  const numbers = numbersIn(pageText);
  // A unit is a word of its own, also in "16GB".
  const words = new Set([pageText, pageText.replace(/\d+/g, " $& ")].flatMap(wordsIn));
  const unbroken = wordsIn(pageText).join("");
  const prescribed = new Set(prescribedIn(schema));

  const isText = (text: string): boolean => {
    const [, month, day] = ISO_DATE.exec(text) ?? [];
    if (month)
      return holdsDay(pageText, Number(month), Number(day)) || /\b(today|tomorrow|yesterday|ago)\b/i.test(pageText);
    if (CURRENCY_CODES.has(text) && pageText.includes(symbolOf(text))) return true;
    if (/^\S+@\S+$/.test(text)) return pageText.toLowerCase().includes(text.toLowerCase());
    if (/^\d+(\.\d+)?$/.test(text) && numbers.has(rounded(Number(text)))) return true;
    const own = wordsIn(text);
    const missing = own.filter((word) => !words.has(word) && !(/^\d+$/.test(word) && numbers.has(Number(word))));
    // A model may close the gaps in a code or a phone number.
    const isClosedUp = /\D.{3}|\d{7}/.test(own.join("")) && unbroken.includes(own.join(""));
    if (missing.length === 0 || isClosedUp) return true;
    const isSummary =
      own.length >= SUMMARY.words && !/^\w+:\/\//.test(text) && !missing.some((word) => /\d/.test(word));
    return isSummary && missing.length <= own.length * SUMMARY.share;
  };
  const check = (value: unknown, path: string, key: string, isInList: boolean): string[] => {
    if (Array.isArray(value)) return value.flatMap((item, i) => check(item, `${path}/${i}`, key, true));
    if (isRecord(value))
      return Object.entries(value).flatMap(([name, part]) => check(part, `${path}/${name}`, name, isInList));
    if (prescribed.has(value)) return [];
    const place = quote(path || "/", 80);
    // A table may have empty cells.
    if (value === "") return isInList ? [] : [`${place} is empty`];
    if (typeof value === "string")
      return isText(value) ? [] : [`${place} is ${quote(value, 60)}, which the page does not say`];
    const isGiven = typeof value !== "number" || numbers.has(rounded(value)) || (mayCount && COUNT.test(key));
    return isGiven ? [] : [`${place} is ${value}, which the page does not say`];
  };
  return check(answer, "", "", false);
}
