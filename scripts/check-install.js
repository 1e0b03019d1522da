// Installs the package outside the checkout, from a tarball and from a git URL, and uses it as a stranger would.
// Usage: npm run check:install -- [NODE...]. The git URL gives the last commit. As root, it acts as nobody.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { npmEnv, readResult } from "../test/support/handeye.ts";
import { startSite } from "../test/support/site.ts";

const NOBODY = 65_534;
const AS_USER = process.getuid?.() === 0 ? ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"] : [];

const top = mkdtempSync(path.join(tmpdir(), "handeye-install-"));
const output = (command, ...args) => execFileSync(command, args, { encoding: "utf8" }).trim();
const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;

async function check(site, node, source) {
  const home = mkdtempSync(path.join(top, "user-"));
  const cwd = path.join(home, "project");
  for (const folder of [cwd, path.join(home, ".cursor")]) mkdirSync(folder);
  writeFileSync(path.join(cwd, "package.json"), '{ "type": "module" }');
  copyFileSync("examples/library.ts", path.join(cwd, "library.ts"));
  const env = {
    ...{
      ...npmEnv({ root: top }),
      npm_config_userconfig: path.join(home, ".npmrc"),
      npm_config_update_notifier: "false",
    },
    ...{ npm_config_registry: output("npm", "config", "get", "registry"), HOME: home },
    PATH: [path.dirname(node), process.env.PATH].join(path.delimiter),
  };
  if (AS_USER.length > 0) output("chown", "-R", `${NOBODY}:${NOBODY}`, top);
  const run = async (...words) => {
    const [command, ...args] = [...AS_USER, ...words];
    return (await promisify(execFile)(command, args, { cwd, env })).stdout;
  };
  const handeye = (...args) => run("node_modules/.bin/handeye", ...args);

  await run("npm", "install", "--no-audit", "--no-fund", source);
  try {
    assert.match(await handeye("demo"), /no_change[\s\S]*in the oven/);
    assert.match(await handeye("selftest"), /SELFTEST: ALL OK/);
    await handeye("setup", "--no-ocr");

    const { mcpServers } = JSON.parse(readFileSync(path.join(home, ".cursor", "mcp.json"), "utf8"));
    const [command, ...args] = [...AS_USER, mcpServers.handeye.command, ...mcpServers.handeye.args];
    const client = new Client({ name: "check", version: "1" });
    await client.connect(new StdioClientTransport({ command, args, cwd, env }));
    const script = `uiv.goto(${JSON.stringify(site.page("<h1>Installed</h1>"))}); return uiv.$("h1").text`;
    const reply = await client.callTool({ name: "run_macro", arguments: { script } }).finally(() => client.close());
    assert.match(readResult(reply).text, /^result "Installed"/m);

    const types = ["--typeRoots", path.resolve("node_modules/@types"), "--types", "node"];
    const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
    execFileSync(node, [tsc, "--strict", "--module", "nodenext", ...types, "library.ts"], { cwd, stdio: "inherit" });
    site.forget();
    await run(
      "node",
      "library.js",
      site.page('<form onsubmit="report(words.value); return false"><input id=words></form>'),
      "tea",
    );
    assert.deepEqual(site.reports, ["tea"]);
  } finally {
    await handeye("stop");
  }
  const size = Number.parseInt(output("du", "-sk", path.join(cwd, "node_modules")), 10) * 1024;
  console.log(
    `ok: Node ${output(node, "--version")}, from ${source.startsWith("git") ? "git" : "the tarball"}, ${megabytes(size)} installed`,
  );
}

const site = await startSite();
try {
  const [{ filename, size }] = JSON.parse(output("npm", "pack", "--json", "--pack-destination", top));
  console.log(`the tarball has ${megabytes(size)}`);
  output("git", "clone", "--quiet", "--bare", "--no-hardlinks", ".", path.join(top, "handeye.git"));
  for (const node of process.argv.length > 2 ? process.argv.slice(2) : [process.execPath])
    for (const source of [path.join(top, filename), `git+file://${top}/handeye.git`])
      await check(site, path.resolve(node), source);
} finally {
  site.close();
  rmSync(top, { recursive: true, force: true, maxRetries: 5 });
}
