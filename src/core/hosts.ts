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

export function splitHostPattern(pattern: string): { name: string; port?: string; isWildcard: boolean } {
  const [, wildcard, name = "", port] = PATTERN.exec(pattern) ?? [];
  return { name, port, isWildcard: wildcard !== undefined };
}

/** The patterns of these lists that each of the lists allows in full. */
export function commonHosts(lists: readonly (readonly string[])[]): string[] {
  const includes = (wider: string, narrower: string): boolean => {
    const [outer, inner] = [splitHostPattern(wider), splitHostPattern(narrower)];
    const isSame = outer.name === inner.name && outer.isWildcard === inner.isWildcard;
    const isBelow = outer.isWildcard && inner.name.endsWith(`.${outer.name}`);
    return (isSame || isBelow) && (outer.port === undefined || outer.port === inner.port);
  };
  return [...new Set(lists.flat())].filter((pattern) =>
    lists.every((list) => list.some((each) => includes(each, pattern))),
  );
}

export function isSameHostList(a: readonly string[] | undefined, b: readonly string[] | undefined): boolean {
  return a?.toSorted().join() === b?.toSorted().join();
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|\[::1\]|127(\.\d+){3})$/.test(hostname);
}
