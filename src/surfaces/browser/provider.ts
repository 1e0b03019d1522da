import path from "node:path";
import { codeOf, HandeyeError, messageOf } from "../../core/errors.ts";
import { isSameHostList } from "../../core/hosts.ts";
import type { Progress } from "../../core/progress.ts";
import type { Settings } from "../../core/settings.ts";
import type { Candidate, ChannelState, Owner, Provider, Surface } from "../../core/surface.ts";
import { quote } from "../../core/text.ts";
import { Browser } from "./browser.ts";
import { Connection } from "./cdp/connection.ts";
import { socketTransport } from "./cdp/transports.ts";
import { type Launched, launchBrowser, wantsHeadless } from "./launch.ts";
import { locateBrowser } from "./locate.ts";

const CONNECT_MS = 5000;
/** Opening the first tab includes the browser's own start, which the user's timeout is not meant for. */
const NEW_TAB_MS = 45_000;

interface Running {
  browser: Browser;
  launched?: Launched;
  end(): Promise<void> | void;
}

const OWN_BROWSER = "";
const VIEW_BROWSER = "views";

/** An address without its credentials, path and query, any of which may hold a token. */
function showEndpoint(endpoint: string): string {
  return new URL(endpoint).origin;
}

async function launch(settings: Settings, profileName = "profile"): Promise<Running> {
  const launched = await launchBrowser(settings, profileName);
  try {
    const { headless, allowHosts } = launched;
    const options = { launched: { downloads: path.join(settings.home, "downloads"), headless, allowHosts } };
    return { browser: await Browser.over(launched.connection, options), launched, end: launched.quit };
  } catch (error) {
    await launched.quit();
    throw error;
  }
}

async function attach(endpoint: string): Promise<Running> {
  const signal = AbortSignal.timeout(CONNECT_MS);
  try {
    const connection = new Connection(await socketTransport(endpoint, signal));
    const end = (): void => connection.close();
    signal.addEventListener("abort", end);
    const browser = await Browser.over(connection, {});
    signal.removeEventListener("abort", end);
    return { browser, end };
  } catch (error) {
    const cause = signal.aborted ? "no answer" : (codeOf((error as Error).cause) ?? codeOf(error) ?? messageOf(error));
    throw new HandeyeError(
      `The browser at ${showEndpoint(endpoint)} cannot be reached (${cause}). Start it with --remote-debugging-port, or unset HANDEYE_CDP_URL.`,
    );
  }
}

/** The setting of this client that the running browser does not meet. */
function conflictWith(launched: Launched, settings: Settings): string | undefined {
  if (settings.headless !== undefined && settings.headless !== launched.headless) {
    return `HANDEYE_HEADLESS asks for a ${settings.headless ? "hidden" : "visible"} browser, but the running one is ${launched.headless ? "hidden" : "visible"}`;
  }
  if (settings.browserPath && locateBrowser(settings) !== launched.executable) {
    return `HANDEYE_BROWSER asks for ${quote(settings.browserPath)}, but the running browser is ${quote(launched.executable)}`;
  }
  return undefined;
}

/** Gives tabs: of the one browser that we launch, or of those that a client names. */
export class BrowserProvider implements Provider {
  readonly kind = "tab";
  private readonly running = new Map<string, Promise<Running>>();

  serves({ browser }: Settings): boolean {
    return browser === undefined;
  }

  async create(owner: Owner, progress: Progress): Promise<Surface> {
    const patient = progress.allow(NEW_TAB_MS);
    const browser = await patient.race(
      this.browserFor(owner.settings),
      "The browser did not start in time. Try again.",
    );
    return browser.createTab(owner, patient);
  }

  /** For throwaway tabs: a hidden browser that has never had the user's profile, unless the client names its own. */
  unseenBrowser(settings: Settings, progress: Progress): Promise<Browser> {
    const start = (): Promise<Running> =>
      launch({ ...settings, headless: true, allowHosts: undefined }, "view-profile");
    const starting =
      settings.cdpUrls.length > 0
        ? this.browserFor(settings)
        : this.obtain(VIEW_BROWSER, start).then(({ browser }) => browser);
    return progress.race(starting, "The browser did not start in time. Try again.");
  }

  async candidates(settings: Settings, progress: Progress): Promise<Candidate[]> {
    const own = async (): Promise<Running | undefined> => this.running.get(OWN_BROWSER);
    const sources = settings.cdpUrls.length > 0 ? settings.cdpUrls.map((endpoint) => this.attached(endpoint)) : [own()];
    const lists = sources.map(async (source) => (await source)?.browser.candidates() ?? []);
    const results = await Promise.allSettled(lists.map((list) => progress.race(list, "")));
    progress.throwIfCancelled();
    // A browser that cannot be reached is reported by `channels`.
    return results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
  }

  async channels(settings: Settings): Promise<ChannelState[]> {
    const state = (name: string, check: () => Promise<string>): Promise<ChannelState> =>
      check().then(
        (detail) => ({ name, ready: true, detail }),
        (error) => ({ name, ready: false, detail: messageOf(error) }),
      );
    if (settings.cdpUrls.length > 0) {
      const check = (endpoint: string): Promise<string> =>
        this.attached(endpoint).then(() => `attached to ${showEndpoint(endpoint)}`);
      return Promise.all(settings.cdpUrls.map((endpoint) => state("browser", () => check(endpoint))));
    }
    const describeOwn = async (): Promise<string> => {
      const running = await this.running.get(OWN_BROWSER)?.catch(() => undefined);
      const launched = running?.browser.isOpen ? running.launched : undefined;
      const mode = (launched?.headless ?? wantsHeadless(settings)) ? "hidden" : "visible";
      return `${quote(launched?.executable ?? locateBrowser(settings))}, ${mode}, ${launched ? "running" : "starts with the first open"}`;
    };
    return [await state("browser", describeOwn)];
  }

  async dispose(): Promise<void> {
    await Promise.allSettled([...this.running.values()].map(async (running) => (await running).end()));
    this.running.clear();
  }

  private async browserFor(settings: Settings): Promise<Browser> {
    if (settings.cdpUrls.length > 0) {
      const failures: string[] = [];
      for (const endpoint of settings.cdpUrls) {
        const running = await this.attached(endpoint).catch((error) => void failures.push(messageOf(error)));
        if (running) return running.browser;
      }
      throw new HandeyeError(failures.join("\n"));
    }

    const isFit = ({ browser, launched }: Running): boolean =>
      browser.isInUse ||
      (!conflictWith(launched as Launched, settings) && isSameHostList(launched?.allowHosts, settings.allowHosts));
    const { browser, launched } = await this.obtain(OWN_BROWSER, () => launch(settings), isFit);
    const conflict = conflictWith(launched as Launched, settings);
    if (conflict)
      throw new HandeyeError(
        `${conflict} and in use. Drop the setting, use another HANDEYE_HOME, or run: handeye stop`,
      );
    return browser;
  }

  private attached(endpoint: string): Promise<Running> {
    return this.obtain(endpoint, () => attach(endpoint));
  }

  /** Queues behind earlier requests, so that simultaneous ones share one start. */
  private obtain(
    name: string,
    start: () => Promise<Running>,
    isFit: (running: Running) => boolean = () => true,
  ): Promise<Running> {
    const earlier = this.running.get(name)?.catch(() => undefined) ?? Promise.resolve(undefined);
    const outcome = earlier.then(async (running) => {
      if (running?.browser.isOpen && isFit(running)) return running;
      await running?.end();
      return start();
    });
    // A client with a bad setting must not make us lose track of the browser that others use.
    const kept = outcome.catch(async (error) => (await earlier) ?? Promise.reject(error));
    kept.catch(() => {});
    this.running.set(name, kept);
    return outcome;
  }
}
