/** What `extract` is asked for: a JSON Schema, or an example that one is made from. */

import type { ErrorObject } from "ajv";
import { messageOf, UsageError } from "../../core/errors.ts";
import { isRecord, parseJson } from "../../core/json.ts";
import { quote } from "../../core/text.ts";

type Schema = Record<string, unknown>;

export interface Shape {
  schema: Schema;
  /** With `isPart`, what another part of the page may supply is not missed. */
  faultsIn(value: unknown, isPart: boolean): string[];
}

const TYPES = ["string", "number", "integer", "boolean", "null", "object", "array"];
const KEYWORD =
  /^(\$.+|type|title|description|default|examples|enum|const|format|pattern|properties|required|items|definitions|(any|one|all)Of|additionalProperties|uniqueItems|(min|max)(imum|Length|Items))$/;
const OF_THE_WHOLE = new Set(["required", "minItems", "minProperties", "contains", "anyOf", "oneOf"]);

/** `{"type": "string", "title": "string"}` is an example with two fields. */
function isJsonSchema(given: unknown): given is Schema {
  if (!isRecord(given)) return false;
  const { type, properties, items } = given;
  if ("$schema" in given || (type === "object" && isRecord(properties)) || (type === "array" && items)) return true;
  const hasFieldTypes = Object.entries(given).some(([key, value]) => key !== "type" && TYPES.includes(value as string));
  const saysWhat =
    type === undefined
      ? Object.keys(given).some((key) => /^(\$ref|(any|one|all)Of)$/.test(key)) ||
        (isRecord(properties) && Object.values(properties).every(isJsonSchema))
      : [type].flat().every((name) => TYPES.includes(name as string));
  return saysWhat && !hasFieldTypes && Object.keys(given).every((key) => KEYWORD.test(key));
}

function schemaFromExample(example: unknown): Schema {
  if (example === null) return {};
  if (Array.isArray(example)) return { type: "array", items: schemaFromExample(example[0] ?? null) };
  if (isRecord(example)) {
    const properties = Object.fromEntries(
      Object.entries(example).map(([key, value]) => [key, schemaFromExample(value)]),
    );
    const required = Object.keys(example);
    return required.length === 0
      ? { type: "object" }
      : { type: "object", properties, required, additionalProperties: false };
  }
  if (typeof example !== "string") return { type: typeof example };
  const [, type, orNull] = /^(string|number|integer|boolean)(\?| ?\| ?null| or null)?$/.exec(example) ?? [];
  if (type) return { type: orNull ? [type, "null"] : type };
  return example ? { type: "string", description: `Like, or described as: ${example}` } : { type: "string" };
}

export async function shapeOf(text: string): Promise<Shape> {
  const given = parseJson(text);
  if (typeof given !== "object" || given === null)
    throw new UsageError(
      'schema is no JSON object or array. Give a JSON Schema, or an example such as {"name":"string","price":0}.',
    );
  const schema = isJsonSchema(given) ? given : schemaFromExample(given);

  const { compile, describeFault } = await import("../../schemas/validator.ts");
  try {
    const validate = compile(schema);
    const isExcused = ({ keyword, instancePath }: ErrorObject): boolean =>
      OF_THE_WHOLE.has(keyword) && !/\/\d+(\/|$)/.test(instancePath);
    const faultsIn = (value: unknown, isPart: boolean): string[] =>
      validate(value)
        ? []
        : (validate.errors ?? []).filter((error) => !(isPart && isExcused(error))).map(describeFault);
    return { schema, faultsIn };
  } catch (error) {
    throw new UsageError(`schema is not a valid JSON Schema: ${quote(messageOf(error), 200)}. Mend that part.`);
  }
}
