/** A loopback stand-in for OpenWork's bridge, in version 1 or 2. `ran` is the truth about what it has carried out. */

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import path from "node:path";
import { text } from "node:stream/consumers";
import { isRecord } from "../../src/core/json.ts";
import type { Arguments } from "./handeye.ts";
import { portOf } from "./ports.ts";

type Kind = "query" | "command";
type Outcome = { ok: true; result: unknown } | { ok: false; error: unknown };

interface Action {
  id: string;
  label: string;
  description?: string;
  kind?: Kind;
  sideEffect?: keyof typeof EFFECTS;
  requiresConfirmation?: boolean;
  disabled?: boolean;
  args?: { name: string; type?: string; required?: boolean; description?: string }[];
  previewArgs?: Arguments;
  run(args: Arguments): unknown;
}

/** Version 1 names the action by `actionId`, and version 2 by `id`. */
interface Body {
  id?: string;
  actionId?: string;
  args?: Arguments;
  expectedRevision?: number;
}

interface SeenRequest {
  route: string;
  body: Body;
}

interface App {
  route: string;
  narration: string;
  revision: number;
  sessions: string[];
  actions: Action[];
  ran: { id: string; args?: Arguments }[];
  requests: SeenRequest[];
  /** May answer a request itself, and says so. */
  intercept(seen: SeenRequest, response: ServerResponse): unknown;
  /** Answers the confirmation that is open. */
  answer?(isAgreed: boolean): void;
}

const EFFECTS = {
  none: { data: "read", ui: "none", external: false },
  navigation: { data: "none", ui: "navigate", external: false },
  mutation: { data: "write", ui: "none", external: false },
};

export const openWorkFile = (home: string, identifier = "com.differentai.openwork") =>
  path.join(home, ".config", identifier, "openwork-ui-control.json");

const needs = (name: string, description?: string) => ({ name, type: "string", required: true, description });

function defaultActions(app: App): Action[] {
  return [
    {
      id: "session.list_sessions",
      label: "List sessions",
      kind: "query",
      run: () => app.sessions.map((id) => ({ sessionId: id })),
    },
    {
      id: "session.open",
      label: "Open a session",
      description: "Shows its transcript in the main pane.",
      sideEffect: "navigation",
      args: [needs("sessionId", "From the list")],
      previewArgs: { sessionId: "ses_1" },
      run({ sessionId }) {
        if (!app.sessions.some((id) => id === sessionId)) return { ok: false, error: "Session not found" };
        app.route = `/session/${sessionId}`;
        return true;
      },
    },
    {
      id: "session.delete",
      label: "Delete a session",
      sideEffect: "mutation",
      requiresConfirmation: true,
      args: [needs("sessionId")],
      run({ sessionId }) {
        app.sessions = app.sessions.filter((id) => id !== sessionId);
        return { deleted: sessionId };
      },
    },
    {
      id: "composer.stop",
      label: "Stop the run",
      sideEffect: "mutation",
      get disabled() {
        return app.route === "/session";
      },
      run: () => true,
    },
  ];
}

export async function startOpenWork({ file, version = 2 }: { file: string; version?: number }) {
  const token = randomBytes(32).toString("hex");
  const app: App = {
    ...{ route: "/session", narration: "Ready.", revision: 1, sessions: ["ses_1", "ses_2"] },
    ...{ actions: [], ran: [], requests: [], intercept: () => false },
  };
  app.actions = defaultActions(app);
  let busyActionId: string | null = null;
  /** `window.confirm` stops the renderer, which answers every route but /health. */
  let renderer: Promise<unknown> = Promise.resolve();

  const described = () =>
    app.actions.map(({ run: _, kind = "command", sideEffect = "none", ...action }) => ({
      ...{ sideEffect, requiresConfirmation: false, disabled: false, ...action },
      ...{ requiresArgs: action.args !== undefined, hasPreviewArgs: "previewArgs" in action },
      busy: busyActionId === action.id,
      ...(version === 2 && { kind, effects: EFFECTS[sideEffect] }),
    }));

  async function carryOut(action: Action, args?: Arguments): Promise<Outcome> {
    app.ran.push({ id: action.id, args });
    try {
      const result = await action.run(args ?? {});
      return isRecord(result) && result.ok === false ? { ok: false, error: result.error } : { ok: true, result };
    } catch (error) {
      return { ok: false, error: error instanceof Error ? error.message : error };
    }
  }

  async function execute(id?: string, args?: Arguments): Promise<Outcome> {
    const action = app.actions.find((each) => each.id === id);
    if (!action) return { ok: false, error: `Unknown action: ${id}` };
    if (action.disabled) return { ok: false, error: `Action is disabled: ${action.label}` };
    if (busyActionId) return { ok: false, error: `Already acting: ${busyActionId}` };
    if (action.requiresConfirmation) {
      renderer = new Promise((resolve) => Object.assign(app, { answer: resolve }));
      const isAgreed = await renderer;
      app.answer = undefined;
      if (!isAgreed) return { ok: false, error: "User cancelled action." };
    }
    busyActionId = action.id;
    app.revision++;
    const outcome = await carryOut(action, args);
    busyActionId = null;
    app.revision++;
    return outcome;
  }

  async function afford({ id, args, expectedRevision = app.revision }: Body, kind: Kind) {
    const action = described().find((each) => each.id === id && each.kind === kind);
    const failure = (code: string, error: unknown) => ({ ok: false, id, error, code, revision: app.revision });
    const declared = app.actions.find((each) => each.id === id);
    if (!action || !declared) return failure("unavailable", `Unknown ${kind}: ${id}`);
    if (kind === "command" && busyActionId) return failure("conflict", `Already acting: ${busyActionId}`);
    if (kind === "command" && expectedRevision !== app.revision)
      return failure("conflict", `The context is at revision ${app.revision}.`);
    const outcome = await (kind === "query" ? carryOut(declared, args) : execute(id, args));
    if (!outcome.ok) return failure("failed", outcome.error);
    return { ...outcome, id, revision: app.revision, effects: action.effects };
  }

  const provider = { id: "openwork-ui", kind: "builtin" };
  const context = () => ({
    ...{ schemaVersion: 1, revision: app.revision, capturedAt: new Date().toISOString() },
    ...{ screen: { kind: "conversation", route: app.route }, chrome: { sidebarOpen: true }, contributions: [] },
    execution: { queries: "parallel", commands: "serialized", busyCommandId: busyActionId, busyActor: null },
    resources: app.sessions.map((id) => ({
      ref: `session:${id}`,
      kind: "session",
      title: "Chat",
      provider,
      state: {},
    })),
    availableAffordances: described().map(({ id, kind, label, description = label, args = [], ...action }) => ({
      ...{ id, kind, title: label, description, provider, arguments: args, effects: action.effects },
      confirmation: action.requiresConfirmation ? "destructive" : "never",
      availability: {
        enabled: !action.disabled && !action.busy,
        ...(action.disabled && { reason: "Not in this state" }),
      },
      executor: { kind: "openwork" },
    })),
  });
  const routes: Record<string, (body: Body) => unknown> = {
    "GET /snapshot": () => ({
      ...{ ok: true, version, enabled: true, route: app.route, status: busyActionId ? "acting" : "ready" },
      ...{ busyActionId, narration: app.narration, actions: described() },
    }),
    "GET /actions": () => ({ ok: true, actions: described() }),
    "POST /execute": async ({ actionId, args = {} }) => ({ ...(await execute(actionId, args)), actionId }),
    ...(version === 2 && {
      "GET /context": () => ({ ok: true, context: context() }),
      "POST /query": (body) => afford(body, "query"),
      "POST /command": (body) => afford(body, "command"),
    }),
  };

  const server = createServer(async (request, response) => {
    const send = (status: number, body: unknown) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    const seen: SeenRequest = {
      route: `${request.method} ${request.url}`,
      body: JSON.parse((await text(request)) || "{}"),
    };
    app.requests.push(seen);
    if (await app.intercept(seen, response)) return undefined;
    if (seen.route === "GET /health") return send(200, { ok: true, app: "OpenWork", version });
    if (request.headers.authorization !== `Bearer ${token}`) return send(401, { ok: false, error: "Unauthorized" });
    const route = routes[seen.route];
    if (!route) return send(404, { ok: false, error: "Not found" });
    await renderer;
    return send(200, await route(seen.body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const discovery = {
    ...{ version, app: "OpenWork", identifier: "com.differentai.openwork", platform: process.platform },
    ...{ baseUrl: `http://127.0.0.1:${portOf(server)}`, token },
  };
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify(discovery, undefined, 2), { mode: version === 2 ? 0o600 : 0o644 });

  const crash = () => server.close().closeAllConnections();
  return Object.assign(app, {
    discovery,
    posts: () => app.requests.filter(({ route }) => route.startsWith("POST")),
    crash,
    quit() {
      rmSync(file, { force: true });
      crash();
    },
  });
}
