import { existsSync, readdirSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call, startExample } from "../support/apps.ts";
import { createUser, verdicts } from "../support/handeye.ts";
import { click, type } from "../support/web.ts";

let user;
let app;
let agent;
/** The user at the web UI. */
let person;
beforeAll(async () => {
  user = createUser();
  app = await startExample(user);
  [agent, person] = await Promise.all([user.mcp(), user.mcp({ name: "person" })]);
  await person.open(app.url);
  await agent.call("open", { target: "Chat Workspace" });
});
afterAll(async () => {
  await app.stop();
  await user.dispose();
});

const shows = async (text) => expect((await person.call("wait", { text })).isError).toBe(false);
const resultOf = ({ text }) => JSON.parse(/^result: (.*)/m.exec(text)[1]);

test("the recipe: list, open, read the transcript", async () => {
  expect((await agent.call("list_targets")).text).toContain(
    '(version "1.0.0", bridge version 2, reachable, 10 actions)',
  );
  const { id } = resultOf(await agent.act(call("session.list"))).find(({ title }) => /migration/.test(title));
  const reply = await agent.act(call("session.open", { id }), call("session.read_transcript"));
  expect(resultOf(reply)).toEqual(app.stored(id).messages);
  await shows("Move the orders table on Saturday night");
});

test("a session is made, renamed, written in and stopped, on screen and on disk", async () => {
  const { id } = resultOf(await agent.act(call("session.create", { title: "Draft" })));
  const text = `<b>Grüße</b> ${"and so on ".repeat(100)}`;
  const reply = await agent.act(call("session.rename", { id, title: "Plans" }), call("composer.set_text", { text }));
  expect(reply.text).toContain('~ action composer.send() "Send the composer\'s text"\n');
  await shows("Plans");
  await agent.act(call("composer.send"));
  await shows("You wrote: <b>Grüße</b>");
  expect(verdicts(await agent.act(call("composer.stop"), call("route.go", { to: "settings" })))).toEqual([
    "changed",
    "changed",
  ]);
  const { title, messages } = app.stored(id);
  expect([title, messages[0].text, messages[1].text.length < text.length]).toEqual(["Plans", text, true]);
  await shows("Sessions are stored in");
});

test("what the person has typed meanwhile is not sent unseen", async () => {
  await agent.act(call("session.open", { id: "s1" }), call("composer.set_text", { text: "Ship it" }));
  await shows("Ship it");
  await person.act(type("Message", "Do not ship"));
  const reply = await agent.act(call("composer.send"));
  expect(reply.text).toMatch(/failed \(not delivered: the app has changed[\s\S]*"composer" = "Do not ship"/);
  expect(app.stored("s1").messages).toHaveLength(2);
});

test("deleting waits for the person, whatever the caller says", async () => {
  const step = call("session.delete", { id: "s1" }, { confirm: true });
  expect((await agent.act(step)).text).toContain("pending (the app is waiting for the user's confirmation");
  await person.act(click("Refuse"));
  expect((await agent.call("wait")).text).toContain("the user has declined it");
  expect(readdirSync(app.folder)).toContain("s1.json");

  await user.cli(["open", "--app", "Chat Workspace"]);
  expect((await user.cli(["call", "session.delete", "id=s1"])).status).toBe(3);
  await person.act(click("Allow"));
  expect(await user.cli(["wait"])).toMatchObject({ status: 0, stdout: expect.stringContaining("delete: changed") });
  expect(readdirSync(app.folder)).not.toContain("s1.json");
  expect((await person.call("wait", { gone: "Release notes" })).isError).toBe(false);
});

test("the shell converts key=value by the schema, and --json has the result", async () => {
  await user.cli(["snapshot"]);
  expect((await user.cli(["call", "session.rename", "id=s2", "title=2027"])).status).toBe(0);
  expect(app.stored("s2").title).toBe("2027");
  await user.cli(["call", "session.open", '{"id":"s2"}']);
  const { stdout } = await user.cli(["call", "session.read_transcript", "last=1", "--json"]);
  expect(JSON.parse(stdout).steps[0].result).toEqual([{ from: "assistant", text: "Noted." }]);
  expect((await user.cli(["call", "session.read_transcript", "last=few"])).stdout).toContain(
    "must be of the type integer",
  );
});

test("calls are recorded, and a macro makes them after a restart", async () => {
  const recorder = await user.mcp({ name: "recorder" });
  await recorder.call("open", { target: "Chat Workspace" });
  await recorder.act(call("session.create", { title: "Daily" }), call("composer.set_text", { text: 'Say "hi"' }));
  const { text } = await recorder.call("macros", { do: "record", name: "daily" });
  expect(text).toContain('uiv.call("session.create", {"title":"Daily"});');
  await app.stop();
  app = await startExample(user);
  expect((await user.cli(["run", "daily"])).status).toBe(0);
  const made = readdirSync(app.folder).map((name) => app.stored(name.replace(".json", "")));
  expect(made.filter(({ title, draft }) => title === "Daily" && draft === 'Say "hi"')).toHaveLength(2);
});

test("a macro gets results, waits for the person, and ends at a failure", async () => {
  await person.open(app.url);
  const script = `uiv.use("Chat Workspace");
    const { id } = uiv.call("session.list").find(({ title }) => title === "2027");
    uiv.log(uiv.actions().filter((action) => action.needsConfirmation).map(({ name }) => name).join());
    uiv.call("session.delete", { id });
    uiv.call("session.open", { id });
    uiv.call("session.create", { title: "Never" });`;
  const lines = [];
  const running = agent.call("run_macro", { script }, { onprogress: ({ message }) => lines.push(message) });
  await expect.poll(() => lines.join(), { timeout: 10_000 }).toContain("session.delete: pending");
  await person.act(click("Allow"));
  const reply = await running;
  expect(reply.text).toMatch(/: "session\.delete"\n[\s\S]*session\.delete: changed[\s\S]*There is no session s2/);
  expect([reply.isError, existsSync(`${app.folder}/s2.json`)]).toEqual([true, false]);
  expect((await agent.act(call("session.list"))).text).not.toContain("Never");
});
