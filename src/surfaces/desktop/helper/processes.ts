/** What the system tells of an application's process. */

import { execFile } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import type { NativeWindow } from "./platform.ts";

const TERMINALS = new RegExp(
  [
    ...String.raw`terminal term\d?$ ^u?rxvt konsole kitty alacritty ^foot tilix terminator terminology guake yakuake tilda`.split(
      " ",
    ),
    ..."^st(-256color)?$ ^kgx$ console$ ptyxis ghostty ^hyper$ ^tabby$ ^warp blackbox sakura".split(" "),
    ..."mintty putty conemu conhost ^cmd$ powershell ^pwsh$ ^wsl$".split(" "),
  ].join("|"),
  "i",
);

const RENDERER = /--type=renderer|-contentproc|WebKitWebProcess/;

/** Where a process is gone or another user's, there is nothing to tell. */
function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const readProc = (pid: number | string | undefined, file: string): string =>
  orNothing(() => readFileSync(`/proc/${pid}/${file}`, "utf8")) ?? "";
const statusFields = (pid: number | string | undefined): string[] =>
  readProc(pid, "stat")
    .replace(/^.*\) /s, "")
    .split(" ");

function openFilesOf(pid: number | undefined): string[] {
  const folder = `/proc/${pid}/fd`;
  return (orNothing(() => readdirSync(folder)) ?? []).flatMap(
    (fd) => orNothing(() => readlinkSync(path.join(folder, fd))) ?? [],
  );
}

export function programOf(pid: number | undefined): string {
  return readProc(pid, "comm").trim();
}

/** Whether its main thread is at work at this moment. Only Linux tells. */
export function isWorking(pid: number | undefined): boolean {
  return /^[RD]/.test(statusFields(pid)[0] ?? "");
}

/** By its name, or because it holds the master side of a pseudo-terminal, as every terminal must. */
export function isTerminal({ app, pid }: NativeWindow): boolean {
  return (
    [app, programOf(pid)].some((name) => TERMINALS.test(name)) ||
    openFilesOf(pid).some((file) => file.endsWith("/ptmx"))
  );
}

interface Listed {
  pid: number;
  parent: number;
  command: string;
}

async function allProcesses(): Promise<Listed[]> {
  if (process.platform === "linux") {
    const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
    return pids.map((pid) => ({
      pid: Number(pid),
      parent: Number(statusFields(pid)[1]),
      command: readProc(pid, "cmdline").replaceAll("\0", " "),
    }));
  }
  const script = 'Get-CimInstance Win32_Process | % { "$($_.ProcessId) $($_.ParentProcessId) $($_.CommandLine)" }';
  const [program, ...args] =
    process.platform === "win32"
      ? ["powershell", "-NoProfile", "-Command", script]
      : ["ps", "-axww", "-o", "pid=,ppid=,args="];
  const { stdout } = await promisify(execFile)(program as string, args, {
    timeout: 5000,
    maxBuffer: 2 ** 24,
    windowsHide: true,
  }).catch(() => ({ stdout: "" }));
  return [...stdout.matchAll(/^\s*(\d+)\s+(\d+) (.*)$/gm)].map(([, pid, parent, command = ""]) => ({
    pid: Number(pid),
    parent: Number(parent),
    command,
  }));
}

export async function familyOf(pid: number): Promise<Listed[]> {
  const all = await allProcesses();
  const family = all.filter((other) => other.pid === pid);
  for (const member of family)
    family.push(...all.filter((other) => other.parent === member.pid && !family.includes(other)));
  return family;
}

/** The processes in which Chromium, Gecko and WebKit run an application's pages, where `isWorking` can tell of them. */
export async function renderersOf(pid: number | undefined): Promise<number[]> {
  if (pid === undefined || process.platform !== "linux") return [];
  const family = await familyOf(pid);
  return family.flatMap((member) => (RENDERER.test(member.command) ? member.pid : []));
}

function listeningPorts(pid: number): number[] {
  const sockets = new Set(openFilesOf(pid));
  const rows = readProc(pid, "net/tcp")
    .split("\n")
    .map((row) => row.trim().split(/\s+/));
  return rows.flatMap((row) =>
    row[3] === "0A" && sockets.has(`socket:[${row[9]}]`) ? Number.parseInt(row[1]?.split(":")[1] ?? "", 16) : [],
  );
}

/** The debugging port that this process or its web view was started with. No other port is ever tried. */
export async function debuggingPortOf(pid: number): Promise<number | undefined> {
  // A browser that the application has merely started, as a terminal may, is not its web view.
  const family = (await familyOf(pid)).filter(
    (member) => member.pid === pid || /--type=|msedgewebview2/i.test(member.command),
  );
  const flagged = family.find(({ command }) => /--remote-debugging-port[= ]\d+/.test(command));
  if (!flagged) return undefined;
  const flag = (name: string): string | undefined =>
    new RegExp(`--${name}[= ]"?(.+?)(?:"| --| ?$| \\w+:)`).exec(flagged.command)?.[1];
  const recorded = orNothing(() => readFileSync(path.join(flag("user-data-dir") ?? "", "DevToolsActivePort"), "utf8"));
  const port = Number.parseInt(flag("remote-debugging-port") ?? "", 10) || Number.parseInt(recorded ?? "", 10);
  if (process.platform !== "linux") return port || undefined;
  // If the port was taken, it is another program's.
  const own = listeningPorts(pid);
  return own.includes(port) ? port : !port && own.length === 1 ? own[0] : undefined;
}
