/** An author's declaration of an action, as the protocol has it. */

import type { Effects, SideEffect, WireAction } from "../core/bridge.ts";
import { parametersOf, typesOf } from "../core/declared.ts";
import { isRecord, type JsonObject } from "../core/json.ts";
import { faultIn } from "../schemas/arguments.ts";
import type { ActionDeclaration, StandardSchema } from "./declaration.ts";

const EFFECTS: Record<SideEffect, Effects> = {
  none: { data: "read", ui: "none", external: false },
  navigation: { data: "none", ui: "navigate", external: false },
  mutation: { data: "write", ui: "none", external: false },
  external: { data: "write", ui: "none", external: true },
};
const FIELDS = ["description", "title", "args", "sideEffect", "available", "confirm", "run"];

const isStandard = (args: object | undefined): args is StandardSchema => args !== undefined && "~standard" in args;

function schemaOf(name: string, args: ActionDeclaration["args"] = {}): JsonObject {
  if (isStandard(args)) {
    const { jsonSchema } = args["~standard"];
    if (jsonSchema) return jsonSchema.input({ target: "draft-2020-12" });
    throw new TypeError(`The args of ${name} give no JSON Schema. Use zod 4.2 or newer, or a plain JSON Schema.`);
  }
  if (args.type === "object" && (isRecord(args.properties) || Object.keys(args).length === 1)) return args;
  const fields = Object.entries(args).map(([key, written]) => {
    const [, type, mark] = /^(string|number|integer|boolean|object|array)(\?)?$/.exec(String(written)) ?? [];
    if (type) return { key, type, isRequired: !mark };
    throw new TypeError(
      `The argument ${key} of ${name} needs a type such as "string" or "number?". For more, give a schema.`,
    );
  });
  return {
    type: "object",
    properties: Object.fromEntries(fields.map(({ key, type }) => [key, { type }])),
    required: fields.filter(({ isRequired }) => isRequired).map(({ key }) => key),
  };
}

export class Action {
  readonly effects: Effects;
  readonly isQuery: boolean;
  private readonly schema: JsonObject;
  private readonly sideEffect: SideEffect;

  constructor(
    readonly name: string,
    readonly declared: ActionDeclaration,
  ) {
    // A misspelt `confirm` would let the action run unasked.
    const stray = Object.keys(declared).find((field) => !FIELDS.includes(field));
    if (stray) throw new TypeError(`The action ${name} has no field ${stray}. Its fields are ${FIELDS.join(", ")}.`);
    if (typeof declared.run !== "function" || typeof declared.description !== "string")
      throw new TypeError(`The action ${name} needs a description and a run function.`);
    this.sideEffect = declared.sideEffect ?? "mutation";
    this.effects = EFFECTS[this.sideEffect];
    if (!this.effects) throw new TypeError(`The sideEffect of ${name} must be ${Object.keys(EFFECTS).join(", ")}.`);
    // Queries have no confirmation in the protocol.
    this.isQuery = this.sideEffect === "none" && !declared.confirm;
    this.schema = schemaOf(name, declared.args);
  }

  get label(): string {
    return this.declared.title ?? this.declared.description;
  }

  get availability(): { enabled: boolean; reason?: string } {
    const answer: unknown = this.declared.available ? this.declared.available() : true;
    if (answer && typeof answer === "object" && "then" in answer)
      return { enabled: false, reason: "Its available function gives a promise, and must answer at once." };
    return typeof answer === "string" ? { enabled: false, reason: answer } : { enabled: Boolean(answer) };
  }

  /** Gives the arguments for `run`, with a schema library's defaults and conversions applied. */
  async check(args: unknown): Promise<{ value?: unknown; fault?: string }> {
    const fault = isRecord(args) ? await faultIn(args, this.schema) : "they must be an object";
    const { args: schema } = this.declared;
    if (fault || !isStandard(schema)) return { value: args, fault };
    const { value, issues } = (await schema["~standard"].validate(args)) as { value?: unknown; issues?: Error[] };
    return { value, fault: issues?.map(({ message }) => message).join(", and ") };
  }

  onWire(busy: boolean): WireAction {
    const args = parametersOf(this.schema).map(({ name, schema, isRequired }) => {
      const [type = "unknown", other] = typesOf(schema).map((each) => (each === "integer" ? "number" : each));
      const description = typeof schema.description === "string" ? schema.description : undefined;
      return { name, type: other || type === "null" ? "unknown" : type, required: isRequired, description };
    });
    return {
      id: this.name,
      label: this.label,
      description: this.declared.title === undefined ? undefined : this.declared.description,
      kind: this.isQuery ? "query" : "command",
      sideEffect: this.sideEffect,
      effects: this.effects,
      requiresConfirmation: Boolean(this.declared.confirm),
      requiresArgs: args.some(({ required }) => required),
      args,
      inputSchema: this.schema,
      hasPreviewArgs: false,
      disabled: !this.availability.enabled,
      busy,
    };
  }
}
