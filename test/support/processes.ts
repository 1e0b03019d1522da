import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findBrowser } from "./browser.ts";
import type { User } from "./handeye.ts";
import { present } from "./present.ts";

/** The live processes whose command line holds all of `words`. */
export function processesWith(...words: string[]) {
  return execFileSync("ps", ["-eww", "-o", "pid=,stat=,ppid=,args="], { encoding: "utf8" })
    .split("\n")
    .flatMap((line) => {
      const [, pid, state = "", parent, args = ""] = /^\s*(\d+) (\S+)\s+(\d+) (.*)/.exec(line) ?? [];
      const isWanted = pid && !state.startsWith("Z") && words.every((word) => args.includes(word));
      return isWanted ? [{ pid: Number(pid), parent: Number(parent), args }] : [];
    });
}

/** The ids of the processes that were started with this entry in their environment. */
export function processesWhose(entry: string) {
  const has = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "utf8").split("\0").includes(entry);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name) && has(name))
    .map(Number);
}

export const hubsOf = (user: Pick<User, "home">) => processesWith("hub.js", user.home);
export const browsersOf = (user: Pick<User, "home">) =>
  processesWith(`${user.home}/profile`).filter(({ args }) => !args.includes("--type="));

/** Repeats `check` until it no longer throws, and gives its result. */
export async function eventually<Result>(check: () => Result | Promise<Result>): Promise<Result> {
  for (const deadline = Date.now() + 20_000; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** A browser that the user started, with a debugging port. */
export async function startOwnBrowser(profile: string, url: string) {
  const flags =
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync".split(
      " ",
    );
  if (process.getuid?.() === 0) flags.push("--no-sandbox");
  const executable = await findBrowser();
  const child = spawn(executable, [...flags, "--remote-debugging-port=0", `--user-data-dir=${profile}`, url], {
    stdio: "ignore",
    env: { PATH: process.env.PATH, HOME: path.dirname(profile) },
  });
  const portFile = path.join(profile, "DevToolsActivePort");
  const [, port] = await eventually(() =>
    present(/^(\d+)\n/.exec(readFileSync(portFile, "utf8")), "the debugging port"),
  );
  const endpoint = `http://127.0.0.1:${port}`;
  return {
    endpoint,
    async titles() {
      const targets: { type: string; title: string }[] = await (await fetch(`${endpoint}/json`)).json();
      return targets.filter(({ type }) => type === "page").map(({ title }) => title);
    },
    stop: () => (child.kill() ? once(child, "exit") : undefined),
  };
}

export async function startDisplay() {
  const child = spawn("Xvfb", ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x900x24"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [number] = await Promise.race([
    once(child.stdout, "data"),
    once(child, "spawn").then(() => new Promise<never>(() => {})),
  ]);
  return { name: `:${String(number).trim()}`, stop: () => child.kill() };
}
