/** Compares Handeye's roles and names with Chromium's own accessibility tree. */

import { once } from "node:events";
import path from "node:path";
import { WebSocket } from "ws";
import { createUser } from "../test/support/handeye.ts";
import { startOwnBrowser } from "../test/support/processes.ts";
import { servePages } from "./pages.js";
import { table } from "./report.js";

const COMPARED_ROLES = new Set(
  "button link checkbox radio switch textbox searchbox combobox slider spinbutton tab menuitem heading".split(" "),
);
/** Handeye cuts longer names. */
const NAME_COMPARED = 150;

const labelOf = (role, name) => `${role} ${JSON.stringify(name.replace(/[\s\u200b]+/g, "").slice(0, NAME_COMPARED))}`;

async function chromiumsLabels(endpoint, url) {
  const tabs = await (await fetch(`${endpoint}/json`)).json();
  const socket = new WebSocket(tabs.find((tab) => tab.url.startsWith(url)).webSocketDebuggerUrl);
  await once(socket, "open");
  socket.send(JSON.stringify({ id: 1, method: "Accessibility.getFullAXTree" }));
  const { nodes } = JSON.parse((await once(socket, "message"))[0]).result;
  socket.close();
  return nodes.flatMap(({ ignored, role, name }) => {
    const plainRole = role?.value.replace(/^doc-(noteref|backlink)$/, "link");
    return !ignored && COMPARED_ROLES.has(plainRole) ? labelOf(plainRole, name?.value ?? "") : [];
  });
}

async function ourLabels(agent) {
  const pages = [(await agent.call("snapshot", { full: true })).text];
  const count = Number(/\(page 1 of (\d+)/.exec(pages[0])?.[1] ?? 1);
  for (let page = 2; page <= count; page++) pages.push((await agent.call("snapshot", { full: true, page })).text);
  return [...pages.join("\n").matchAll(/^ *(?:\[\d+\] )?([a-z]+)(?: ("(?:[^"\\]|\\.)*"))?/gm)]
    .filter(([, role]) => COMPARED_ROLES.has(role))
    .map(([, role, name = '""']) => labelOf(role, JSON.parse(name)));
}

/** The entries of `list` that are left when each of `others` has taken away one like it. */
function without(list, others) {
  const left = [...list];
  for (const other of others) if (left.includes(other)) left.splice(left.indexOf(other), 1);
  return left;
}

export async function agreementTable(site) {
  const { form, swagger, functions, stdtypes } = servePages(site);
  const pages = { Form: form, "Swagger UI": swagger, "functions.html": functions, "stdtypes.html": stdtypes };
  const user = createUser();
  const browser = await startOwnBrowser(path.join(user.root, "browser"), "about:blank");
  try {
    const agent = await user.mcp({ env: { HANDEYE_CDP_URL: browser.endpoint } });
    const rows = [];
    for (const [name, { url }] of Object.entries(pages)) {
      await agent.open(url);
      const [ours, theirs] = [await ourLabels(agent), await chromiumsLabels(browser.endpoint, url)];
      const [missing, extra] = [without(theirs, ours), without(ours, theirs)];
      if (missing.length + extra.length > 0)
        console.error(name, { missing: missing.slice(0, 8), extra: extra.slice(0, 8) });
      const same = theirs.length - missing.length;
      rows.push([name, theirs.length, `${same} (${((100 * same) / theirs.length).toFixed(1)}%)`, extra.length]);
    }
    return table(["Page", "In Chromium's tree", "Same role and name in ours", "Only in ours"], rows);
  } finally {
    await browser.stop();
    await user.dispose();
  }
}
