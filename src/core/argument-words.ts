/** Arguments as a shell gives them: `key=value`, `key:=json`, or one JSON object. */

import { parametersOf, typesOf } from "./declared.ts";
import { UsageError } from "./errors.ts";
import { isRecord, type JsonObject, parseJson, showName } from "./json.ts";
import { quote } from "./text.ts";

function hasType(value: unknown, type: string): boolean {
  if (type === "integer") return Number.isInteger(value);
  return type === (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
}

function converted(key: string, text: string, schema: JsonObject | undefined): unknown {
  const choices: unknown[] = Array.isArray(schema?.enum) ? schema.enum : [];
  const types = schema ? typesOf(schema) : [];
  if (choices.includes(text) || types.includes("string")) return text;
  const value = parseJson(text);
  if (types.length === 0) return choices.includes(value) || (schema?.$ref && value !== undefined) ? value : text;
  if (/^-?\d+$/.test(text) && typeof value === "number" && !Number.isSafeInteger(value))
    throw new UsageError(
      `${showName(key)} has more digits than a JSON number keeps; the tool must take it as a string`,
    );
  if (types.some((type) => hasType(value, type))) return value;
  const form = types.includes("array") ? ', such as ["a","b"]' : types.includes("boolean") ? ": true or false" : "";
  throw new UsageError(`${showName(key)} must be of the type ${types.join(" or ")}${form}, and is ${quote(text, 60)}`);
}

/** `key=value` is converted to the type that the schema gives that key, and stays text where it gives none. */
export function argumentsFromWords(words: string[], schema: JsonObject): JsonObject {
  if (words.length === 1 && words[0]?.trimStart().startsWith("{")) {
    const whole = parseJson(words[0]);
    if (isRecord(whole)) return whole;
    throw new UsageError(`${quote(words[0], 60)} is not valid JSON; check its quotes and brackets`);
  }
  const schemas = new Map(parametersOf(schema).map((parameter) => [parameter.name, parameter.schema]));
  const values = new Map<string, unknown>();
  for (const word of words) {
    const [, key, isJson, text = ""] = /^(?:--)?([^=]+?)(:)?=(.*)$/s.exec(word) ?? [];
    if (key === undefined) throw new UsageError(`${quote(word, 60)} is no argument; write key=value or key:=json`);
    if (word.startsWith("--") && !schemas.has(key))
      throw new UsageError(`${quote(`--${key}`, 60)} is neither a flag nor a known argument; check its spelling`);
    if (values.has(key)) throw new UsageError(`${showName(key)} is given twice; write a list as key:='["a","b"]'`);
    const value = isJson ? parseJson(text) : converted(key, text, schemas.get(key));
    if (value === undefined) throw new UsageError(`the value of ${showName(key)} is not valid JSON; check its quotes`);
    values.set(key, value);
  }
  return Object.fromEntries(values);
}
