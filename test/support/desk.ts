import type { ChildProcess, SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { type Desktop, startDesktop } from "./desktop.ts";
import { type Agent, createUser, type Env, type Reply, type User } from "./handeye.ts";
import { present } from "./present.ts";
import { eventually } from "./processes.ts";

type Command = [command: string, args?: string[], options?: SpawnOptions & { printsJson?: boolean }];

interface Program {
  child: ChildProcess;
  reports: unknown[];
}

export interface Desk extends Desktop, Agent {
  user: User;
  show(title: string, ...program: Command): Promise<Program & { page: Reply }>;
  take(title: string): Promise<Reply>;
  startWorkbench(title: string, flags?: string[], env?: Env): Program;
  workbench(title?: string, flags?: string[], env?: Env): Promise<Program & { page: Reply }>;
}

export const WORKBENCH = fileURLToPath(new URL("workbench.py", import.meta.url));

/** Waits until an application has printed exactly these facts. */
export const heard = (reports: unknown[], facts: unknown[]) =>
  expect.poll(() => reports, { timeout: 5000 }).toEqual(facts);

/** Gives a test file one X11 desktop, and a real MCP client on it. By default its user has allowed every application. */
export function useDesktop(extraEnv: Env = {}, { allowsAll = true } = {}) {
  // It is filled in before the first test.
  const desk = {} as Desk;
  const programs: ChildProcess[] = [];
  beforeAll(async () => {
    const desktop = await startDesktop();
    const user = createUser({ ...desktop.env, ...extraEnv });
    if (allowsAll) await user.cli(["allow", "--all"]);
    Object.assign(desk, desktop, await user.mcp(), { user });
    /** Starts a program that lasts for one test. `reports` is what it prints. */
    const startProgram = (...[command, args, options]: Command): Program => {
      const child = desktop.start(command, args, options);
      const reports: unknown[] = [];
      createInterface({ input: present(child.stdout, "a pipe for the output") }).on("line", (line) =>
        reports.push(options?.printsJson ? JSON.parse(line) : line),
      );
      programs.push(child);
      return { child, reports };
    };
    desk.show = async (title, ...program) => ({ ...startProgram(...program), page: await desk.take(title) });
    desk.take = (title) =>
      eventually(async () => {
        const page = await desk.call("open", { target: title });
        if (page.isError) throw new Error(page.text);
        return page;
      });
    desk.startWorkbench = (title, flags = [], env = {}) =>
      startProgram("/usr/bin/python3", [WORKBENCH, title, ...flags], { printsJson: true, env });
    desk.workbench = async (title = "Workbench", ...rest) => ({
      ...desk.startWorkbench(title, ...rest),
      page: await desk.take(title),
    });
  });
  afterEach(async () => {
    await Promise.all(programs.splice(0).map((child) => child.kill("SIGKILL") && once(child, "exit")));
  });
  afterAll(async () => {
    await desk.user.dispose();
    await desk.stop();
  });
  return desk;
}
