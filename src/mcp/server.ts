import { type CallToolResult, isInputRequiredResult, Server, type ServerContext } from "@modelcontextprotocol/server";
import { VERSION } from "../core/version.ts";
import { HubConnection } from "../hub/connection.ts";
import type { Reply } from "../tools/tool.ts";
import { Elicitations } from "./elicitation.ts";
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

function nameOf(server: Server, context: ServerContext): string {
  const envelope = context.mcpReq.envelope as Record<string, { name?: string } | undefined> | undefined;
  return envelope?.["io.modelcontextprotocol/clientInfo"]?.name ?? server.getClientVersion()?.name ?? "unnamed";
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

/** A client over HTTP, where each of its messages meets a server of its own. */
export interface Remote {
  name: string;
  /** Tells its connections apart, each of which counts its requests from the start. */
  connection: string;
  /** Its running calls. */
  calls: Map<string, AbortController>;
}

/** What lasts through all the requests of one client. */
export class McpClient {
  readonly hub = new HubConnection({ desktop: "ask" });
  readonly elicitations = new Elicitations();
}

export function mcpServerFor({ hub, elicitations }: McpClient, remote?: Remote): Server {
  const { tools, instructions }: Listing = JSON.parse(TOOL_LISTING);
  const server = new Server({ name: "handeye", version: VERSION }, { capabilities: { tools: {} }, instructions });
  const keyOf = (id: unknown): string => `${remote?.connection} ${id}`;
  server.setRequestHandler("tools/list", () => ({ tools }));
  server.setRequestHandler("tools/call", async ({ params }, context) => {
    const { id, signal } = context.mcpReq;
    const cancelling = new AbortController();
    remote?.calls.set(keyOf(id), cancelling);
    const options = {
      caller: `mcp:${remote?.name ?? nameOf(server, context)}#${process.pid}`,
      answerWithinMs: ANSWER_WITHIN_MS,
      onProgress: progressFor(context),
    };
    const outcome = await elicitations
      .run(server, context, AbortSignal.any([signal, cancelling.signal]), (more) =>
        hub.call(params.name, params.arguments, { ...options, ...more }),
      )
      .finally(() => remote?.calls.delete(keyOf(id)));
    return isInputRequiredResult(outcome) ? outcome : toResult(outcome);
  });
  if (remote)
    server.setNotificationHandler("notifications/cancelled", ({ params }) =>
      remote.calls.get(keyOf(params.requestId))?.abort(),
    );
  return server;
}
