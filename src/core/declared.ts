/** Actions that an app or a page declares, and the lines that show them. */

import { briefJson, isRecord, type JsonObject, jsonLines, showName } from "./json.ts";
import { quote, toJsonLine } from "./text.ts";

export interface DeclaredAction {
  name: string;
  summary: string;
  /** What there is to say beyond the summary. */
  description?: string;
  /** The JSON Schema of its arguments. */
  schema: JsonObject;
  example?: unknown;
  isReadOnly?: boolean;
  isDisabled?: boolean;
  whyDisabled?: string;
  /** Who must agree first: the user, whom the app asks, or the caller. */
  confirmer?: "user" | "caller";
  /** It fills a form in, and leaves the sending to whoever clicks its button. */
  onlyFillsForm?: boolean;
  /** The origin of the frame that declares it, unless the page itself does. */
  frame?: string;
}

export interface Parameter {
  name: string;
  schema: JsonObject;
  isRequired: boolean;
}

const SUMMARY_LIMIT = 120;
const DESCRIPTION_LIMIT = 2500;
const PARAMETERS_IN_LINE = 12;
const PARAMETERS_DESCRIBED = 100;
const CHOICES_IN_LINE = 6;
const TYPES = new Set(["string", "number", "integer", "boolean", "null", "object", "array"]);

export function parametersOf({ properties, required }: JsonObject): Parameter[] {
  return Object.entries(isRecord(properties) ? properties : {}).map(([name, schema]) => ({
    name,
    schema: isRecord(schema) ? schema : {},
    isRequired: Array.isArray(required) && required.includes(name),
  }));
}

/** The JSON types that a schema allows; none where it does not say. */
export function typesOf(schema: JsonObject): string[] {
  const choices = [schema.anyOf, schema.oneOf].flat().filter(isRecord);
  const named = [schema, ...choices].flatMap(({ type }) => type);
  return [...new Set(named)].filter((type): type is string => TYPES.has(type as string));
}

/** Whether it takes arguments that its schema does not name. */
export function isOpenEnded(schema: JsonObject): boolean {
  if (schema.additionalProperties !== undefined) return schema.additionalProperties !== false;
  return (
    !isRecord(schema.properties) ||
    ["patternProperties", "allOf", "anyOf", "oneOf", "if", "$ref"].some((keyword) => keyword in schema)
  );
}

function typeInWords(schema: JsonObject, depth = 0): string {
  const { enum: choices, items } = schema;
  if (Array.isArray(choices) && choices.length > 0) {
    const shown = choices.slice(0, CHOICES_IN_LINE).map((choice) => {
      if (typeof choice === "string") return quote(choice, 40);
      return choice !== null && typeof choice === "object" ? "object" : toJsonLine(choice);
    });
    return [...shown, ...(choices.length > shown.length ? ["…"] : [])].join(" | ");
  }
  const inner = depth === 0 && isRecord(items) ? typeInWords(items, 1) : undefined;
  const list = inner === undefined ? "array" : inner.includes("|") ? `(${inner})[]` : `${inner}[]`;
  const types = typesOf(schema).map((type) => (type === "array" ? list : type));
  return types.join(" | ") || "any";
}

/** Such as `cart.add(sku: string, count?: number)`. */
export function signatureOf({ name, schema }: Pick<DeclaredAction, "name" | "schema">): string {
  const parameters = parametersOf(schema);
  const shown = parameters
    .slice(0, PARAMETERS_IN_LINE)
    .map((each) => `${showName(each.name)}${each.isRequired ? "" : "?"}: ${typeInWords(each.schema)}`);
  const hasMore = parameters.length > shown.length || (parameters.length === 0 && schema.additionalProperties === true);
  return `${showName(name)}(${[...shown, ...(hasMore ? ["…"] : [])].join(", ")})`;
}

export function actionLine(action: DeclaredAction): string {
  const parts = [
    `action ${signatureOf(action)}`,
    action.summary && quote(action.summary, SUMMARY_LIMIT),
    action.isReadOnly && "readonly",
    action.isDisabled && "disabled",
    action.confirmer && `(needs ${action.confirmer === "user" ? "the user's" : "your"} confirmation)`,
    action.onlyFillsForm && "(fills the form in, and does not send it)",
    action.frame !== undefined && `in iframe ${quote(action.frame, 80)}`,
  ];
  return parts.filter(Boolean).join(" ");
}

/** What its line leaves out. */
export function actionDetails({ summary, description, whyDisabled, schema, example }: DeclaredAction): string[] {
  const texts = [summary.length > SUMMARY_LIMIT && summary, description !== summary && description];
  const parameters = parametersOf(schema).slice(0, PARAMETERS_DESCRIBED);
  const definitions = schema.$defs ?? schema.definitions;
  const lines = [
    ...texts.flatMap((text) => (text ? quote(text, DESCRIPTION_LIMIT) : [])),
    ...(whyDisabled ? [`disabled: ${quote(whyDisabled, DESCRIPTION_LIMIT)}`] : []),
    ...parameters.flatMap(({ name, schema: { description: meaning, ...rules }, isRequired }, at) => {
      const saysMore = at >= PARAMETERS_IN_LINE || Object.keys(rules).some((keyword) => keyword !== "type");
      const parts = [
        typeof meaning === "string" && quote(meaning, DESCRIPTION_LIMIT),
        saysMore && briefJson(rules, DESCRIPTION_LIMIT),
      ].filter(Boolean);
      return parts.length > 0 ? `${showName(name)}${isRequired ? "" : "?"}: ${parts.join(" ")}` : [];
    }),
    ...(definitions ? [`definitions: ${briefJson(definitions, DESCRIPTION_LIMIT)}`] : []),
    ...(example === undefined ? [] : jsonLines("example", example).slice(0, 1)),
  ];
  return lines.map((line) => `  ${line}`);
}

/** The words of a result that is itself a failure, by either of the common conventions. */
export function failureIn(result: unknown): string | undefined {
  if (!isRecord(result)) return undefined;
  const { ok, isError, error, content } = result;
  if (typeof error === "string" && (ok === false || isError === true)) return error;
  return isError === true && Array.isArray(content) ? content.map((block) => block?.text ?? "").join("\n") : undefined;
}

/** By its name, or by its line as copied from a snapshot. */
export function actionNamed(actions: DeclaredAction[], on: string): DeclaredAction | undefined {
  const [, copied = ""] = /^\s*(?:action\s+)?("(?:[^"\\]|\\.)*"|[^\s(]+)\s*(?:\(|$)/.exec(on) ?? [];
  return actions.find(({ name }) => name === on) ?? actions.find(({ name }) => showName(name) === copied);
}
