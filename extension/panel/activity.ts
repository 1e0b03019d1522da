/** The tabs that agents see, and the log of their calls. */

import type { Work } from "../../src/core/extension.ts";
import type { SeenTab } from "../messages.ts";
import { byId, make } from "./dom.ts";
import { on, state, tell } from "./hub.ts";

const ROWS_KEPT = 200;

function toneOf(line: string): string {
  const [, verdict = ""] = /^\d+\. (?:"(?:[^"\\]|\\.)*"|[^"])*?: (\w+)/.exec(line) ?? [];
  if (/^(failed|no_match)$/.test(verdict) || line.startsWith("error:")) return "bad";
  return /^(matched|changed)$/.test(verdict) ? "good" : verdict ? "doubt" : "";
}

function rowOf({ client, tool, startedAt, state: stage, lines }: Work): HTMLElement {
  const name = make("span", stage === "error" ? "bad" : "", make("b", "", tool), stage === "running" ? " …" : "");
  const head = make(
    "div",
    "row",
    make("small", "client", client),
    name,
    make("time", "", new Date(startedAt).toLocaleTimeString()),
  );
  return make("li", "", head, ...lines.map((line) => make("pre", toneOf(line), line)));
}

function tabRowOf({ id: tabId, title, isOwn }: SeenTab): HTMLElement {
  const button = make("button", "", isOwn ? "Take over" : "Unshare");
  button.ariaLabel = `${button.textContent} ${title}`;
  button.onclick = () => tell({ type: "share", tabId, isShared: false });
  return make("li", "row", make("span", "", title || "Loading…"), button);
}

/** Where the panel has a window of its own, that is the tab in front of the last browser window. */
async function tabInFront(): Promise<chrome.tabs.Tab | undefined> {
  const tabs = (await chrome.tabs.query({ active: true, windowType: "normal" })).toSorted(
    (a, b) => (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0),
  );
  const { id } = await chrome.windows.getCurrent();
  return tabs.find(({ windowId }) => windowId === id) ?? tabs[0];
}

export function showActivity(): void {
  const rows = new Map<string, HTMLElement>();
  const log = byId("log");
  let drawnTabs = "";
  on("work", ({ work }) => {
    const row = rowOf(work);
    if (rows.has(work.id)) rows.get(work.id)?.replaceWith(row);
    else log.prepend(row);
    rows.set(work.id, row);
    for (const [id, oldest] of [...rows].slice(0, -ROWS_KEPT)) if (rows.delete(id)) oldest.remove();
  });
  on("state", () => {
    // To draw them again would take the focus from a button among them.
    if (drawnTabs !== JSON.stringify(state.tabs)) byId("tabs").replaceChildren(...state.tabs.map(tabRowOf));
    drawnTabs = JSON.stringify(state.tabs);
  });
  byId("share").onclick = async () => {
    const tabId = (await tabInFront())?.id;
    if (tabId !== undefined) tell({ type: "share", tabId, isShared: true });
  };
}
