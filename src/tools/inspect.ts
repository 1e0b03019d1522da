import * as z from "zod";
import { UsageError } from "../core/errors.ts";
import { LOG_KINDS, listLog, showExchange } from "../engine/inspecting.ts";
import { defineTool, joinLines, targetArgument } from "./tool.ts";

export const inspect = defineTool({
  name: "inspect",
  description: "Read a tab's console, its requests, one request with its headers and body, or its downloads.",
  input: z.strictObject({
    what: z.enum(LOG_KINDS).optional().describe("Default: console"),
    find: z.string().min(1).max(1000).optional().describe("Only lines with this text"),
    request: z.int().min(1).optional().describe("A number from network"),
    target: targetArgument,
  }),
  positional: "what",
  readOnly: true,
  async run({ what, find, request, target: wanted }, call) {
    if (request !== undefined && (what ?? "network") !== "network")
      throw new UsageError("request goes with network. Leave out what.");
    // It does not queue behind other calls: the logs are most wanted while one hangs.
    const target = await call.client.find(wanted, call);
    const { lines, data } =
      request === undefined
        ? listLog(target, what ?? "console", find)
        : await showExchange(target, request, find, call.progress);
    return { text: joinLines(target.header, lines), data: { target: target.id, ...data } };
  },
});
