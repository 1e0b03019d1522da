/** The app's side of the protocol: its state, and the rules by which an action may run. */

import { type FailureCode, REFUSALS } from "../core/bridge.ts";
import { messageOf } from "../core/errors.ts";
import type { JsonObject } from "../core/json.ts";
import { Action } from "./actions.ts";
import type { AppDeclaration } from "./declaration.ts";

export const BRIDGE_VERSION = 2;

const PROVIDER = { id: "app", kind: "builtin" };

export interface CallRequest {
  id?: unknown;
  args?: unknown;
  expectedRevision?: unknown;
  actor?: unknown;
}

class Refusal extends Error {
  constructor(
    readonly code: FailureCode,
    message: string,
  ) {
    super(message);
  }
}

function requireAvailable({ availability: { enabled, reason }, label }: Action): void {
  if (!enabled) throw new Refusal("unavailable", `${REFUSALS.disabled} ${reason ?? label}`);
}

export class Control {
  private readonly actions: Map<string, Action>;
  private busy?: { name: string; actor?: string; isAsking?: boolean };
  private revision = 0;
  private lastOutline = "";

  constructor(private readonly app: AppDeclaration) {
    if (typeof app?.name !== "string" || app.name.trim() === "" || !app.actions)
      throw new TypeError("serveApp needs a name and actions.");
    this.actions = new Map(Object.entries(app.actions).map(([name, each]) => [name, new Action(name, each)]));
    const asking = [...this.actions.values()].find(({ declared }) => declared.confirm);
    if (asking && typeof app.confirm !== "function")
      throw new TypeError(`${asking.name} needs confirmation, so give serveApp a confirm function that asks the user.`);
  }

  list(): ReturnType<Action["onWire"]>[] {
    return [...this.actions.values()].map((action) => action.onWire(this.busy?.name === action.name));
  }

  /** An action that has run has not failed because the state cannot be given. */
  async after(): Promise<JsonObject> {
    try {
      const state = await this.look();
      // Only what the snapshot lacks.
      const availableAffordances = [...this.actions.values()].flatMap(({ name, availability }) =>
        availability.reason ? { id: name, availability } : [],
      );
      const context = { revision: this.revision, resources: this.resourcesOf(state), availableAffordances };
      return { revision: this.revision, after: { snapshot: await this.snapshot(state), context } };
    } catch {
      return { revision: this.revision };
    }
  }

  async snapshot(known?: JsonObject): Promise<JsonObject> {
    const { route, narration = "" } = known ?? (await this.look());
    const { busy } = this;
    return {
      version: BRIDGE_VERSION,
      enabled: true,
      route: route ?? "/",
      status: busy ? "acting" : "ready",
      busyActionId: busy?.name ?? null,
      narration: busy?.isAsking ? `Waiting for the user to confirm ${busy.name}` : narration,
      actions: this.list(),
    };
  }

  async context(): Promise<JsonObject> {
    const state = await this.look();
    const availableAffordances = [...this.actions.values()].map((action) => {
      const { id, kind, label, args, effects, requiresConfirmation } = action.onWire(false);
      return {
        ...{ id, kind, title: label, description: action.declared.description, provider: PROVIDER },
        ...{ arguments: args, effects, confirmation: requiresConfirmation ? "always" : "never" },
        ...{ availability: action.availability, executor: { kind: "openwork" } },
      };
    });
    return {
      schemaVersion: 1,
      revision: this.revision,
      capturedAt: new Date().toISOString(),
      screen: { kind: "other", route: state.route ?? "/" },
      execution: {
        queries: "parallel",
        commands: "serialized",
        busyCommandId: this.busy?.name ?? null,
        busyActor: this.busy?.actor ?? null,
      },
      resources: this.resourcesOf(state),
      availableAffordances,
      contributions: [],
    };
  }

  /** `kind` is what the route takes. Version 1 has one route for both. */
  async call(request: CallRequest, kind?: "query" | "command"): Promise<JsonObject> {
    const { id } = request;
    // Our addition: an error's words cannot say whether anything was done.
    let ran = false;
    try {
      const action = this.actions.get(id as string);
      if (!action || (kind && action.isQuery !== (kind === "query")))
        throw new Refusal("unavailable", `${REFUSALS.unknown} ${id}`);
      const { value, fault } = await action.check(request.args ?? {});
      if (fault) throw new Refusal("invalid-args", `Invalid arguments: ${fault}`);
      if (action.isQuery) requireAvailable(action);
      const run = (): unknown => {
        ran = true;
        return action.declared.run(value);
      };
      const result = await (action.isQuery ? run() : this.command(action, value, request, run));
      return { ok: true, id, result: asJson(result), effects: action.effects };
    } catch (error) {
      const code = error instanceof Refusal ? error.code : "failed";
      return { ok: false, id, error: messageOf(error), code, ran };
    }
  }

  private resourcesOf({ route = "/", narration: _, ...state }: JsonObject): JsonObject[] {
    return [{ ref: `screen:${route}`, kind: "screen", title: this.app.name, provider: PROVIDER, state }];
  }

  /** The revision rises whenever the state or the choice of actions is found changed. Narration does not count. */
  private async look(): Promise<JsonObject> {
    const state = (await this.app.state?.()) ?? {};
    const enabled = [...this.actions.values()].map(({ availability }) => availability.enabled);
    const outline = JSON.stringify([{ ...state, narration: undefined }, enabled]);
    if (outline !== this.lastOutline) this.revision++;
    this.lastOutline = outline;
    return state;
  }

  private async command(action: Action, args: unknown, request: CallRequest, run: () => unknown): Promise<unknown> {
    if (this.busy) throw new Refusal("conflict", `${REFUSALS.busy} ${this.busy.name}`);
    const { name, declared } = action;
    const actor = typeof request.actor === "string" ? request.actor : undefined;
    this.busy = { name, actor };
    try {
      await this.look();
      const { expectedRevision = this.revision } = request;
      if (expectedRevision !== this.revision)
        throw new Refusal("conflict", `The revision is ${this.revision}, not ${expectedRevision}.`);
      requireAvailable(action);
      if (declared.confirm) {
        const asked = this.lastOutline;
        this.busy.isAsking = true;
        const isAgreed = await this.app.confirm?.({ name, description: declared.description, args, actor });
        this.busy.isAsking = false;
        if (isAgreed !== true) throw new Refusal("failed", `${REFUSALS.declined} action.`);
        await this.look();
        if (this.lastOutline !== asked)
          throw new Refusal("conflict", "The state changed while the user was being asked.");
      }
      this.revision++;
      return await run();
    } finally {
      this.busy = undefined;
    }
  }
}

/** The action has run, so a result that JSON cannot hold must not turn it into a failure. */
function asJson(result: unknown): unknown {
  try {
    JSON.stringify(result);
    return result;
  } catch (error) {
    return `(the result is no JSON data: ${messageOf(error).split("\n")[0]})`;
  }
}
