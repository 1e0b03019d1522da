import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { LARGEST_CALL } from "../hub/connection.ts";
import { McpClient, mcpServerFor } from "./server.ts";

/** Serves MCP on standard input and output, to clients of either protocol era, until the input ends. */
export function serveOnStdio(): void {
  const client = new McpClient();
  const { hub } = client;
  // The SDK hangs up on a message that overflows it, so a call which is too large must still fit.
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: 8 * LARGEST_CALL });
  serveStdio(() => mcpServerFor(client), { transport, onerror: (error) => console.error(`handeye: ${error.message}`) });
  process.stdin.on("close", () => void hub.close()).on("end", () => void hub.close());
}
