import { existsSync } from "node:fs";
import path from "node:path";
import type { Settings } from "../../core/settings.ts";
import type { Json } from "./editor.ts";

export interface Launch {
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** Where and how one MCP client keeps its servers. */
export interface ClientConfig {
  client: string;
  file: string;
  /** The keys that lead to the map of servers, given the file's content. */
  serversAt(content: Json): string[];
  /** The fields of our entry that we own. Any others are the user's. */
  entry(launch: Launch): Json;
  /** The entry's field for environment variables. */
  envField: string;
}

function appData(platform: NodeJS.Platform, home: string, env: Settings["env"]): string {
  if (platform === "win32") return env.APPDATA || path.join(home, "AppData", "Roaming");
  return platform === "darwin"
    ? path.join(home, "Library", "Application Support")
    : env.XDG_CONFIG_HOME || path.join(home, ".config");
}

/** OpenCode 2 keeps its servers one level deeper than OpenCode 1. */
function openCodeServers({ mcp }: Json): string[] {
  const servers = (mcp as Json | undefined)?.servers as Json | undefined;
  return typeof servers === "object" && servers !== null && typeof servers.type !== "string"
    ? ["mcp", "servers"]
    : ["mcp"];
}

/** The config files of the clients that are installed for this user. */
export function installedClients(platform: NodeJS.Platform, home: string, env: Settings["env"]): ClientConfig[] {
  const data = appData(platform, home, env);
  const xdg = env.XDG_CONFIG_HOME || path.join(home, ".config");
  const storeData = path.join(
    env.LOCALAPPDATA || path.join(home, "AppData", "Local"),
    "Packages",
    "Claude_pzs8sxrjxfjjc",
    "LocalCache",
    "Roaming",
  );
  const openCodeJsonc = path.join(xdg, "opencode", "opencode.jsonc");

  const standard = (client: string, ...parts: string[]): ClientConfig => ({
    client,
    file: path.join(...parts),
    serversAt: () => ["mcpServers"],
    entry: ({ command, args }) => ({ command, args }),
    envField: "env",
  });
  const claudeCode = standard("Claude Code", env.CLAUDE_CONFIG_DIR || home, ".claude.json");
  const others: ClientConfig[] = [
    standard("Claude Desktop", data, "Claude", "claude_desktop_config.json"),
    ...(platform === "win32" ? [standard("Claude Desktop", storeData, "Claude", "claude_desktop_config.json")] : []),
    standard("Cursor", home, ".cursor", "mcp.json"),
    standard("Windsurf", home, ".codeium", "windsurf", "mcp_config.json"),
    standard("Windsurf", platform === "win32" ? data : xdg, "devin", "mcp_config.json"),
    {
      ...standard("VS Code", data, "Code", "User", "mcp.json"),
      serversAt: () => ["servers"],
      entry: ({ command, args }) => ({ type: "stdio", command, args }),
    },
    standard("LM Studio", home, ".lmstudio", "mcp.json"),
    {
      ...standard("Codex", env.CODEX_HOME || path.join(home, ".codex"), "config.toml"),
      serversAt: () => ["mcp_servers"],
    },
    {
      client: "OpenCode",
      file: existsSync(openCodeJsonc) ? openCodeJsonc : path.join(xdg, "opencode", "opencode.json"),
      serversAt: openCodeServers,
      entry: ({ command, args }) => ({ type: "local", command: [command, ...args] }),
      envField: "environment",
    },
    standard("Gemini CLI", home, ".gemini", "settings.json"),
  ];
  const hasClaudeCode = existsSync(claudeCode.file) || existsSync(env.CLAUDE_CONFIG_DIR || path.join(home, ".claude"));
  return [...(hasClaudeCode ? [claudeCode] : []), ...others.filter(({ file }) => existsSync(path.dirname(file)))];
}
