import type { Tool as ListedTool } from "@modelcontextprotocol/server";
import { INSTRUCTIONS, TOOLS } from "../tools/index.ts";
import { schemaOf } from "../tools/schema.ts";

/** What an MCP client is told of us. */
export interface Listing {
  instructions: string;
  tools: ListedTool[];
}

export const listing: Listing = {
  instructions: INSTRUCTIONS,
  tools: TOOLS.map((tool) => ({
    name: tool.name,
    description: tool.description,
    inputSchema: schemaOf(tool) as unknown as ListedTool["inputSchema"],
    ...(tool.readOnly && { annotations: { readOnlyHint: true } }),
  })),
};
