/** From a shell command to the PNG of an MCP App, beside mcp-use's CLI, on the same server. */

import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { NodeStreamableHTTPServerTransport } from "@modelcontextprotocol/node";
import { PNG } from "pngjs";
import { CLI } from "../test/support/handeye.ts";
import { exampleFolder, listen } from "../test/support/mcp-server.ts";
import { BROWSER, BROWSER_FLAGS, installed, sandbox } from "./contenders/shared.js";
import { median, table } from "./report.js";

const EXAMPLES = { "basic-vanillajs": "get-time", "scenario-modeler": "get-scenario-data" };
/** The peer's page links fonts and analytics on the internet. They fail at once, which can only save it time. */
const OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1";

function preparePeer({ home, env }) {
  const browser = path.join(home, "browser");
  writeFileSync(browser, `#!/bin/sh\nexec "${BROWSER}" ${BROWSER_FLAGS.join(" ")} "${OFFLINE}" "$@"\n`, {
    mode: 0o700,
  });
  // It has no switch for its update check, but makes none while this is fresh.
  mkdirSync(path.join(home, ".mcp-use"));
  const checked = { lastChecked: new Date().toISOString(), latestVersion: "0.0.0" };
  writeFileSync(path.join(home, ".mcp-use", "update-check.json"), JSON.stringify(checked));
  return { ...env, MCP_USE_CHROME_PATH: browser, MCP_USE_ANONYMIZED_TELEMETRY: "false" };
}

function coloursIn(file) {
  const { data } = PNG.sync.read(readFileSync(file));
  return new Set(new Uint32Array(data.buffer, data.byteOffset, data.length / 4)).size;
}

async function measure(name, tool, rounds) {
  const { createServer } = await import(pathToFileURL(path.join(exampleFolder(name), "server.js")));
  const server = await listen(async (request, response) => {
    // As the example's own program does, but on loopback alone.
    const transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    response.on("close", () => transport.close());
    await createServer().connect(transport);
    await transport.handleRequest(request, response);
  });
  const box = sandbox();
  const output = path.join(box.cwd, "view.png");
  const run = (env, ...args) => promisify(execFile)(process.execPath, args, { env, cwd: box.cwd });
  const shoot = async (program, env) => {
    rmSync(output, { force: true });
    const started = performance.now();
    await run(env, program, "client", "screenshot", "--mcp", server.url, "--tool", tool, "--output", output);
    const ms = performance.now() - started;
    if (coloursIn(output) < 100) throw new Error(`${program} drew nothing of ${name}`);
    return ms;
  };
  const peerEnv = preparePeer(box);
  const all = [];
  try {
    // The first round warms the disk's cache.
    for (let round = 0; round <= rounds; round++) {
      const times = { cold: await shoot(CLI, box.env), warm: await shoot(CLI, box.env) };
      await run(box.env, CLI, "stop");
      all.push({ ...times, peer: await shoot(installed("@mcp-use/cli/dist/index.cjs"), peerEnv) });
    }
  } finally {
    await run(box.env, CLI, "stop");
    server.close();
    box.remove();
  }
  return (kind) => median(all.slice(1).map((times) => times[kind]));
}

export async function viewTable(rounds) {
  const rows = [];
  for (const [name, tool] of Object.entries(EXAMPLES)) {
    const ms = await measure(name, tool, rounds);
    for (const [kind, bound] of Object.entries({ cold: 2, warm: 5 })) {
      const ratio = ms("peer") / ms(kind);
      rows.push([
        `${name}, ${kind}`,
        Math.round(ms(kind)),
        Math.round(ms("peer")),
        `${ratio.toFixed(1)}x`,
        `at least ${bound}x`,
        ratio >= bound ? "met" : "MISSED",
      ]);
    }
  }
  return table(["Command to PNG, ms", "Handeye", "mcp-use", "Faster", "Bound", ""], rows);
}
