import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { type Arguments, readResult, type User, withoutUnset } from "./handeye.ts";
import { present } from "./present.ts";

const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));

export const call = (on: string, args?: unknown, more?: Arguments) => ({ do: "call", on, args, ...more });

/** Runs Node as this user, up to its first line of output. */
async function startNode({ env }: Pick<User, "env">, args: string[]) {
  const child = spawn(process.execPath, args, { cwd: PACKAGE, env, stdio: ["ignore", "pipe", "pipe"] });
  const exited = once(child, "close");
  let errors = "";
  child.stderr.on("data", (chunk) => {
    errors += chunk;
  });
  const lines: string[] = [];
  const output = createInterface({ input: child.stdout }).on("line", (line) => lines.push(line));
  await Promise.race([once(output, "line"), exited.then(() => lines[0] ?? Promise.reject(new Error(errors)))]);
  return { lines, stop: (signal?: NodeJS.Signals) => child.kill(signal) && exited, exited };
}

export async function startExample(user: Pick<User, "env" | "root">) {
  const folder = path.join(user.root, "sessions");
  const app = await startNode(user, ["examples/chat-workspace/main.js", folder]);
  const stored = (id: string): unknown => JSON.parse(readFileSync(path.join(folder, `${id}.json`), "utf8"));
  return { ...app, folder, stored, url: present(app.lines[0]?.match(/http\S+/), "the app's address")[0] };
}

/** An app of the test's own. `declaration` is the source of what `serveApp` gets; what it prints is in `lines`. */
export async function startSdkApp(user: Pick<User, "env">, declaration: string, after = "") {
  const source = `import { serveApp } from "handeye/app"; import * as z from "zod";
    const app = await serveApp(${declaration}); console.log(app.discoveryFile); ${after}`;
  const app = await startNode(user, ["--input-type=module", "-e", source]);
  return { ...app, file: app.lines.shift() };
}

/** OpenWork's own MCP server. */
export async function startOfficialClient({ env }: Pick<User, "env">, discoveryFile?: string) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [createRequire(import.meta.url).resolve("openwork-ui-mcp/index.mjs")],
      env: { ...withoutUnset(env), ...(discoveryFile && { OPENWORK_UI_CONTROL_DISCOVERY: discoveryFile }) },
    }),
  );
  return {
    call: async (name: string, args: Arguments = {}) => readResult(await client.callTool({ name, arguments: args })),
    close: () => client.close(),
  };
}
