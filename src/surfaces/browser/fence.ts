/**
 * Keeps a browser to a list of hosts, below the level of requests: WebSockets, workers and connections made in
 * advance pass no interception. Every other host is sent to a proxy that cannot exist.
 */

import type { Protocol } from "devtools-protocol";
import type { Session } from "./cdp/connection.ts";

/** Nothing can listen on port 0. */
const NO_PROXY = "http://127.0.0.1:0";

/** Without its first rule, the browser would exempt every loopback address. */
const bypassList = (hosts: string[]): string => ["<-loopback>", ...hosts].join(";");

export function fenceFlags(hosts: string[] | undefined): string[] {
  if (!hosts) return [];
  return [
    `--proxy-server=${NO_PROXY}`,
    `--proxy-bypass-list=${bypassList(hosts)}`,
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  ];
}

/** For a private window with a list of its own. */
export function fenceOptions(hosts: string[] | undefined): Protocol.Target.CreateBrowserContextRequest {
  return hosts ? { proxyServer: NO_PROXY, proxyBypassList: bypassList(hosts) } : { proxyServer: "direct://" };
}

/** All that can be done for a tab whose browser has no fence: its WebSockets and peer connections find no network. */
export function fenceSockets(session: Session, hosts: string[]): Promise<unknown> {
  const rule = (host: string, offline: boolean): Protocol.Network.NetworkConditions => {
    const [, name = "", port = "*"] = /^(.*?)(?::(\d+))?$/.exec(host) ?? [];
    const urlPattern = `ws{s}?://${name.replaceAll(":", "\\:")}:${port}/*`;
    return { urlPattern, offline, latency: 0, downloadThroughput: -1, uploadThroughput: -1 };
  };
  return session.send("Network.emulateNetworkConditionsByRule", {
    matchedNetworkConditions: [...hosts.map((host) => rule(host, false)), rule("*", true)],
    blockP2P: true,
  });
}

/**
 * A tab's debugger never sees shared workers, so it cannot block their requests. Sites test for this class before
 * they use it, since Chrome for Android long had none.
 */
export function denySharedWorkers(session: Session): Promise<unknown> {
  const source = "delete window.SharedWorker";
  return session.send("Page.addScriptToEvaluateOnNewDocument", { source, runImmediately: true });
}
