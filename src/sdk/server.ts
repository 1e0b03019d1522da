/** The bridge: HTTP on loopback, for those who can read the token. */

import { timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import { LONGEST_REQUEST } from "../core/bridge.ts";
import { messageOf } from "../core/errors.ts";
import { isRecord, type JsonObject, parseJson } from "../core/json.ts";
import { BRIDGE_VERSION, type Control } from "./control.ts";
import type { AppDeclaration } from "./declaration.ts";

type Route = (body: JsonObject) => JsonObject | Promise<JsonObject>;
type Reply = [status: number, body: JsonObject];

const refuse = (status: number, error: string): Reply => [status, { ok: false, error }];

function routesOf(control: Control): Map<string, Route> {
  const execute: Route = async ({ actionId, args }) => {
    const { ok, result, error } = await control.call({ id: actionId, args });
    return { ok, actionId, result, error };
  };
  // `after` is our addition, which saves the caller two requests.
  const afford =
    (kind: "query" | "command"): Route =>
    async (body) => ({ ...(await control.call(body, kind)), ...(await control.after()) });
  return new Map<string, Route>([
    ["GET /snapshot", async () => ({ ok: true, ...(await control.snapshot()) })],
    ["GET /actions", () => ({ ok: true, actions: control.list() })],
    ["GET /context", async () => ({ ok: true, context: await control.context() })],
    ["POST /execute", execute],
    ["POST /query", afford("query")],
    ["POST /command", afford("command")],
  ]);
}

/** A web page always sends an Origin with a POST, and one that has had its name rebound sends that name as the Host. */
function isFromProgram({ headers: { host, origin }, socket }: IncomingMessage): boolean {
  return origin === undefined && ["127.0.0.1", "localhost"].some((name) => host === `${name}:${socket.localPort}`);
}

function hasToken({ headers: { authorization = "" } }: IncomingMessage, token: string): boolean {
  const [given, wanted] = [Buffer.from(authorization), Buffer.from(`Bearer ${token}`)];
  return given.length === wanted.length && timingSafeEqual(given, wanted);
}

/** Gives nothing for one that is too long. */
async function bodyOf(request: IncomingMessage): Promise<string | undefined> {
  let text = "";
  for await (const chunk of request.setEncoding("utf8")) if (text.length <= LONGEST_REQUEST) text += chunk;
  return text.length > LONGEST_REQUEST ? undefined : text;
}

export async function startBridge(app: AppDeclaration, control: Control, token: string): Promise<Server> {
  const routes = routesOf(control);
  const answer = async (request: IncomingMessage): Promise<Reply> => {
    if (!isFromProgram(request)) return refuse(403, "Only a program on this machine may use the bridge.");
    const wanted = `${request.method} ${request.url?.split("?")[0]}`;
    if (wanted === "GET /health")
      return [200, { ok: true, app: app.name, version: BRIDGE_VERSION, appVersion: app.version }];
    if (!hasToken(request, token)) return refuse(401, "Send the token of the discovery file as a bearer token.");
    const route = routes.get(wanted);
    if (!route) return refuse(404, "There is no such route.");
    const text = await bodyOf(request);
    if (text === undefined) return refuse(413, `The body is over ${LONGEST_REQUEST} characters.`);
    const body = parseJson(text.trim() || "{}");
    return isRecord(body) ? [200, await route(body)] : refuse(400, "The body must be a JSON object.");
  };
  const server = createServer(async (request, response) => {
    const send = ([status, body]: Reply): void => {
      const json = JSON.stringify(body);
      response.writeHead(status, { "content-type": "application/json; charset=utf-8", "cache-control": "no-store" });
      response.end(json);
    };
    await answer(request)
      .then(send)
      .catch((error) => send(refuse(500, messageOf(error))));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}
