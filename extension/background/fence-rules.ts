/** The rules of the fence. They know a request only by its tab and by the host of the page or worker that made it. */

import { commonHosts, splitHostPattern } from "../../src/core/hosts.ts";

type Rule = chrome.declarativeNetRequest.Rule;
type Condition = Rule["condition"];

export interface TabFence {
  hosts: string[];
  /** The hosts of the frames that the tab had before it was fenced. */
  framed: string[];
  /** The tab's id, if the rules hold for its own requests too. */
  popup?: number;
}

/** The higher one wins. */
const PRIORITIES = { anyMaker: 1, usersMaker: 2, listedMaker: 3, listedHost: 4 };
const NETWORK = "^(http|ws)s?:";
const SCHEMES_OF_PORT: Record<string, string> = { 80: "(http|ws)", 443: "(https|wss)" };

function addressesOf(pattern: string): string[] {
  const { name, port, isWildcard } = splitHostPattern(pattern);
  const host = `://([^/]*@)?${isWildcard ? "[^/@]*\\." : ""}${name.replace(/[.[\]]/g, "\\$&")}\\.?`;
  const schemes = SCHEMES_OF_PORT[port ?? ""];
  return [`^[a-z]+${host}${port ? `:${port}` : "(:[0-9]+)?"}/`, ...(schemes ? [`^${schemes}${host}/`] : [])];
}

/** A rule for a domain holds for its subdomains too. */
const isUnder = (name: string, domain: string): boolean => name === domain || name.endsWith(`.${domain}`);

/** The top-level domain of a name, or the whole of an IP address. */
const endingOf = (host: string): string => /\.([a-z][^.]*\.?)$/.exec(host)?.[1] ?? host;

const unique = (texts: string[]): string[] => [...new Set(texts)];

export function fenceRules(fences: TabFence[], sparedTabs: number[], usersHosts: string[]): Rule[] {
  if (fences.length === 0) return [];
  const resourceTypes = Object.values(chrome.declarativeNetRequest.ResourceType);
  const rules = new Map<string, Omit<Rule, "id">>();
  const add = (type: "block" | "allow", priority: number, condition: Condition): void => {
    const rule = { priority, action: { type }, condition: { resourceTypes, excludedTabIds: sparedTabs, ...condition } };
    rules.set(JSON.stringify(rule), rule);
  };
  const allow = (lists: string[][], priority: number, makers?: Condition): void => {
    for (const regexFilter of commonHosts(lists).flatMap(addressesOf))
      add("allow", priority, { regexFilter, ...makers });
  };
  const lists = fences.map(({ hosts, framed }) => ({
    hosts,
    makers: unique([...hosts.map((pattern) => splitHostPattern(pattern).name), ...framed]),
  }));

  // A sandboxed frame or a data: worker has no host, so only a rule that names no maker holds for it.
  add("block", PRIORITIES.anyMaker, { regexFilter: NETWORK });
  allow(
    fences.map(({ hosts }) => hosts),
    PRIORITIES.usersMaker,
  );
  // No condition says "any maker that has a host", and top-level domains come closest.
  const endings = unique(usersHosts.map(endingOf));
  if (endings.length > 0) add("allow", PRIORITIES.usersMaker, { initiatorDomains: endings });

  for (const { hosts, makers } of lists) {
    const mayBeListed = (host: string): boolean =>
      makers.some((maker) => isUnder(maker, host)) ||
      hosts.some((pattern) => splitHostPattern(pattern).isWildcard && isUnder(host, splitHostPattern(pattern).name));
    const unlisted = usersHosts.filter((host) => makers.some((maker) => isUnder(host, maker)) && !mayBeListed(host));
    const condition = { initiatorDomains: makers, ...(unlisted.length > 0 && { excludedInitiatorDomains: unlisted }) };
    // Where two clients' lists share a site, its workers serve both.
    const sharing = lists.filter((other) =>
      other.makers.some((theirs) => makers.some((ours) => isUnder(ours, theirs) || isUnder(theirs, ours))),
    );
    add("block", PRIORITIES.listedMaker, { regexFilter: NETWORK, ...condition });
    allow(
      sharing.map((list) => list.hosts),
      PRIORITIES.listedHost,
      condition,
    );
  }
  for (const { hosts, popup } of fences)
    if (popup !== undefined) allow([hosts], PRIORITIES.listedHost, { tabIds: [popup], excludedTabIds: undefined });
  return [...rules.values()].map((rule, i) => ({ id: i + 1, ...rule }));
}
