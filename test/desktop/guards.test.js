import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { heard, useDesktop, WORKBENCH } from "../support/desk.ts";
import { startDesktop } from "../support/desktop.ts";
import { createUser, idOf, verdicts } from "../support/handeye.ts";
import { eventually, processesWhose, processesWith } from "../support/processes.ts";
import { click, press, type } from "../support/web.ts";

const desk = useDesktop();

async function asAnother(env, work) {
  const user = createUser(env);
  try {
    await work(user);
  } finally {
    await user.dispose();
  }
}

describe("what an MCP client may do", () => {
  test("with HANDEYE_DESKTOP=windows, a terminal can be read, and takes input only from the user's own shell", async () => {
    const file = path.join(desk.root, "typed.txt");
    const terminal = desk.start("xterm", ["-T", "Shell", "-e", "sh", "-c", `cat > ${file}`]);
    onTestFinished(() => terminal.kill());
    const agent = await desk.user.mcp({ env: { HANDEYE_DESKTOP: "windows" } });
    await eventually(async () => expect((await agent.call("open", { target: "Shell" })).isError).toBe(false));
    const refusal = await agent.act(type(undefined, "from a model\n"));
    expect(refusal.text).toMatch(/failed \(not delivered: input to a terminal .*HANDEYE_DESKTOP=full/);
    await desk.user.cli(["open", "--target", "Shell"]);
    await desk.user.cli(["type", "from a person\n"]);
    await expect.poll(() => readFileSync(file, "utf8")).toBe("from a person\n");
  });

  test("with HANDEYE_DESKTOP=windows, the whole screen can be seen, and takes no input", async () => {
    const { reports } = await desk.workbench();
    const agent = await desk.user.mcp({ env: { HANDEYE_DESKTOP: "windows" } });
    expect((await agent.call("list_targets")).text).toMatch(/window "Workbench"[\s\S]*window "Whole screen"/);
    expect((await agent.call("open", { target: "Whole screen" })).text).toMatch(/via ocr[\s\S]*"Launch"/);
    expect((await agent.act(click("Launch"))).text).toMatch(/input to the whole screen .*HANDEYE_DESKTOP=full/);
    expect(reports).toEqual([]);
  });

  test("a key that the desktop itself would take is refused", async () => {
    await desk.workbench();
    expect((await desk.act(press("Alt+F2"))).text).toContain("goes to the desktop and not to this window");
  });

  test.each(["touch made.txt", "/usr/bin/mousepad", "mousepad; touch made.txt", "sh"])(
    "%j is no application's name",
    async (app) => {
      expect((await desk.call("open", { app })).text).toContain("No installed application is called");
      expect(existsSync(path.join(desk.user.cwd, "made.txt"))).toBe(false);
    },
  );

  test("with the desktop off, no window is listed or started", async () => {
    await desk.workbench();
    const agent = await desk.user.mcp({ name: "fenced", env: { HANDEYE_DESKTOP: "off" } });
    expect((await agent.call("list_targets")).text).not.toContain("Workbench");
    expect((await agent.call("open", { app: "mousepad" })).text).toContain("HANDEYE_DESKTOP is off");
    expect((await agent.call("open", { target: "Workbench" })).isError).toBe(true);
  });
});

describe("trouble", () => {
  test("a hung application gets no further input, and other windows go on", async () => {
    const other = desk.startWorkbench("Bystander");
    const { page } = await desk.workbench();
    const impatient = await desk.user.mcp({ env: { HANDEYE_TIMEOUT_MS: "3000" } });
    await impatient.call("open", { target: "Workbench" });
    expect(await impatient.act(click("Hang"))).toMatchObject({
      isError: true,
      text: expect.stringContaining("failed (delivered: the application has not answered since"),
    });
    expect((await desk.act(click(idOf(page, '"Live"')))).text).toMatch(/failed \(not delivered: .*does not answer/);
    await desk.take("Bystander");
    expect(verdicts(await desk.act(click("Live")))).toEqual(["changed"]);
    await heard(other.reports, ["done"]);
  });

  test("a hung application with no tree is not changed by the look of its pressed button", async () => {
    await desk.workbench("Blind", [], { NO_AT_BRIDGE: "1" });
    const impatient = await desk.user.mcp({ env: { HANDEYE_TIMEOUT_MS: "3000" } });
    await impatient.call("open", { target: "Blind" });
    expect((await impatient.act(click('"Hang"'))).text).toContain(
      "failed (delivered: the application has not answered",
    );
  });

  test("a very large tree is cut, and the snapshot says so", async () => {
    await desk.workbench("Workbench", ["crowd"]);
    expect((await desk.call("snapshot", { find: "Live" })).text).toMatch(/button "Live"[\s\S]*a part is left out/);
  });

  test("a crash is told by the step that caused it", async () => {
    await desk.workbench();
    expect((await desk.act(click("Crash"), click("Live"))).text).toMatch(
      /^1\. .*the window closed[\s\S]*2\. .*not delivered/,
    );
  });

  test("the crash of an application that Handeye started is an error", async () => {
    const entries = path.join(desk.user.env.HOME, ".local", "share", "applications");
    mkdirSync(entries, { recursive: true });
    const entry = `[Desktop Entry]\nType=Application\nName=Brittle\nExec=/usr/bin/python3 "${WORKBENCH}" Brittle\n`;
    writeFileSync(path.join(entries, "brittle.desktop"), entry);
    await desk.call("open", { app: "Brittle" });
    expect(await desk.act(click("Crash"))).toMatchObject({
      isError: true,
      text: expect.stringContaining("failed (delivered: the application crashed (SIGABRT)"),
    });
  });

  test("a step on a window that has vanished is not delivered", async () => {
    const { child, page } = await desk.workbench();
    child.kill("SIGKILL");
    await eventually(() => expect(() => desk.run("xdotool", "search", "--name", "Workbench")).toThrow());
    const reply = await desk.act(click(idOf(page, '"Live"')));
    expect(reply.isError).toBe(true);
    expect(reply.text).toMatch(/was closed/);
  });

  test("a new window is not taken for a closed one of its id, which a busy window manager still lists", async () => {
    const { child } = await desk.workbench("Old");
    desk.manager.kill("SIGSTOP");
    try {
      child.kill("SIGKILL");
      await once(child, "exit");
      desk.startWorkbench("New");
      await eventually(() => expect(desk.run("xwininfo", "-root", "-children")).toContain('"New"'));
      expect((await desk.call("list_targets")).text).not.toMatch(/window "(Old|New)"/);
    } finally {
      desk.manager.kill("SIGCONT");
    }
    expect((await desk.take("New")).text).toContain('button "Live"');
  });

  test("windows are still listed when the window manager has ended", async () => {
    const desktop = await startDesktop();
    onTestFinished(desktop.stop);
    desktop.manager.kill();
    await once(desktop.manager, "exit");
    desktop.start("xterm", ["-T", "Bare"]);
    await asAnother(desktop.env, (user) =>
      eventually(async () => expect((await user.cli(["list-targets"])).stdout).toContain('window "Bare"')),
    );
  });

  test("a killed helper is replaced, and the browser carries on", async () => {
    await desk.open("data:text/html,<title>Kept</title>");
    const { reports } = await desk.workbench();
    const own = processesWhose(`DISPLAY=${desk.env.DISPLAY}`);
    const [helper] = processesWith("dist/desktop.js").filter(({ pid }) => own.includes(pid));
    process.kill(helper.pid, "SIGKILL");
    await desk.take("Workbench");
    expect(verdicts(await desk.act(click("Live")))).toEqual(["changed"]);
    await heard(reports, ["done"]);
    expect((await desk.call("open", { target: "Kept" })).text).toMatch(/^\[t\d+\] tab "Kept"/);
  });

  test("with no display, windows are refused with the fix, and tabs work", () =>
    asAnother({}, async (user) => {
      const agent = await user.mcp();
      expect((await agent.call("open", { app: "mousepad" })).text).toContain("There is no display. Run handeye setup");
      expect((await agent.open("data:text/html,Hello")).text).toContain("Hello");
    }));
});

test("a client that strips the environment finds the desktop that setup ran on", () =>
  asAnother({}, async (user) => {
    const { reports } = await desk.workbench();
    await user.cli(["setup", "--no-ocr", "--allow-all"], { env: { ...desk.env, HOME: user.root } });
    const agent = await user.mcp();
    expect((await agent.call("open", { target: "Workbench" })).text).toContain("via tree");
    expect(verdicts(await agent.act(click("Live")))).toEqual(["changed"]);
    await heard(reports, ["done"]);
  }));

test("selftest tries each part on a window of its own, and closes that", async () => {
  const { text } = await desk.call("selftest");
  for (const part of ["capture", "window mouse", "window keyboard", "tree", "ocr", "image"])
    expect(text).toMatch(new RegExp(`${part}.*: ok`, "i"));
  expect(text).toMatch(/desktop: ok[\s\S]*SELFTEST: ALL OK$/);
  await expect.poll(async () => (await desk.call("list_targets")).text).not.toMatch(/self-?test/i);
});
