import { once } from "node:events";
import { createReadStream, existsSync, statSync } from "node:fs";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import { createRequire } from "node:module";
import path from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { portOf } from "./ports.ts";

export type Site = Awaited<ReturnType<typeof startSite>>;
export type Route = (response: ServerResponse, asked: { request: IncomingMessage; url: URL; body: string }) => unknown;

interface SeenRequest {
  method?: string;
  path: string;
  query: string;
  body: string;
  headers: IncomingHttpHeaders;
}

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

export const PYTHON_DOCS = "/usr/share/doc/python3/html";
export const SWAGGER_UI = path.dirname(createRequire(import.meta.url).resolve("swagger-ui-dist/package.json"));

/** Pages call `report(fact)` to tell the server what really happened in them. */
const PRELUDE = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">
<script>const report = (fact) => fetch("/report", { method: "POST", body: JSON.stringify(fact) });</script>`;

/** A loopback web server. What it has received is the truth that tests check replies against. */
export async function startSite() {
  const routes = new Map<string, Route>();
  const folders = new Map<string, string>();
  const reports: unknown[] = [];
  const requests: SeenRequest[] = [];

  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? "/", "http://site");
    const body = await text(request).catch(() => "");
    requests.push({ method: request.method, path: url.pathname, query: url.search, body, headers: request.headers });
    await sleep(Number(url.searchParams.get("delay") ?? 0), undefined, { ref: false });
    const [, mount = "", ...rest] = url.pathname.split("/");
    const folder = folders.get(mount);
    const file = folder && path.join(folder, ...rest);
    const route = routes.get(url.pathname);
    if (route) return route(response, { request, url, body });
    if (url.pathname === "/report") reports.push(JSON.parse(body));
    if (url.pathname === "/report" || url.pathname === "/echo")
      return response.end(url.searchParams.get("say") ?? body);
    if (!file || !existsSync(file) || !statSync(file).isFile()) {
      return response.writeHead(404, { "content-type": "text/html" }).end("<title>Lost</title><h1>No such page</h1>");
    }
    response.setHeader("content-type", TYPES[path.extname(file)] ?? "application/octet-stream");
    return createReadStream(file).pipe(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const port = portOf(server);
  const origin = `http://127.0.0.1:${port}`;

  const site = {
    server,
    origin,
    /** The same server under another site's name, which the browser puts in another process. */
    otherOrigin: `http://localhost:${port}`,
    reports,
    requests,
    route(pathname: string, handler: Route) {
      routes.set(pathname, handler);
      return origin + pathname;
    },
    page: (html: string, pathname = `/page${routes.size + 1}`): string =>
      site.route(pathname, (response) => response.setHeader("content-type", "text/html").end(PRELUDE + html)),
    foreignPage: (html: string): string => site.page(html).replace(origin, site.otherOrigin),
    folder(mount: string, folder: string) {
      folders.set(mount, folder);
      return `${origin}/${mount}`;
    },
    forget() {
      reports.length = 0;
      requests.length = 0;
    },
    close: () => server.close().closeAllConnections(),
  };
  return site;
}

/** Serves Swagger UI, a React app, for a small API on the same site. */
export function serveSwaggerUi(site: Site) {
  const assets = site.folder("swagger", SWAGGER_UI);
  const ok = { responses: { 200: { description: "Done" } } };
  const id = { name: "id", in: "path", required: true, schema: { type: "integer" } };
  const body = {
    content: { "application/json": { schema: { type: "object", properties: { name: { type: "string" } } } } },
  };
  const resource = (name: string) => ({
    [`/${name}s`]: {
      get: { tags: [name], summary: `List ${name}s`, ...ok },
      post: { tags: [name], summary: `Add a ${name}`, requestBody: body, ...ok },
    },
    [`/${name}s/{id}`]: {
      get: { tags: [name], summary: `Find a ${name}`, parameters: [id], ...ok },
      put: { tags: [name], summary: `Change a ${name}`, parameters: [id], requestBody: body, ...ok },
      delete: { tags: [name], summary: `Remove a ${name}`, parameters: [id], ...ok },
    },
  });
  const spec = {
    openapi: "3.0.3",
    info: { title: "Shelter API", version: "1.0.0" },
    servers: [{ url: "/api" }],
    paths: { ...resource("pet"), ...resource("keeper"), ...resource("kennel"), ...resource("visit") },
  };
  site.route("/openapi.json", (response) =>
    response.setHeader("content-type", "application/json").end(JSON.stringify(spec)),
  );
  site.route("/api/pets/7", (response) => response.setHeader("content-type", "application/json").end('{"name":"Rex"}'));
  return site.page(
    `<title>Shelter API</title><link rel="stylesheet" href="${assets}/swagger-ui.css"><div id="ui"></div>
    <script src="${assets}/swagger-ui-bundle.js"></script>
    <script>SwaggerUIBundle({ url: "/openapi.json", dom_id: "#ui", validatorUrl: null })</script>`,
    "/api-docs",
  );
}
