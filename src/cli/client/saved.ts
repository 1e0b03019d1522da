import type { Command } from "commander";
import { quote } from "../../core/text.ts";
import { type SavedServer, savedServer, serverStore, showAddress } from "../../servers/store.ts";
import { home } from "../home.ts";
import { print } from "../output.ts";

/** With no credential in it. */
function summaryOf(server: SavedServer): { name: string; url?: string; command?: string[]; signedIn?: boolean } {
  const { name } = server;
  if (!("url" in server)) return { name, command: [server.command, ...server.args] };
  return { name, url: showAddress(server.url), signedIn: server.oauth && server.oauth.tokens !== undefined };
}

export function listServers(command: Command): void {
  const servers = serverStore(home()).read().map(summaryOf);
  const lines = servers.map(({ name, url, command: words = [], signedIn }) => {
    const line = words.map((word) => (/^[\w@%+=:,./\\-]+$/.test(word) ? word : quote(word))).join(" ");
    return `${name} ${url ?? `-- ${line}`}${signedIn === undefined ? "" : signedIn ? " (signed in)" : " (signed out)"}`;
  });
  print(command, lines.join("\n") || "(no saved servers; add one with: handeye client connect NAME URL)", { servers });
}

export async function removeServer(command: Command): Promise<void> {
  const { name } = savedServer(home(), command.args[0] as string);
  await serverStore(home()).change((servers) => servers.filter((server) => server.name !== name));
  print(command, `removed ${name}`, { name });
}
