/** MCP servers on the official SDKs. */

import { once } from "node:events";
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type RequestListener,
  type ServerResponse,
} from "node:http";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { toNodeHandler } from "@modelcontextprotocol/node";
import {
  type CallToolResult,
  type CreateMcpHandlerOptions,
  createMcpHandler,
  type McpServerFactory,
  ProtocolError,
  type ReadResourceResult,
  Server,
  type Tool,
} from "@modelcontextprotocol/server";
import { buildSync } from "esbuild";
import type { Arguments } from "./handeye.ts";
import { portOf } from "./ports.ts";
import { present } from "./present.ts";

type Legacy = CreateMcpHandlerOptions["legacy"];
type Meta = Record<string, unknown>;

interface FixtureTool extends Partial<Pick<Tool, "description" | "inputSchema" | "_meta">> {
  run(args?: Arguments): string | CallToolResult | Promise<string | CallToolResult>;
}

interface FixtureResource {
  mimeType: string;
  text?: string;
  blob?: string;
  _meta?: Meta;
  /** The `_meta` of its entry in the list of resources. */
  listed?: Meta;
}

interface ViewOptions {
  tool?: { isOpenAi?: boolean; inputSchema?: Tool["inputSchema"] };
  resource?: Partial<FixtureResource>;
  result?: CallToolResult;
}

interface Catalogue {
  calls: { name: string; args?: Arguments }[];
  tools: Map<string, FixtureTool>;
  resources: Map<string, FixtureResource>;
  /** Adds a tool with this view, and gives its name. */
  view(html?: string, options?: ViewOptions): string;
}

interface ServerOptions {
  legacy?: Legacy;
  guard?(request: IncomingMessage, response: ServerResponse): unknown;
}

export const SERVER_PROGRAM = fileURLToPath(new URL("stdio-server.js", import.meta.url));
export const MCP_APP = "text/html;profile=mcp-app";

export const exampleFolder = (name: string) =>
  fileURLToPath(new URL(`../node_modules/@modelcontextprotocol/server-${name}/dist`, import.meta.url));

let sdk: string | undefined;

/** A view on the official `App`. `script` runs before it connects, and may set `app`'s handlers. */
export function viewOf(body: string, script = "", connect = "app.connect()") {
  sdk ??= buildSync({
    stdin: {
      contents: 'export { App } from "@modelcontextprotocol/ext-apps"',
      resolveDir: path.dirname(SERVER_PROGRAM),
    },
    ...{ bundle: true, minify: true, globalName: "sdk", write: false },
  }).outputFiles[0]?.text;
  return `<!doctype html><style>:root { color-scheme: light dark }</style>${body}<script>${sdk}</script>
    <script>const app = new sdk.App({ name: "Test", version: "1" }); ${script}; ${connect}</script>`;
}

const TYPED: Tool["inputSchema"] = {
  type: "object",
  properties: {
    text: { type: "string", description: "Any words" },
    count: { type: "integer", minimum: 1 },
    isOn: { type: "boolean" },
    tags: { type: "array", items: { type: "string" } },
  },
  required: ["text"],
};

/** What a server offers, which a test may add to. `calls` is the truth about which tools it has run. */
export function createCatalogue() {
  const catalogue: Catalogue = {
    calls: [],
    tools: new Map<string, FixtureTool>([
      ["echo", { description: "Says it back", inputSchema: TYPED, run: (args) => JSON.stringify(args) }],
      ["fail", { run: () => ({ isError: true, content: [{ type: "text", text: "Out of stock" }] }) }],
      ["whoami", { run: () => JSON.stringify({ cwd: process.cwd(), env: process.env }) }],
    ]),
    resources: new Map([
      ["note://hello", { mimeType: "text/plain", text: "Grüße" }],
      ["note://bytes", { mimeType: "application/octet-stream", blob: Buffer.from("\0\x01raw").toString("base64") }],
    ]),
    view(html, { tool = {}, resource = {}, result = { content: [] } } = {}) {
      const name = `view${catalogue.tools.size}`;
      const uri = `ui://test/${name}`;
      catalogue.resources.set(uri, { mimeType: MCP_APP, ...(html !== undefined && { text: html }), ...resource });
      const _meta = tool.isOpenAi ? { "openai/outputTemplate": uri } : { ui: { resourceUri: uri } };
      catalogue.tools.set(name, { _meta, inputSchema: tool.inputSchema, run: async () => result });
      return name;
    },
  };
  return catalogue;
}

export function serverOf({ tools, resources, calls }: Catalogue) {
  const server = new Server(
    { name: "Fixture", version: "1.2" },
    { capabilities: { tools: {}, resources: {}, prompts: {} } },
  );
  server.setRequestHandler("tools/list", () => ({
    tools: [...tools].map(([name, { description, inputSchema = { type: "object" as const }, _meta }]) => ({
      name,
      description,
      inputSchema,
      _meta,
    })),
  }));
  server.setRequestHandler("tools/call", async ({ params: { name, arguments: args } }) => {
    calls.push({ name, args });
    const result = await present(tools.get(name), `the tool ${name}`).run(args);
    return typeof result === "string" ? { content: [{ type: "text", text: result }] } : result;
  });
  server.setRequestHandler("resources/list", () => ({
    resources: [...resources].map(([uri, { mimeType, listed }]) => ({ uri, name: "Note", mimeType, _meta: listed })),
  }));
  server.setRequestHandler("resources/read", ({ params: { uri } }) => {
    const resource = resources.get(uri);
    if (!resource) throw new ProtocolError(-32602, "No such resource");
    const { listed: _, ...content } = resource;
    // Some tests serve a resource with neither text nor blob, which the protocol's type rules out.
    return { contents: [{ uri, ...content }] } as ReadResourceResult;
  });
  server.setRequestHandler("prompts/list", () => ({
    prompts: [{ name: "greet", description: "A greeting", arguments: [{ name: "who", required: true }] }],
  }));
  server.setRequestHandler("prompts/get", ({ params }) => ({
    messages: [{ role: "user", content: { type: "text", text: `Greet ${params.arguments?.who}` } }],
  }));
  return server;
}

/** Listens on loopback, and keeps each request's headers. */
export async function listen(handler: RequestListener) {
  const requests: { url?: string; headers: IncomingHttpHeaders }[] = [];
  const server = createServer((request, response) => {
    requests.push({ url: request.url, headers: request.headers });
    handler(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${portOf(server)}`;
  return { origin, url: `${origin}/mcp`, requests, close: () => server.close().closeAllConnections() };
}

export const httpHandlerOf = (factory: McpServerFactory, legacy?: Legacy) =>
  toNodeHandler(createMcpHandler(factory, { legacy }));

/** `guard` may answer a request itself, and says so. */
export async function startServer({ legacy, guard = () => false }: ServerOptions = {}) {
  const catalogue = createCatalogue();
  const handler = httpHandlerOf(() => serverOf(catalogue), legacy);
  return Object.assign(
    catalogue,
    await listen((request, response) => guard(request, response) || handler(request, response)),
  );
}
