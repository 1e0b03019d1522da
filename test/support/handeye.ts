import { type ExecFileOptions, execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { type CallToolResult, Client, type ClientOptions, type RequestOptions } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

export type Env = Record<string, string | undefined>;
export type Arguments = Record<string, unknown>;
export type Reply = ReturnType<typeof readResult>;
export type User = ReturnType<typeof createUser>;
export type Agent = Awaited<ReturnType<User["mcp"]>>;

interface CliOptions extends Omit<ExecFileOptions, "encoding"> {
  input?: string | Buffer;
}

interface CliResult {
  /** The exit status, or the error's code where the command could not be run. */
  status: number | string;
  stdout: string;
  stderr: string;
}

interface McpOptions {
  name?: string;
  clientOptions?: ClientOptions;
  env?: Env;
}

/** The SDK's transport takes only variables that have a value. */
export const withoutUnset = (env: Env): Record<string, string> =>
  Object.fromEntries(Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])));

/** The text, error flag and pictures of an MCP result. */
export function readResult({ content, isError = false }: CallToolResult) {
  const text = content.flatMap((block) => ("text" in block ? block.text : [])).join("\n");
  return { text, isError, images: content.filter((block) => block.type === "image") };
}

/** A user of our own: a temporary home and working folder, and the ways to reach Handeye from them. */
export function createUser(extraEnv: Env = {}) {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), "handeye-test-")));
  const cwd = path.join(root, "work");
  mkdirSync(cwd);
  const { PATH, HANDEYE_BROWSER = "" } = process.env;
  const env: Env & { HOME: string } = { PATH, HANDEYE_BROWSER, HOME: root, ...extraEnv };
  const home = path.join(env.HOME, ".handeye");
  const clients: Client[] = [];

  const user = {
    root,
    cwd,
    home,
    env,
    hubPid: (): number => JSON.parse(readFileSync(path.join(home, "hub.json"), "utf8")).pid,
    cli: (args: string[], { input = "", ...options }: CliOptions = {}) =>
      new Promise<CliResult>((resolve) => {
        execFile(
          process.execPath,
          [CLI, ...args],
          { cwd, ...options, env: { ...env, ...options.env } },
          (error, stdout, stderr) =>
            resolve({ status: error?.code ?? 0, stdout: stdout.trimEnd(), stderr: stderr.trimEnd() }),
        )
          .stdin?.on("error", () => {})
          .end(input);
      }),
    async mcp({ name = "test", clientOptions, env: ownEnv }: McpOptions = {}) {
      const client = new Client({ name, version: "1" }, clientOptions);
      const transport = new StdioClientTransport({
        command: process.execPath,
        args: [CLI, "mcp"],
        cwd,
        env: withoutUnset({ ...env, ...ownEnv }),
      });
      await client.connect(transport);
      clients.push(client);
      const call = async (tool: string, args: Arguments = {}, options?: RequestOptions) =>
        readResult(await client.callTool({ name: tool, arguments: args }, options));
      return {
        client,
        transport,
        call,
        act: (...steps: Arguments[]) => call("act", { steps }),
        open: (url: string) => call("open", { url }),
      };
    },
    async dispose() {
      await Promise.all(clients.map((client) => client.close()));
      await user.cli(["stop"]);
      rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  return user;
}

/** What npm needs of the machine's settings to reach its registry from a temporary home. */
export function npmEnv({ root }: { root: string }): Env {
  const kept = Object.entries(process.env).filter(([name]) => /^(npm_config_|NODE_EXTRA_CA)|_proxy$/i.test(name));
  return {
    npm_config_userconfig: path.join(homedir(), ".npmrc"),
    ...Object.fromEntries(kept),
    npm_config_cache: path.join(root, "npm-cache"),
  };
}

/** The number of the first line that holds `words`. */
export function idOf({ text }: Pick<Reply, "text">, words: string) {
  const id = text
    .split("\n")
    .find((line) => line.includes(words) && /\[\d+\]/.test(line))
    ?.match(/\[(\d+)\]/)?.[1];
  if (!id) throw new Error(`No numbered line holds ${words} in:\n${text}`);
  return id;
}

/** A snapshot without its header and numbers, which depend on earlier tests. */
export function outline({ text }: Pick<Reply, "text">) {
  return text
    .split("\n")
    .slice(1)
    .join("\n")
    .replace(/\[\d+\]/g, "[#]");
}

export function verdicts({ text }: Pick<Reply, "text">) {
  return [...text.matchAll(/^\d+\. .*?: (matched|changed|no_change|no_match|failed|skipped)\b/gm)].map(
    (match) => match[1],
  );
}
