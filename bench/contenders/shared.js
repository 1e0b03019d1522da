import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { findBrowser } from "../../test/support/browser.ts";
import { readResult } from "../../test/support/handeye.ts";

export const installed = (file) => fileURLToPath(new URL(`../node_modules/${file}`, import.meta.url));

/** Every contender gets the same one. */
export const BROWSER = await findBrowser();

export const BROWSER_FLAGS = [
  ..."--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync".split(
    " ",
  ),
  ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
];

/** A temporary home, and an environment with every peer's telemetry and update check off. */
export function sandbox() {
  const home = mkdtempSync(path.join(tmpdir(), "bench-"));
  const cwd = path.join(home, "work");
  mkdirSync(cwd);
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    LANG: "C.UTF-8",
    DO_NOT_TRACK: "1",
    CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: "1",
    CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1",
    AGENT_BROWSER_NO_VERSION_CHECK: "1",
  };
  return { home, cwd, env, remove: () => rmSync(home, { recursive: true, force: true, maxRetries: 10 }) };
}

export async function connectMcp(command, args, { env, cwd }) {
  const client = new Client({ name: "bench", version: "1" });
  const transport = new StdioClientTransport({ command, args, env, cwd, stderr: "ignore", maxBufferSize: 2 ** 28 });
  await client.connect(transport);
  const { tools } = await client.listTools();
  return {
    pid: transport.pid,
    toolList: JSON.stringify(tools),
    call: async (name, args = {}) => readResult(await client.callTool({ name, arguments: args }, { timeout: 180_000 })),
    close: () => client.close(),
  };
}

/** Several replies as one: what the agent has read by the end of them. */
export function together(...replies) {
  return {
    text: replies.map(({ text }) => text).join("\n"),
    isError: replies.some(({ isError }) => isError),
    calls: replies.reduce((sum, { calls = 1 }) => sum + calls, 0),
  };
}

/** The reference on the `nth` line that names `name` and has one. Controls are preferred to text of the same name. */
export function findRef(text, pattern, name, nth = 0) {
  const lines = text.split("\n").filter((line) => line.includes(name) && pattern.test(line));
  const controls = lines.filter((line) =>
    /\b(button|link|textbox|searchbox|checkbox|combobox|spinbutton|slider|clickable|option)\b/.test(
      line.split(name)[0],
    ),
  );
  return pattern.exec((controls.length > 0 ? controls : lines)[nth] ?? "")?.[1];
}
