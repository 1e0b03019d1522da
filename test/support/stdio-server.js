// Serves the fixture MCP server on stdio. With the argument "modern", it rejects clients of the older protocol.
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import "./tsx.js";

const { createCatalogue, serverOf } = await import("./mcp-server.ts");

const catalogue = createCatalogue();
serveStdio(() => serverOf(catalogue), { legacy: process.argv[2] === "modern" ? "reject" : "serve" });
