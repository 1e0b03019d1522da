/** Serves MCP over Streamable HTTP. There are no sessions to lose: a client's token keys its state. */

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { watchFile } from "node:fs";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { isIPv6 } from "node:net";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, validateHostHeader } from "@modelcontextprotocol/server";
import { codeOf, HandeyeError, messageOf } from "../core/errors.ts";
import { LARGEST_CALL } from "../hub/connection.ts";
import { McpClient, mcpServerFor } from "./server.ts";
import { hashOf, type Token, tokenStore } from "./tokens.ts";

export interface HttpOptions {
  host: string;
  port: number;
  /** Further names by which clients reach this machine. */
  allowHost: string[];
  idleMinutes: number;
}

/** So that a call which is somewhat too large gets our own refusal. */
const maxRequestBodySize = 2 * LARGEST_CALL;

const SESSION = "mcp-session-id";
const EXPIRED = "your earlier targets were closed, since you had made no call for a long time";
const REMOVAL_CHECK_MS = 500;

function refuse(response: ServerResponse, status: number, message: string, headers?: Record<string, string>): void {
  response.writeHead(status, { "content-type": "application/json", connection: "close", ...headers });
  response.end(JSON.stringify({ jsonrpc: "2.0", id: null, error: { code: -32000, message } }));
}

/** One token's line to the hub. Its targets close once it has asked nothing for a long time. */
class HttpClient extends McpClient {
  private readonly serve: ReturnType<typeof toNodeHandler>;
  private openRequests = 0;
  private expiry?: NodeJS.Timeout;

  constructor(
    name: string,
    private readonly idleMs: number,
  ) {
    super();
    const calls = new Map();
    const handler = createMcpHandler(
      ({ requestInfo }) => mcpServerFor(this, { name, calls, connection: requestInfo?.headers.get(SESSION) ?? "" }),
      { maxRequestBodySize },
    );
    this.serve = toNodeHandler(handler, { maxRequestBodySize });
  }

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    clearTimeout(this.expiry);
    this.openRequests++;
    response.once("close", () => {
      if (--this.openRequests === 0) this.expiry = setTimeout(() => void this.hub.close(EXPIRED), this.idleMs);
    });
    // A client of the old protocol sends this back, which is all that it is for. Its first request names no version.
    if (!request.headers["mcp-protocol-version"] && !request.headers[SESSION])
      response.setHeader(SESSION, randomUUID());
    await this.serve(request, response);
  }

  close(): void {
    void this.hub.close();
  }
}

export async function serveHttp(home: string, { host, port, allowHost, idleMinutes }: HttpOptions): Promise<Server> {
  const names = ["localhost", "127.0.0.1", "::1", host, ...allowHost];
  const hostnames = names.map((name) => (isIPv6(name) ? `[${name}]` : name.replace(/:\d+$/, "")).toLowerCase());
  const clients = new Map<string, HttpClient>();

  /** The file is read each time, so that a token stops working as it is removed. */
  const validTokens = (): Map<string, Token> => {
    const tokens = new Map(
      tokenStore(home)
        .read()
        .map((token) => [token.hash, token]),
    );
    for (const [hash, client] of clients) if (!tokens.has(hash) && clients.delete(hash)) client.close();
    return tokens;
  };
  // Work that is running must end too. A damaged file is reported with the next request.
  watchFile(
    tokenStore(home).file,
    { interval: REMOVAL_CHECK_MS, persistent: false },
    () =>
      void Promise.resolve()
        .then(validTokens)
        .catch(() => {}),
  );

  const clientOf = ({ headers }: IncomingMessage): HttpClient | undefined => {
    const token = validTokens().get(hashOf(/^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1] ?? ""));
    if (token && !clients.has(token.hash)) clients.set(token.hash, new HttpClient(token.name, idleMinutes * 60_000));
    return token && clients.get(token.hash);
  };

  const handle = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const { origin, host: asked } = request.headers;
    if (!validateHostHeader(asked, hostnames).ok)
      return refuse(
        response,
        403,
        "Handeye is not served under that name. The user adds one with: handeye mcp --http --allow-host NAME",
      );
    // We serve no page, so no page has our own origin.
    if (origin !== undefined && origin !== `http://${asked}`)
      return refuse(response, 403, "Web pages may not use Handeye.");
    if (request.url?.split("?")[0] !== "/mcp") return refuse(response, 404, "Handeye serves MCP at /mcp.");
    const client = clientOf(request);
    const advice = "Send the header Authorization: Bearer TOKEN. The user makes one with: handeye token add NAME";
    return client ? client.handle(request, response) : refuse(response, 401, advice, { "www-authenticate": "Bearer" });
  };

  const server = createServer((request, response) =>
    handle(request, response).catch((error) =>
      response.headersSent ? response.destroy() : refuse(response, 500, messageOf(error)),
    ),
  );
  await once(server.listen(port, host), "listening").catch((error) => {
    const isTaken = codeOf(error) === "EADDRINUSE";
    throw new HandeyeError(
      isTaken
        ? `Port ${port} is in use. Choose another with --port.`
        : `${host} port ${port} cannot be used (${codeOf(error)}). Check --host and --port.`,
    );
  });
  return server;
}
