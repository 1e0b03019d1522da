/** What an app's author writes. */

type Shorthand = `${"string" | "number" | "integer" | "boolean" | "object" | "array"}${"" | "?"}`;

/** A schema of zod 4, or of any library that gives Standard JSON Schema. */
export interface StandardSchema {
  "~standard": {
    jsonSchema: { input(options: { target: "draft-2020-12" }): Record<string, unknown> };
    validate(value: unknown): unknown;
  };
}

export interface JsonSchema {
  type: "object";
  properties: Record<string, object>;
  [keyword: string]: unknown;
}

// biome-ignore lint/suspicious/noExplicitAny: the schema has checked them, and `run` may name their types.
export type Arguments = any;

export interface ActionDeclaration {
  description: string;
  /** A few words for the action's line, where the description is long. */
  title?: string;
  /** Types by name, as in `{ title: "string", limit: "integer?" }`, or a schema of the whole object. */
  args?: Record<string, Shorthand> | JsonSchema | StandardSchema;
  /** With `none` it is a query, which may run beside a command. Default: `mutation`. */
  sideEffect?: "none" | "navigation" | "mutation" | "external";
  /** True, or false, or the reason why it cannot be called now. */
  available?(): boolean | string;
  /** It runs only once the app's `confirm` has agreed. */
  confirm?: boolean;
  /** Gives the result, as JSON data. To fail, throw. */
  run(args: Arguments): unknown;
}

export interface ConfirmationRequest {
  name: string;
  description: string;
  args: Arguments;
  /** What the caller calls itself. */
  actor?: string;
}

export interface AppDeclaration {
  name: string;
  version?: string;
  /** What an agent should know of the screen, as JSON data. `route` and `narration` have lines of their own. */
  state?(): Record<string, unknown> | Promise<Record<string, unknown>>;
  actions: Record<string, ActionDeclaration>;
  /** Asks the user. Only `true` lets the action run. */
  confirm?(request: ConfirmationRequest): boolean | Promise<boolean>;
}

export interface ServedApp {
  /** For `OPENWORK_UI_CONTROL_DISCOVERY`, where another client than Handeye is to drive the app. */
  discoveryFile: string;
  /** Ends the bridge and removes the file. Until then, the bridge keeps the process alive. */
  close(): Promise<void>;
}
