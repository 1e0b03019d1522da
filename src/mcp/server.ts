import { type CallToolResult, Server, type ServerContext } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { VERSION } from "../core/version.ts";
import { HubConnection } from "../hub/connection.ts";
import type { Reply } from "../tools/tool.ts";
import type { Listing } from "./listing.ts";

/** Several clients give up on a call after 60 s. */
const ANSWER_WITHIN_MS = 50_000;

/** What `listing.ts` gives, put here by the build: loading the tools themselves would delay every client's start. */
declare const TOOL_LISTING: string;

/** Text and images only: some clients hide both once a result has structured content. */
function toResult({ text, images = [], isError }: Reply): CallToolResult {
  return {
    content: [
      { type: "text", text },
      ...images.map(({ base64, mimeType }) => ({ type: "image" as const, data: base64, mimeType })),
    ],
    ...(isError && { isError }),
  };
}

function callerOf(server: Server, context: ServerContext): string {
  const envelope = context.mcpReq.envelope as Record<string, { name?: string } | undefined> | undefined;
  const name = envelope?.["io.modelcontextprotocol/clientInfo"]?.name ?? server.getClientVersion()?.name;
  return `mcp:${name ?? "unnamed"}#${process.pid}`;
}

function progressFor({ mcpReq }: ServerContext): ((message: string) => void) | undefined {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let count = 0;
  return (message) =>
    void mcpReq
      .notify({ method: "notifications/progress", params: { progressToken, progress: ++count, message } })
      .catch(() => {});
}

/** Serves MCP on standard input and output, to clients of either protocol era, until the input ends. */
export function serveMcp(): void {
  const hub = new HubConnection();
  const { tools, instructions }: Listing = JSON.parse(TOOL_LISTING);
  serveStdio(() => {
    const server = new Server({ name: "handeye", version: VERSION }, { capabilities: { tools: {} }, instructions });
    server.setRequestHandler("tools/list", () => ({ tools }));
    server.setRequestHandler("tools/call", async ({ params }, context) => {
      const options = {
        signal: context.mcpReq.signal,
        caller: callerOf(server, context),
        answerWithinMs: ANSWER_WITHIN_MS,
        onProgress: progressFor(context),
      };
      return toResult(await hub.call(params.name, params.arguments, options));
    });
    return server;
  });
  process.stdin.on("close", () => void hub.close()).on("end", () => void hub.close());
}
