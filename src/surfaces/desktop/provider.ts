import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { HandeyeError, messageOf, unlessCancelled } from "../../core/errors.ts";
import type { Progress } from "../../core/progress.ts";
import type { Devices } from "../../core/scripting.ts";
import type { Settings } from "../../core/settings.ts";
import type { Candidate, ChannelState, Guarded, Provider } from "../../core/surface.ts";
import { sampleWindowFlags } from "../browser/launch.ts";
import { locateBrowser } from "../browser/locate.ts";
import { findApplication, installedApplications, isTerminalApp, namesOf } from "./applications.ts";
import { Desktop, helperEnvOf, SCREEN } from "./desktop.ts";
import type { WindowInfo } from "./helper/service.ts";
import { startApplication } from "./starting.ts";
import { WebView } from "./web-view.ts";
import { identityOf, WindowSurface } from "./window.ts";

/** Why this client has no desktop, if so. */
function obstacleFor({ desktop, env }: Settings): string | undefined {
  if (desktop === "off") return "HANDEYE_DESKTOP is off. To use windows, have the user remove that setting";
  if (process.platform !== "linux" || env.DISPLAY || env.WAYLAND_DISPLAY) return undefined;
  return "There is no display. Run handeye setup from a terminal on the desktop, or set DISPLAY in .env in Handeye's home";
}

/** Gives windows, of whichever desktop a client is on. */
export class DesktopProvider implements Provider {
  readonly kind = "window";
  private readonly desktops = new Map<string, Desktop>();

  /** `browsers` reaches the web views that have a debugging port. */
  constructor(private readonly browsers: Provider) {}

  async candidates(settings: Settings, progress: Progress): Promise<Candidate[]> {
    if (obstacleFor(settings)) return [];
    const desktop = this.desktopFor(settings);
    // A desktop that cannot be reached is reported by `channels`.
    const windows = await desktop.list(progress).catch(unlessCancelled);
    const isListed = ({ kind, owner }: WindowInfo): boolean =>
      kind === "main" || !windows?.some(({ id }) => id === owner);
    return windows
      ? [...windows.filter(isListed).reverse(), SCREEN].map((window) => this.candidateFor(desktop, window, settings))
      : [];
  }

  async channels(settings: Settings, progress: Progress): Promise<ChannelState[]> {
    const obstacle = obstacleFor(settings);
    if (obstacle) return [{ name: "desktop", ready: false, isAbsent: true, detail: obstacle }];
    return this.desktopFor(settings)
      .helper.call("channels", progress)
      .catch((error) => [{ name: "desktop", ready: false, detail: messageOf(error) }]);
  }

  devices(settings: Settings): Devices | undefined {
    if (obstacleFor(settings)) return undefined;
    const { helper } = this.desktopFor(settings);
    return {
      readClipboard: (progress) => helper.call("readClipboard", progress),
      writeClipboard: (text, progress) => helper.call("writeClipboard", progress, text),
      release: (progress) => helper.call("releaseInput", progress),
    };
  }

  async launch(
    name: string,
    settings: Settings,
    progress: Progress,
    consent: (app: Guarded) => Promise<void>,
  ): Promise<Candidate> {
    const desktop = this.desktopFor(settings);
    const application = findApplication(name, installedApplications(process.platform, settings.env));
    const isShell = isTerminalApp(application);
    const names = namesOf(application);
    await consent({ identity: { kind: "window", title: "", app: application.name, isShell }, appNames: () => names });
    const { window, isNew, isChild } = await startApplication(desktop, application, settings, progress);
    const candidate = { ...this.candidateFor(desktop, window, settings), isOurs: isNew };
    // A window's class may be none of the names in its application's menu entry.
    return isChild ? { ...candidate, appNames: () => [...names, window.app] } : candidate;
  }

  /** A browser's window has a tree on every platform. It gets no debugging port, so it is a window like any other. */
  async showSample(
    html: string,
    settings: Settings,
    progress: Progress,
  ): Promise<{ candidate: Candidate; end(): Promise<void> }> {
    const desktop = this.desktopFor(settings);
    const executable = locateBrowser(settings);
    const folder = await mkdtemp(path.join(tmpdir(), "handeye-"));
    const page = path.join(folder, "sample.html");
    await writeFile(page, html);
    const command = [executable, ...sampleWindowFlags(path.join(folder, "profile"), pathToFileURL(page).href)];
    const removeFolder = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 10 });
    const { window, child } = await startApplication(
      desktop,
      { name: "Self-test", aliases: [], kinds: [], command },
      settings,
      progress,
    ).catch((error) => removeFolder().then(() => Promise.reject(error)));
    const end = async (): Promise<void> => {
      if (child.kill()) await once(child, "exit");
      await removeFolder();
    };
    return { candidate: { ...this.candidateFor(desktop, window, settings), appNames: undefined }, end };
  }

  async dispose(): Promise<void> {
    for (const { helper } of this.desktops.values()) helper.dispose();
  }

  private desktopFor(settings: Settings): Desktop {
    const obstacle = obstacleFor(settings);
    if (obstacle) throw new HandeyeError(`${obstacle}.`);
    const env = helperEnvOf(settings);
    // One helper for each display, so that all clients take turns at its mouse and keyboard.
    const name = [
      env.WAYLAND_DISPLAY ? [env.XDG_RUNTIME_DIR, env.WAYLAND_DISPLAY, env.SWAYSOCK] : env.DISPLAY,
      env.HANDEYE_DESKTOP_BACKEND,
    ].join();
    const desktop = this.desktops.get(name) ?? new Desktop(name, env);
    this.desktops.set(name, desktop);
    // A later login may have another authority file for the same display.
    Object.assign(desktop.env, env);
    return desktop;
  }

  private candidateFor(desktop: Desktop, window: WindowInfo, settings: Settings): Candidate {
    const handle = `${desktop.name} ${window.id}`;
    let surface: WindowSurface | undefined;
    return {
      handle,
      identity: identityOf(window),
      appNames: () => desktop.namesOf(window.app, settings),
      bind: async (owner, progress) => {
        const port =
          window.pid === undefined ? undefined : await desktop.helper.call("debuggingPortOf", progress, window.pid);
        const webView = port === undefined ? undefined : new WebView(this.browsers, port, owner);
        surface = new WindowSurface(desktop, window, owner, webView, (other) =>
          this.candidateFor(desktop, other, settings),
        );
        return surface;
      },
      release: async () => surface?.end("was let go"),
    };
  }
}
