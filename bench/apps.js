/** A declared action and its outcome, beside OpenWork's own MCP server, on the same bridges. */

import path from "node:path";
import { encode } from "gpt-tokenizer";
import { call, startExample, startOfficialClient } from "../test/support/apps.ts";
import { createUser } from "../test/support/handeye.ts";
import { openWorkFile, startOpenWork } from "../test/support/openwork.ts";
import { median, table } from "./report.js";

/** Short turns, so that both meet the same load. */
const CALLS_IN_TURN = 10;
const TURNS_IN_ROUND = 10;

const openWork = (version) => async (user) => {
  const file = openWorkFile(user.root);
  const app = await startOpenWork({ file, version });
  const argsFor = (at) => ({ sessionId: `ses_${at + 1}` });
  return { title: "OpenWork", file, stop: app.quit, argsFor };
};

const APPS = {
  "The example app": async (user) => ({
    title: "Chat Workspace",
    file: path.join(user.home, "apps", "chat-workspace.json"),
    stop: (await startExample(user)).stop,
    argsFor: (at) => ({ id: `s${at + 1}` }),
  }),
  "OpenWork's stand-in, version 1": openWork(1),
  "OpenWork's stand-in, version 2": openWork(2),
};

async function measure(start, rounds) {
  const user = createUser();
  const app = await start(user);
  const [agent, official] = await Promise.all([user.mcp(), startOfficialClient(user, app.file)]);
  const ways = {
    ours: async (args) => [await agent.act(call("session.open", args))],
    theirs: async (args) => [
      await official.call("ui_execute_action", { actionId: "session.open", args }),
      await official.call("ui_snapshot"),
    ],
  };
  const samples = { ours: [], theirs: [] };
  try {
    // The first round warms up.
    for (let turn = -TURNS_IN_ROUND; turn < rounds * TURNS_IN_ROUND; turn++)
      for (const [name, way] of Object.entries(ways)) {
        await agent.call("open", { target: app.title });
        for (let count = 0; count < CALLS_IN_TURN; count++) {
          const args = app.argsFor(count % 2);
          const started = performance.now();
          const replies = await way(args);
          const ms = performance.now() - started;
          const text = replies.map((reply) => reply.text).join("\n");
          if (!text.includes(`/session/${Object.values(args)[0]}`)) throw new Error(`No new route in: ${text}`);
          if (turn >= 0) samples[name].push({ ms, tokens: encode(text).length });
        }
      }
  } finally {
    await Promise.all([official.close(), app.stop()]);
    await user.dispose();
  }
  const summary = (all) => ({ ms: median(all.map(({ ms }) => ms)), tokens: median(all.map(({ tokens }) => tokens)) });
  return [summary(samples.ours), summary(samples.theirs)];
}

export async function appTable(rounds) {
  const rows = [];
  for (const [name, start] of Object.entries(APPS)) {
    const [ours, theirs] = await measure(start, rounds);
    const cells = [ours, theirs].map(({ ms, tokens }) => `${ms.toFixed(1)} / ${tokens}`);
    rows.push([name, ...cells, (ours.ms / theirs.ms).toFixed(2), ours.ms <= theirs.ms ? "met" : "MISSED"]);
  }
  return table(
    ["ms / tokens", "Handeye: call", "openwork-ui-mcp: execute, snapshot", "Share of the time, at most 1", ""],
    rows,
  );
}
