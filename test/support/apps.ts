import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { readResult } from "./handeye.ts";

const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));

export const call = (on, args, more) => ({ do: "call", on, args, ...more });

/** Runs Node as this user, up to its first line of output. */
async function startNode({ env }, args) {
  const child = spawn(process.execPath, args, { cwd: PACKAGE, env, stdio: ["ignore", "pipe", "pipe"] });
  const exited = once(child, "close");
  let errors = "";
  child.stderr.on("data", (chunk) => {
    errors += chunk;
  });
  const lines = [];
  const output = createInterface({ input: child.stdout }).on("line", (line) => lines.push(line));
  await Promise.race([once(output, "line"), exited.then(() => lines[0] ?? Promise.reject(new Error(errors)))]);
  return { lines, stop: (signal) => child.kill(signal) && exited, exited };
}

export async function startExample(user) {
  const folder = path.join(user.root, "sessions");
  const app = await startNode(user, ["examples/chat-workspace/main.js", folder]);
  const stored = (id) => JSON.parse(readFileSync(path.join(folder, `${id}.json`), "utf8"));
  return { ...app, folder, stored, url: /http\S+/.exec(app.lines[0])[0] };
}

/** An app of the test's own. `declaration` is the source of what `serveApp` gets; what it prints is in `lines`. */
export async function startSdkApp(user, declaration, after = "") {
  const source = `import { serveApp } from "handeye/app"; import * as z from "zod";
    const app = await serveApp(${declaration}); console.log(app.discoveryFile); ${after}`;
  const app = await startNode(user, ["--input-type=module", "-e", source]);
  return { ...app, file: app.lines.shift() };
}

/** OpenWork's own MCP server. */
export async function startOfficialClient({ env }, discoveryFile) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [createRequire(import.meta.url).resolve("openwork-ui-mcp/index.mjs")],
      env: { ...env, ...(discoveryFile && { OPENWORK_UI_CONTROL_DISCOVERY: discoveryFile }) },
    }),
  );
  return {
    call: async (name, args = {}) => readResult(await client.callTool({ name, arguments: args })),
    close: () => client.close(),
  };
}
