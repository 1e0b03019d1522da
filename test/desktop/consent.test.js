import { once } from "node:events";
import { rmSync } from "node:fs";
import path from "node:path";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { heard, useDesktop } from "../support/desk.ts";
import { verdicts } from "../support/handeye.ts";
import { resultOf } from "../support/macros.ts";
import { eventually, processesWhose, processesWith } from "../support/processes.ts";
import { click } from "../support/web.ts";

const desk = useDesktop({}, { allowsAll: false });

beforeEach(() => rmSync(path.join(desk.user.home, "applications.json"), { force: true }));

const TITLE = "Salary 4711";
const ERAS = { "2025-11-25": {}, "2026-07-28": { versionNegotiation: { mode: { pin: "2026-07-28" } } } };

const isShown = (title) =>
  eventually(async () => expect((await desk.user.cli(["list-targets"])).stdout).toContain(title));

async function startWindow() {
  const program = desk.startWorkbench(TITLE);
  await isShown(TITLE);
  return program;
}

/** A client whose user gives these answers, in turn. */
async function clientAnswering(actions, options) {
  const agent = await desk.user.mcp({ clientOptions: { capabilities: { elicitation: {} }, ...options } });
  const questions = [];
  agent.client.setRequestHandler("elicitation/create", ({ params }) => {
    const action = actions[questions.push(params.message) - 1];
    return typeof action === "boolean" ? { action: "accept", content: { allow: action } } : { action };
  });
  return { ...agent, questions };
}

test("a window that is not allowed is listed by its application, and the reply gives the command", async () => {
  const { reports } = await startWindow();
  const { text } = await desk.call("list_targets");
  const [, id] = /\[(w\d+)\] window of "Workbench.py" \(needs the user's consent/.exec(text);
  const attempts = [
    await desk.call("open", { target: id }),
    await desk.call("screenshot", { target: id }),
    await desk.call("close", { target: id }),
    await desk.call("run_macro", { script: `uiv.use("${id}"); return uiv.snapshot()` }),
  ];
  for (const reply of attempts)
    expect(reply).toMatchObject({
      isError: true,
      images: [],
      text: expect.stringContaining("handeye allow workbench-py"),
    });
  const guess = await desk.call("open", { target: "Salary" });
  expect(guess.text).toMatch(/No target has the id or title.*\n.*listed without titles/s);
  expect([text, ...attempts.map((reply) => reply.text)].join()).not.toMatch(/4711|Erase/);

  await desk.user.cli(["allow", "workbench-py"]);
  await desk.call("open", { target: "Salary" });
  await desk.act(click("Live"));
  await heard(reports, ["done"]);

  expect((await desk.user.cli(["allow", "--list"])).stdout).toBe('allowed "workbench-py"');
  await desk.user.cli(["allow", "--remove", "Workbench.py"]);
  expect((await desk.act(click("Live"))).text).toContain("handeye allow workbench-py");
  expect((await desk.call("list_targets")).text).not.toContain("4711");
  expect(reports).toEqual(["done"]);
});

test.each(Object.keys(ERAS))(
  "a client of %s asks its user once, and the answer holds for other clients",
  async (era) => {
    const { reports } = await startWindow();
    const agent = await clientAnswering(["cancel", true], ERAS[era]);
    expect((await agent.call("open", { target: TITLE })).text).toContain("handeye allow workbench-py");
    // The question comes in mid-run, and what the script has done before it is not done again.
    const script = `uiv.csv.append("${era}", ["ran"]); uiv.use("${TITLE}"); uiv.page.click('button "Live"'); return uiv.csv.read("${era}")`;
    expect(resultOf(await agent.call("run_macro", { script }))).toEqual([["ran"]]);
    expect(verdicts(await agent.act(click("Sort")))).toEqual(["changed"]);
    expect(agent.questions).toEqual(Array(2).fill(expect.stringContaining('application "Workbench.py"')));
    await heard(reports, ["done"]);
    expect((await desk.call("open", { target: TITLE })).text).toContain('button "Live"');
  },
);

test("an application is started only once it is allowed, and a refusal is remembered", async () => {
  const started = () =>
    processesWith("galculator").filter(({ pid }) => processesWhose(`DISPLAY=${desk.env.DISPLAY}`).includes(pid));
  const agent = await clientAnswering([false]);
  for (let tries = 0; tries < 2; tries++)
    expect((await agent.call("open", { app: "galculator" })).text).toMatch(/has refused .*handeye allow galculator$/);
  expect([agent.questions.length, started()]).toEqual([1, []]);
  await desk.user.cli(["allow", "galculator"]);
  expect((await agent.call("open", { app: "galculator" })).text).toContain("via tree");
  expect((await desk.call("list_targets")).text).toContain('window "galculator"');
  await agent.call("close");
});

test.each(Object.keys(ERAS))(
  "a form that a client of %s declines is not shown again, nor stored as an answer",
  async (era) => {
    const agent = await clientAnswering(["decline"], ERAS[era]);
    for (let tries = 0; tries < 2; tries++)
      expect((await agent.call("open", { app: "galculator" })).text).toContain("handeye allow galculator");
    expect([agent.questions.length, (await desk.user.cli(["allow", "--list"])).stdout]).toEqual([
      1,
      expect.stringContaining("(none"),
    ]);
  },
);

test("allow names a slip, and removes an application under any of its names", async () => {
  expect((await desk.user.cli(["allow", "mouspad"])).stdout).toContain("no application of that name");
  expect((await desk.user.cli(["allow", "xterm"])).stderr).toContain("is a terminal");
  for (const name of ["Text Editor", "gnome-text-editor"]) await desk.user.cli(["allow", name]);
  await desk.user.cli(["allow", "--remove", "Text", "Editor"]);
  expect((await desk.user.cli(["allow", "--list"])).stdout).toBe('allowed "mouspad"');
});

test("a terminal and the whole screen need full, even with every application allowed", async () => {
  const terminal = desk.start("xterm", ["-T", "token-4711"]);
  onTestFinished(() => terminal.kill() && once(terminal, "exit"));
  await isShown("token-4711");
  await desk.user.cli(["allow", "--all"]);
  const agent = await clientAnswering([true]);
  const { text } = await agent.call("list_targets");
  expect(text).toContain('window of "XTerm" (needs HANDEYE_DESKTOP=full)');
  expect(text).not.toContain("4711");
  for (const [tool, args] of [
    ["snapshot", { target: "XTerm" }],
    ["screenshot", { target: "screen" }],
    ["open", { app: "xterm" }],
    ["run_macro", { script: "uiv.shot.desktop()" }],
  ])
    expect(await agent.call(tool, args), tool).toMatchObject({
      images: [],
      text: expect.stringContaining("HANDEYE_DESKTOP=full"),
    });
  expect(agent.questions).toEqual([]);
});

test("setup allows nothing unless it is told to", async () => {
  expect((await desk.user.cli(["setup", "--no-ocr"])).stdout).toContain("To allow them all: handeye allow --all");
  expect((await desk.user.cli(["allow", "--list"])).stdout).toContain("(none");
  await desk.user.cli(["setup", "--no-ocr", "--allow-all"]);
  expect((await desk.user.cli(["allow", "--list"])).stdout).toBe("allowed every application but terminals");
});

test("selftest needs no consent for its own window", async () => {
  expect((await desk.call("selftest")).text).toMatch(/window keyboard: ok[\s\S]*ALL OK$/);
});
