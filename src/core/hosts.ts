/** A host pattern is `example.com`, `*.example.com` for its subdomains, or either with a port. */

const PATTERN = /^(?:[a-z][a-z+]*:\/\/)?(\*\.)?(\[[\da-f:.]+\]|[^\s/:*@?#\\;,<>]+)(?::(\d+))?\/?$/i;
const DEFAULT_PORTS: Record<string, string> = { "http:": "80", "ws:": "80", "https:": "443", "wss:": "443" };

/** The pattern as URLs spell it: in lower case and punycode. Gives nothing for text that is none. */
export function parseHostPattern(text: string): string | undefined {
  const [, wildcard = "", host, port] = PATTERN.exec(text.trim()) ?? [];
  if (!host || !URL.canParse(`http://${host}:${port ?? ""}`)) return undefined;
  const name = new URL(`http://${host}`).hostname.replace(/\.$/, "");
  if (!/^(\[[\da-f:]+\]|[\w-]+(\.[\w-]+)*)$/.test(name)) return undefined;
  return `${wildcard}${name}${port ? `:${Number(port)}` : ""}`;
}

export function fitsHosts(url: URL, patterns: readonly string[]): boolean {
  const name = url.hostname.replace(/\.$/, "");
  const spellings = [name, `${name}:${url.port || DEFAULT_PORTS[url.protocol]}`];
  return patterns.some((pattern) =>
    spellings.some((host) => (pattern.startsWith("*.") ? host.endsWith(pattern.slice(1)) : host === pattern)),
  );
}

export function isSameHostList(a: readonly string[] | undefined, b: readonly string[] | undefined): boolean {
  return a?.toSorted().join() === b?.toSorted().join();
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|\[::1\]|127(\.\d+){3})$/.test(hostname);
}
