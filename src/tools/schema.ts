import * as z from "zod";
import { UsageError } from "../core/errors.ts";
import { isRecord, type JsonObject, parseJson } from "../core/json.ts";
import { quote } from "../core/text.ts";
import type { Tool } from "./tool.ts";

/** The part of JSON Schema that every client accepts. */
export interface PlainSchema {
  type: "object" | "array" | "string" | "number" | "integer" | "boolean";
  description?: string;
  enum?: string[];
  items?: PlainSchema;
  properties?: Record<string, PlainSchema>;
  required?: string[];
}

function plain({ type, description, enum: choices, items, properties, required }: PlainSchema): PlainSchema {
  const fields =
    properties && Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, plain(field)]));
  return JSON.parse(
    JSON.stringify({ type, description, enum: choices, items: items && plain(items), properties: fields, required }),
  );
}

const schemas = new WeakMap<Tool, PlainSchema>();

export function schemaOf(tool: Tool): PlainSchema {
  const schema = schemas.get(tool) ?? plain(z.toJSONSchema(tool.input) as PlainSchema);
  schemas.set(tool, schema);
  return schema;
}

/** An empty text clears a field or chooses an option with no label, and no values clear a list. */
function isRealBlank({ do: verb, text, values }: JsonObject, name: string): boolean {
  const isUnset = (other: unknown): boolean => other === undefined || other === null || isBlank(other);
  if (name === "text" && text === "") return verb === "type" || (verb === "select" && isUnset(values));
  return name === "values" && Array.isArray(values) && verb === "select" && isUnset(text);
}

const isBlank = (value: unknown): boolean =>
  value === "" || value === false || (Array.isArray(value) && value.length === 0);

/** Undoes what models and clients do to arguments: numbers and arrays as strings, and blanks for "not given". */
function coerce(value: unknown, schema: PlainSchema | undefined): unknown {
  if (!schema) return value;
  if (schema.type === "string") return typeof value === "number" ? String(value) : value;
  const isNumbered = schema.type === "integer" && typeof value === "string" && /^#\d+$/.test(value);
  const parsed = typeof value === "string" ? (parseJson(isNumbered ? value.slice(1) : value) ?? value) : value;
  if (schema.type === "array") {
    const isList = typeof parsed === "string" && schema.items?.type === "number";
    const items = Array.isArray(parsed) ? parsed : isList ? parsed.split(",") : [value];
    return items.map((item) => coerce(item, schema.items));
  }
  if (schema.type !== "object" || !isRecord(parsed)) return parsed;
  const isGiven = ([name, field]: [string, unknown]): boolean =>
    field !== null && (!isBlank(field) || schema.required?.includes(name) || isRealBlank(parsed, name));
  const given = Object.entries(parsed).filter(isGiven);
  return Object.fromEntries(given.map(([name, field]) => [name, coerce(field, schema.properties?.[name])]));
}

function explain(issue: z.core.$ZodIssue, schema: PlainSchema): string {
  const path = issue.path
    .map((part) => (typeof part === "number" ? `[${part}]` : `.${String(part)}`))
    .join("")
    .slice(1);
  if (issue.code === "unrecognized_keys") {
    const owner = issue.path.reduce<PlainSchema | undefined>(
      (at, part) => (typeof part === "number" ? at?.items : at?.properties?.[String(part)]),
      schema,
    );
    const known = Object.keys(owner?.properties ?? {}).join(", ") || "none";
    return `${path || "it"} has no argument ${issue.keys
      .slice(0, 3)
      .map((key) => quote(key, 40))
      .join(", ")}; its arguments are ${known}`;
  }
  if (issue.code === "invalid_value") return `${path} must be one of ${issue.values.join(", ")}`;
  if (issue.code === "too_big") {
    const most = issue.maximum.toLocaleString("en");
    if (typeof issue.input === "number") return `${path} may be ${most} at most`;
    return `${path} may have ${most} ${Array.isArray(issue.input) ? "entries" : "characters"} at most, so shorten it, or split the work over several calls`;
  }
  if (issue.code !== "invalid_type") return `${path}: ${issue.message.toLowerCase()}`;
  const wanted = { object: "a JSON object", array: "a JSON array", int: "a whole number", boolean: "true or false" }[
    issue.expected as string
  ];
  if (typeof issue.input === "string" && /^\s*[[{]/.test(issue.input))
    return `${path.replace(/\[0\]$/, "") || "their text"} is not valid JSON; check its quotes and brackets`;
  return issue.input === undefined
    ? `${path} is missing`
    : `${path || "the arguments"} must be ${wanted ?? `a ${issue.expected}`}`;
}

export function parseArguments(tool: Tool, args: unknown): Record<string, unknown> {
  const schema = schemaOf(tool);
  const result = tool.input.safeParse(coerce(args ?? {}, schema), { reportInput: true });
  if (result.success) return result.data;
  throw new UsageError(
    `Wrong arguments for ${tool.name}: ${result.error.issues
      .slice(0, 3)
      .map((issue) => explain(issue, schema))
      .join("; ")}.`,
  );
}
