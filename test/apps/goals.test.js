import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startExample } from "../support/apps.ts";
import { statusOf, stepsOf, usePilot } from "../support/pilot.ts";

const pilot = usePilot();
let app;
beforeAll(async () => {
  app = await startExample(pilot.user);
});
afterAll(() => app.stop());

function calling(elements, label, args) {
  const target = elements.find((element) => element.label === label)?.index;
  return target ? { operation: "CALL", target, text: JSON.stringify(args) } : { operation: "BLOCKED" };
}

function readsMigration({ page, elements }) {
  if (page.text.includes("Saturday night")) return { operation: "DONE", evidence: "on Saturday night" };
  if (page.text.includes("title: Database migration")) return calling(elements, "session.read_transcript");
  const [, id] = /"id":"(\w+)","title":"Database migration"/.exec(page.text) ?? [];
  return id ? calling(elements, "session.open", { id }) : calling(elements, "session.list");
}

test.each(["Jev", "a text model"])("with %s, a goal is met by calls, and replayed", async (decider) => {
  const agent = decider === "Jev" ? pilot : pilot.chat;
  const goal = `What did I say in the migration session? (${decider})`;
  const browse = async () => {
    await agent.call("open", { target: "Chat Workspace" });
    await agent.act({ do: "call", on: "route.go", args: { to: "home" } });
    pilot.models.reset();
    pilot.models.mind = readsMigration;
    return agent.call("browse", { goal });
  };
  const first = await browse();
  expect([statusOf(first), ...stepsOf(first)]).toEqual([
    "done",
    "call session.list: changed",
    'call session.open {"id":"s2"}: changed',
    "call session.read_transcript: changed",
  ]);
  expect(first.text).toContain(`result: ${JSON.stringify(app.stored("s2").messages)}`);
  expect(stepsOf(await browse()).map((step) => step.endsWith("remembered"))).toEqual([true, true, true]);
  expect(pilot.models.requests).toHaveLength(1);
});

test("an action that needs confirmation is never offered", async () => {
  await pilot.call("open", { target: "Chat Workspace" });
  pilot.models.mind = ({ elements }) => calling(elements, "session.delete", { id: "s1" });
  const reply = await pilot.call("browse", { goal: "Remove the release notes" });
  expect(reply.text).toMatch(/^status: blocked.*\nreason: confirmation\nhint: .*call it with act/);
  expect(pilot.models.requests.map(({ raw }) => raw).join()).not.toContain("session.delete");
  expect(app.stored("s1").title).toBe("Release notes");
});

const page = (annotations = "{}") => `${"<a href=/other>Other</a> ".repeat(300)}<p id=out></p><script>
  const stop = new AbortController();
  const declare = (annotations, signal) => document.modelContext.registerTool({ name: "subscribe", description: "Join the list",
    inputSchema: { type: "object", properties: { email: { type: "string" } }, required: ["email"] }, annotations,
    async execute({ email }) { await report(email); return "Welcome aboard"; } }, { signal });
  declare(${annotations}, stop.signal);
  fetch("/turn").then(({ ok }) => ok && (stop.abort(), declare({ consequentialHint: true }), report("turned")));</script>`;
const subscribes = ({ page, elements }) =>
  page.text.includes("Welcome aboard")
    ? { operation: "DONE", evidence: "Welcome aboard" }
    : calling(elements, "subscribe", { email: "ada@example.com" });

test("a page's tools come before its elements, and their arguments are not stored", async () => {
  const reply = await pilot.browse("Sign ada@example.com up", page(), subscribes, { agent: pilot.chat });
  expect([statusOf(reply), pilot.reports]).toEqual(["done", ["ada@example.com"]]);
  const [rules, question] = pilot.models.requests[0].body.messages;
  expect(rules.content).toContain("call it rather than click");
  expect(JSON.parse(question.content).elements[0]).toMatchObject({ meaning: '(email: string) "Join the list"' });
  const runs = path.join(pilot.user.home, "runs");
  expect(
    readdirSync(runs)
      .map((name) => readFileSync(path.join(runs, name), "utf8"))
      .join(),
  ).not.toContain("ada@");
});

test("a consequential tool is not called, also if it became one while the model thought", async () => {
  expect(statusOf(await pilot.browse("Join", page("{ consequentialHint: true }"), subscribes))).toBe("blocked");
  let turn;
  pilot.site.route("/turn", (response) => {
    turn = response;
  });
  await pilot.show(page());
  pilot.models.intercept = async () => {
    turn.end();
    await expect.poll(() => pilot.reports).toContain("turned");
  };
  const reply = await pilot.call("browse", { goal: "Join with ada@example.com" });
  expect(stepsOf(reply)[0]).toContain("not delivered: it needs confirmation");
  expect(pilot.reports).toEqual(["turned"]);
});
