import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { afterEach, beforeEach, expect, test } from "vitest";
import { installedClients } from "../../src/cli/setup/clients.ts";
import { CLI, createUser } from "../support/handeye.ts";

let user;
beforeEach(() => {
  user = createUser();
});
afterEach(() => user.dispose());

const at = (file) => path.join(user.root, file);
const read = (file) => readFileSync(at(file), "utf8");
function write(file, content) {
  mkdirSync(path.dirname(at(file)), { recursive: true });
  writeFileSync(at(file), content);
}

const SETUP = ["setup", "--no-ocr"];
const LAUNCH = { command: process.execPath, args: [CLI, "mcp"] };
const STANDARD = [
  '{\n  "theme": "dark",\n  "mcpServers": {\n    "other": { "command": "x" }\n  }\n}\n',
  (content) => content.mcpServers,
  LAUNCH,
];
const FILES = {
  ".claude.json": STANDARD,
  ".config/Claude/claude_desktop_config.json": STANDARD,
  ".cursor/mcp.json": STANDARD,
  ".codeium/windsurf/mcp_config.json": STANDARD,
  ".lmstudio/mcp.json": STANDARD,
  ".gemini/settings.json": STANDARD,
  ".config/Code/User/mcp.json": [
    '// my servers\r\n{\r\n\t"servers": {\r\n\t\t// the other one\r\n\t\t"other": { "command": "x" }, // keep\r\n\t},\r\n}',
    (content) => content.servers,
    { type: "stdio", ...LAUNCH },
  ],
  ".codex/config.toml": [
    '# my config\nmodel = "m" # keep\n\n[mcp_servers.other]\ncommand = "x"\n',
    (content) => content.mcp_servers,
    LAUNCH,
  ],
  ".config/opencode/opencode.jsonc": [
    '{\n  /* mine */\n  "mcp": {\n    "other": { "type": "local" }\n  }\n}\n',
    (content) => content.mcp,
    { type: "local", command: [process.execPath, CLI, "mcp"] },
  ],
};
const contentOf = (file) => (file.endsWith(".toml") ? parseToml : parseJsonc)(read(file));
const writeAll = () => Object.entries(FILES).map(([file, [text]]) => write(file, text));
const backupsOf = (file) =>
  readdirSync(path.dirname(at(file))).filter((name) => name.startsWith(`${path.basename(file)}.handeye-backup`));

test("all nine clients are registered once, with a backup, and --remove gives the files back as they were", async () => {
  writeAll();
  const { status, stdout } = await user.cli(SETUP);
  expect(status).toBe(0);
  expect(stdout).toContain(
    "Restart Claude Code, Claude Desktop, Cursor, Windsurf, VS Code, LM Studio, Codex, OpenCode, Gemini CLI",
  );
  for (const [file, [original, serversOf, entry]] of Object.entries(FILES)) {
    expect(serversOf(contentOf(file))).toEqual({ other: expect.anything(), handeye: entry });
    expect(read(`${file}.handeye-backup`)).toBe(original);
    for (const comment of original.match(/\/\/ .*|# .*|\/\*.*\*\//g) ?? []) expect(read(file)).toContain(comment);
  }

  expect((await user.cli(SETUP)).stdout.match(/already registered/g)).toHaveLength(9);
  for (const file of Object.keys(FILES)) expect(backupsOf(file)).toHaveLength(1);

  await user.cli(["setup", "--remove"]);
  for (const [file, [original]] of Object.entries(FILES)) {
    expect(read(file).replace(/\s/g, "")).toBe(original.replace(/\s/g, ""));
    expect(read(`${file}.handeye-backup`)).toBe(original);
  }
});

test("what it writes starts a working server, with no PATH", async () => {
  mkdirSync(at(".cursor"));
  await user.cli(SETUP, { env: { HANDEYE_HOME: "own home" } });
  const { command, args, env } = contentOf(".cursor/mcp.json").mcpServers.handeye;
  expect(env).toEqual({ HANDEYE_HOME: path.join(user.cwd, "own home") });
  const client = new Client({ name: "cursor", version: "1" });
  await client.connect(
    new StdioClientTransport({ command, args, env: { ...env, HOME: user.root, PATH: "" }, cwd: "/" }),
  );
  expect((await client.listTools()).tools.length).toBeGreaterThan(0);
  await client.close();
});

test("--dry-run writes nothing, and a client that is not installed gets no file", async () => {
  expect((await user.cli(SETUP)).stdout).toMatch(/No MCP client was found[\s\S]*"command": /);
  expect(readdirSync(user.root)).toEqual([".handeye", "work"]);
  writeAll();
  expect((await user.cli([...SETUP, "--dry-run"])).stdout.match(/would be registered/g)).toHaveLength(9);
  for (const [file, [original]] of Object.entries(FILES)) expect([read(file), backupsOf(file)]).toEqual([original, []]);
});

test.each([
  [".cursor/mcp.json", '{ "mcpServers": {\n oops', /not valid JSON: \w+ on line 2/],
  [".cursor/mcp.json", "[]", /does not hold a JSON object/],
  [".cursor/mcp.json", '{ "mcpServers": [] }', /"mcpServers" is not a map/],
  [".cursor/mcp.json", '{ "mcpServers": {}, "mcpServers": { "a": {} } }', /"mcpServers" twice/],
  [".cursor/mcp.json", Buffer.from("\ufeff{}", "utf16le"), /not UTF-8/],
  [".codex/config.toml", "model = \n", /not valid TOML: .* on line \d/],
])("%s holding %j is reported and left alone, and the others are done", async (file, content, cause) => {
  write(file, content);
  mkdirSync(at(".gemini"));
  const { status, stdout } = await user.cli(SETUP);
  expect(stdout).toMatch(cause);
  expect(status).toBe(1);
  expect(readFileSync(at(file))).toEqual(Buffer.from(content));
  expect(contentOf(".gemini/settings.json").mcpServers.handeye).toEqual(LAUNCH);
});

test.each(["", "\ufeff{}", "// nothing yet"])("a file that holds %j is taken as empty", async (content) => {
  write(".cursor/mcp.json", content);
  await user.cli(SETUP);
  expect(contentOf(".cursor/mcp.json")).toEqual({ mcpServers: { handeye: LAUNCH } });
});

test.each([
  '[mcp_servers.handeye] # ours\ncommand = "/old/node"\ntool_timeout_sec = 300\n\n[mcp_servers.handeye.env]\nKEY = "v"\n\n[other]\na = 1\n',
  'mcp_servers = { handeye = { command = "/old/node", tool_timeout_sec = 300, env = { KEY = "v" } } }\n[other]\na = 1',
  '[mcp_servers]\nhandeye.command = "/old/node"\nhandeye.tool_timeout_sec = 300\nhandeye.env.KEY = "v"\n[other]\na = 1',
])("an older entry is brought up to date, and the user's additions to it stay (%#)", async (content) => {
  write(".codex/config.toml", content);
  await user.cli(SETUP);
  expect(contentOf(".codex/config.toml")).toEqual({
    mcp_servers: { handeye: { ...LAUNCH, tool_timeout_sec: 300, env: { KEY: "v" } } },
    other: { a: 1 },
  });
  await user.cli(["setup", "--remove"]);
  expect(read(".codex/config.toml")).not.toContain("handeye");
  expect(contentOf(".codex/config.toml").other).toEqual({ a: 1 });
});

test("an entry for HTTP is left as it is", async () => {
  const content = '{ "mcpServers": { "handeye": { "url": "http://127.0.0.1:47822/mcp" } } }';
  write(".cursor/mcp.json", content);
  expect((await user.cli(SETUP)).stdout).toContain("entry is for HTTP");
  expect(read(".cursor/mcp.json")).toBe(content);
});

test("OpenCode 2's deeper map is used where the file has one", async () => {
  write(".config/opencode/opencode.json", '{ "mcp": { "servers": {} } }');
  await user.cli(SETUP);
  expect(Object.keys(contentOf(".config/opencode/opencode.json").mcp.servers)).toEqual(["handeye"]);
});

test("a linked, private file stays linked and private", async () => {
  write("dotfiles/claude.json", "{}");
  chmodSync(at("dotfiles/claude.json"), 0o600);
  symlinkSync(at("dotfiles/claude.json"), at(".claude.json"));
  await user.cli(SETUP);
  expect(lstatSync(at(".claude.json")).isSymbolicLink()).toBe(true);
  expect(contentOf("dotfiles/claude.json").mcpServers.handeye).toEqual(LAUNCH);
  for (const file of [".claude.json", ".claude.json.handeye-backup"])
    expect(statSync(at(file)).mode & 0o777).toBe(0o600);
});

test.each([
  ["darwin", "Library/Application Support"],
  ["win32", "AppData/Roaming"],
])("on %s, desktop apps are looked for in %s", (platform, folder) => {
  for (const app of ["Claude", "Code/User"]) mkdirSync(at(`${folder}/${app}`), { recursive: true });
  expect(installedClients(platform, user.root, {}).map(({ file }) => file)).toEqual([
    at(`${folder}/Claude/claude_desktop_config.json`),
    at(`${folder}/Code/User/mcp.json`),
  ]);
});
