import { type ChildProcess, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, HandeyeError } from "../../core/errors.ts";
import { type Progress, seconds } from "../../core/progress.ts";
import type { Settings } from "../../core/settings.ts";
import { quote } from "../../core/text.ts";
import type { Application } from "./applications.ts";
import type { Desktop } from "./desktop.ts";
import type { WindowInfo } from "./helper/service.ts";

/** An application's start is not what the user's timeout is meant for. */
const START_MS = 30_000;
/** A program that ends well has handed over to one that was running. This long is allowed for a new window. */
const HAND_OVER_MS = 2500;
const CHECK_MS = 50;

/** Qt and Chromium keep their trees to themselves unless they are asked at the start. */
const WITH_TREES = { QT_LINUX_ACCESSIBILITY_ALWAYS_ON: "1", ACCESSIBILITY_ENABLED: "1" };

export interface Started {
  window: WindowInfo;
  /** It was not there before. */
  isNew: boolean;
  /** It belongs to the process that we started. Otherwise it only goes by the application's name. */
  isChild?: boolean;
  child: ChildProcess;
}

export async function startApplication(
  desktop: Desktop,
  { name, aliases, command }: Application,
  settings: Settings,
  progress: Progress,
): Promise<Started> {
  const patience = progress.allow(Math.max(START_MS, progress.patienceMs));
  const old = new Set((await desktop.list(patience)).map(({ id }) => id));
  const inherited = Object.entries(settings.env).filter(
    ([variable]) => !/^(HANDEYE_|ELECTRON_RUN_AS_NODE)|_API_KEY$/.test(variable),
  );
  const [program = "", ...args] = command;
  const child = spawn(program, args, {
    env: { ...Object.fromEntries(inherited), ...WITH_TREES },
    cwd: settings.cwd,
    detached: true,
    stdio: "ignore",
  });
  child.unref();
  desktop.follow(child);
  let end: { at: number; fault?: string } | undefined;
  child.on("error", (error) => {
    end = { at: Date.now(), fault: codeOf(error) };
  });
  child.on("exit", (status, signal) => {
    // Windows' Explorer, which opens shortcuts, ends with 1 when all went well.
    const isFine = status === 0 || (status === 1 && /explorer\.exe$/i.test(program));
    end ??= { at: Date.now(), fault: isFine ? undefined : (signal ?? `status ${status}`) };
  });

  const bare = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const names = [name, ...aliases].map(bare).filter(Boolean);
  const isNamed = ({ app, title }: WindowInfo): boolean =>
    names.includes(bare(app)) || bare(title).endsWith(bare(name));
  for (; patience.remainingMs > 0; await patience.finishes(sleep(CHECK_MS))) {
    const windows = await desktop.list(progress.allow(START_MS));
    const fresh = windows
      .filter(({ id }) => !old.has(id))
      .sort((a, b) => Number(b.kind === "main") - Number(a.kind === "main"));
    const family =
      fresh.length > 0 && child.pid ? await desktop.helper.call("familyOf", progress.allow(START_MS), child.pid) : [];
    const window = fresh.find(({ pid }) => family.includes(pid ?? 0)) ?? fresh.find(isNamed);
    if (window) return { window, isNew: true, isChild: family.includes(window.pid ?? 0), child };
    if (end?.fault)
      throw new HandeyeError(
        `${quote(name, 60)} ended before it showed a window (${end.fault}). Have the user start it, to see why.`,
      );
    const running = end && Date.now() - end.at > HAND_OVER_MS && windows.findLast(isNamed);
    if (running) return { window: running, isNew: false, child };
  }
  throw new HandeyeError(
    `${quote(name, 60)} was started, but showed no window in ${seconds(Math.max(START_MS, progress.patienceMs))}. Look for it with list_targets.`,
  );
}
