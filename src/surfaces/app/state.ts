/** An app's state and actions, from what its bridge says in either version. */

import type { DeclaredAction } from "../../core/declared.ts";
import { isRecord, type JsonObject } from "../../core/json.ts";
import type { UiNode } from "../../core/node.ts";

export interface AppAction extends DeclaredAction {
  isQuery: boolean;
}

export interface AppState {
  /** Route, status, narration, and what the app says of its screen. */
  screen: UiNode[];
  /** What else it knows of, such as other sessions. */
  resources: UiNode[];
  layout: UiNode[];
  actions: AppAction[];
  route?: string;
  revision?: number;
}

const MOST_ACTIONS = 1000;
const ARGUMENT_TYPES = ["string", "number", "boolean", "object", "array"];
const LAYOUT_PARTS = ["conversations", "chrome", "sidePanel"];

const textOf = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);
const recordOf = (value: unknown): JsonObject => (isRecord(value) ? value : {});
const recordsOf = (list: unknown): JsonObject[] => (Array.isArray(list) ? list.filter(isRecord) : []);

function schemaOf({ inputSchema, args, arguments: alike, requiresArgs, hasPreviewArgs }: JsonObject): JsonObject {
  if (isRecord(inputSchema)) return inputSchema;
  const declared = recordsOf(args ?? alike).filter(({ name }) => typeof name === "string");
  // Some actions say only that they take arguments.
  if (declared.length === 0 && (requiresArgs || hasPreviewArgs)) return { type: "object", additionalProperties: true };
  const properties = declared.map(({ name, type, description }) => [
    name,
    { ...(ARGUMENT_TYPES.includes(type as string) && { type }), ...(textOf(description) && { description }) },
  ]);
  const required = declared.filter((argument) => argument.required === true).map(({ name }) => name);
  return { type: "object", properties: Object.fromEntries(properties), required };
}

/** `fields` are those of an action, or else of its affordance. */
function actionOf(fields: JsonObject, affordance: JsonObject): AppAction {
  const {
    id,
    label,
    title,
    kind = affordance.kind,
    effects = affordance.effects,
    sideEffect,
    requiresConfirmation,
  } = fields;
  const { confirmation = "never", availability } = affordance;
  const { enabled, reason } = recordOf(availability);
  const description = textOf(fields.description);
  const changesNothing = isRecord(effects)
    ? effects.data !== "write" && effects.ui === "none" && !effects.external
    : sideEffect === "none";
  return {
    name: id as string,
    summary: textOf(label ?? title) ?? description ?? "",
    description,
    schema: schemaOf(fields),
    example: fields.previewArgs,
    isQuery: kind === "query",
    isReadOnly: kind === "query" || changesNothing,
    // An affordance is also unavailable while it runs, which the status says better.
    isDisabled: "disabled" in fields ? fields.disabled === true : enabled === false,
    whyDisabled: textOf(reason),
    confirmer: requiresConfirmation || confirmation !== "never" ? "user" : undefined,
  };
}

export function actionsIn(snapshot: JsonObject, context: JsonObject): AppAction[] {
  const byId = (list: unknown): Map<unknown, JsonObject> =>
    new Map(
      recordsOf(list)
        .filter(({ id }) => textOf(id))
        .map((fields) => [fields.id, fields]),
    );
  const [actions, affordances] = [byId(snapshot.actions), byId(context.availableAffordances)];
  return [...new Set([...actions.keys(), ...affordances.keys()])].slice(0, MOST_ACTIONS).flatMap((id) => {
    const affordance = affordances.get(id) ?? {};
    // The bridge does not run advice, nor what belongs to a tool of the app's own agent.
    const isCallable = affordance.kind !== "guidance" && recordOf(affordance.executor).kind !== "tool";
    return isCallable ? actionOf(actions.get(id) ?? affordance, affordance) : [];
  });
}

function stateLine(name: string, value: unknown): UiNode {
  return {
    role: "state",
    name,
    value: typeof value === "string" ? value : JSON.stringify(value),
    slot: `state ${name}`,
  };
}

export function stateIn(snapshot: JsonObject, context: JsonObject): AppState {
  const { route, status, narration, busyActionId } = snapshot;
  const heads = Object.entries({ route, status, busy: busyActionId, narration }).flatMap(([role, text]) =>
    textOf(text) ? { role, name: text as string, slot: role } : [],
  );
  const resources = recordsOf(context.resources);
  const shown = resources.find(({ kind }) => kind === "screen");
  const screen = Object.entries(recordOf(shown ? shown.state : context.screen));
  return {
    screen: [...heads, ...screen.flatMap(([name, value]) => (name === "route" ? [] : stateLine(name, value)))],
    resources: resources
      .filter((resource) => resource !== shown)
      .map(({ ref, title, state }) => ({
        role: "resource",
        name: [textOf(ref), textOf(title)].filter(Boolean).join(" "),
        value: Object.keys(recordOf(state)).length > 0 ? JSON.stringify(state) : undefined,
        slot: textOf(ref) && `resource ${ref}`,
      })),
    layout: LAYOUT_PARTS.flatMap((name) => (context[name] ? stateLine(name, context[name]) : [])),
    actions: actionsIn(snapshot, context),
    route: textOf(route),
    revision: typeof context.revision === "number" ? context.revision : undefined,
  };
}
