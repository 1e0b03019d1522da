import type { ChildProcess } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { Progress } from "../../core/progress.ts";
import { SESSION_VARIABLES, type Settings } from "../../core/settings.ts";
import { Helper } from "../../helpers/helper.ts";
import { applicationOf, installedApplications, namesOf } from "./applications.ts";
import type { DesktopEvent, DesktopService, WindowInfo } from "./helper/service.ts";

const HELPER_VARIABLES = [...SESSION_VARIABLES, "HOME", "PATH", "AT_SPI_BUS_ADDRESS", "HANDEYE_DESKTOP_BACKEND"];
/** A process ends this soon after its windows, unless it stays in the background. */
const EXIT_MS = 300;
/** The step that met its end may still be running for this long. */
const REMEMBERED_MS = 60_000;
const RELEASE_MS = 5000;

export const SCREEN: WindowInfo = { id: "screen", title: "Whole screen", app: "", kind: "main", isTerminal: true };

export function helperEnvOf({ env }: Settings): Record<string, string> {
  return Object.fromEntries(HELPER_VARIABLES.flatMap((name) => (env[name] ? [[name, env[name]]] : [])));
}

/** The hub's line to one login session. It emits `windows` when their list has changed. */
export class Desktop extends EventEmitter {
  readonly helper: Helper<DesktopService>;
  windows: WindowInfo[] = [];
  /** The applications that we started, by their process. Only its parent is told how a process ended. */
  private readonly children = new Map<number | undefined, ChildProcess>();
  /** Reading the menu entries takes too long to do for each step. */
  private readonly appNames = new Map<string, string[]>();
  private isRecovering = false;

  constructor(
    readonly name: string,
    readonly env: Record<string, string>,
  ) {
    super();
    this.setMaxListeners(0);
    this.helper = new Helper({
      name: "Handeye's helper for the desktop",
      entry: "./desktop.js",
      env,
      onEvent: ({ windows }: DesktopEvent) => this.learn(windows),
      onLost: () => this.recover(),
    });
  }

  async list(progress: Progress): Promise<WindowInfo[]> {
    this.learn(await this.helper.call("windows", progress));
    return this.windows;
  }

  /** The name that an application's windows give, then its names in the system's menu. */
  namesOf(app: string, { env }: Settings): string[] {
    const known = this.appNames.get(app);
    if (known) return known;
    const application = applicationOf(app, installedApplications(process.platform, env));
    const names = [app, ...(application ? namesOf(application) : [])];
    this.appNames.set(app, names);
    return names;
  }

  follow(child: ChildProcess): void {
    if (child.pid === undefined) return;
    this.children.set(child.pid, child);
    child.on("exit", () => setTimeout(() => this.children.delete(child.pid), REMEMBERED_MS).unref());
  }

  /** The signal that has ended the application of a window which has just closed, if we can know of one. */
  async crashOf({ pid }: WindowInfo, progress: Progress): Promise<string | undefined> {
    const child = this.children.get(pid);
    if (child?.exitCode === null && child.signalCode === null && !this.windows.some((window) => window.pid === pid))
      await progress.allow(EXIT_MS).finishes(once(child, "exit"));
    return child?.signalCode ?? undefined;
  }

  private learn(windows: WindowInfo[]): void {
    this.windows = windows;
    this.emit("windows");
  }

  /** A helper that died in a drag has left a button down, and one whose display is gone has no windows any more. */
  private recover(): void {
    if (this.listenerCount("windows") === 0 || this.isRecovering) return;
    const progress = new Progress(new AbortController().signal, RELEASE_MS);
    this.isRecovering = true;
    void Promise.all([this.list(progress), this.helper.call("releaseInput", progress)])
      .catch(() => this.emit("lost"))
      .finally(() => Object.assign(this, { isRecovering: false }));
  }
}
