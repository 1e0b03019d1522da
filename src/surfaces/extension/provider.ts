import { HandeyeError, unlessCancelled } from "../../core/errors.ts";
import type { Progress } from "../../core/progress.ts";
import type { Settings } from "../../core/settings.ts";
import type { Candidate, ChannelState, ExtensionRequest, Owner, Provider, Surface } from "../../core/surface.ts";
import type { Link } from "./link.ts";
import type { Switchboard } from "./switchboard.ts";

/** An extension dials again every second or two, and a sleeping one must wake first. */
const CONNECT_MS = 8000;
/** A hub that has only just begun to listen has not been dialled yet. */
const FIRST_DIAL_MS = 2000;
const RELOAD_MS = 20_000;
const LIST_MS = 3000;

/** Gives the tabs of the user's own browsers, through their extensions. */
export class ExtensionProvider implements Provider {
  readonly kind = "tab";

  constructor(private readonly board: Switchboard) {}

  serves({ browser }: Settings): boolean {
    return browser !== undefined;
  }

  async chooseBrowser(name: string, settings: Settings, progress: Progress): Promise<string> {
    return (await this.linkFor({ ...settings, browser: name }, progress)).label;
  }

  async create(owner: Owner, progress: Progress): Promise<Surface> {
    const link = await this.linkFor(owner.settings, progress);
    link.requireOn();
    return (await link.browser).createTab(owner, progress.allow(Math.max(progress.remainingMs, CONNECT_MS)));
  }

  async askExtension(request: ExtensionRequest, settings: Settings, progress: Progress): Promise<string> {
    const { board } = this;
    const [only, other] = board.links;
    if (settings.browser === undefined && other)
      throw new HandeyeError(`Say which browser is meant: ${board.links.map(({ label }) => label).join(", ")}.`);
    const link = await this.linkFor({ ...settings, browser: settings.browser ?? only?.label ?? "" }, progress);
    const { label } = link;
    link.requireOn();
    const ask = <T>(work: Promise<T>): Promise<T> => progress.race(work, `${label} does not answer. Try again.`);
    if (request === "window") return ask(link.command("Handeye.openWindow")).then(() => `${label} has opened a window`);
    if (request === "panel") {
      const place = await ask(link.command("Handeye.showPanel"));
      return `${label} shows the panel${place === "side" ? "" : " in a window, since only the user can open the side panel"}`;
    }
    await ask(link.command("Handeye.reload"));
    const isBack = (): Link | undefined => board.links.find((each) => each !== link && each.instance === link.instance);
    if (await board.until(isBack, progress.allow(RELOAD_MS)))
      return `${label} has reloaded its extension, and is connected again`;
    throw new HandeyeError(
      `${label} has not come back after its reload. Have the user look at the browser's extensions page.`,
    );
  }

  async candidates(settings: Settings, progress: Progress): Promise<Candidate[]> {
    await this.ready(settings, progress);
    const lists = this.board.links.map((link) =>
      progress
        .allow(LIST_MS)
        .race(
          link.browser.then((browser) => browser.candidates()),
          "",
        )
        .catch(unlessCancelled),
    );
    return (await Promise.all(lists)).flatMap((list) => list ?? []);
  }

  async channels(settings: Settings, progress: Progress): Promise<ChannelState[]> {
    await this.ready(settings, progress);
    const { links, port, problem } = this.board;
    const chosen = settings.browser === undefined ? undefined : this.board.find(settings.browser);
    const states = links.map((link): ChannelState => {
      const input = link.family === "firefox" ? ", where input is synthetic" : "";
      const use = link === chosen ? "Your tabs open there" : `To work there, use open with browser "${link.label}"`;
      const detail = link.isOn ? `The user's own browser${input}. ${use}` : "The user has stopped agents there";
      return { name: link.label, ready: link.isOn, detail };
    });
    if (states.length > 0 && (settings.port ?? port) === port) return states;
    const detail =
      problem ??
      (states.length > 0
        ? `HANDEYE_PORT asks for ${settings.port}, but browsers are connected on ${port}. Drop the setting, or run: handeye stop`
        : port === undefined
          ? "To work in the user's own browser, run handeye setup and load the extension"
          : `No browser is connected on port ${port}. Load the extension, as handeye setup says; it then connects within two seconds of the hub's start`);
    return [...states, { name: "extension", ready: false, isAbsent: !problem, detail }];
  }

  async dispose(): Promise<void> {
    this.board.dispose();
  }

  private async ready({ port }: Settings, progress: Progress): Promise<void> {
    const { board } = this;
    await board.listen(port);
    const left = board.listeningSince + FIRST_DIAL_MS - Date.now();
    if (left > 0 && board.hasBeenDialled) await board.until(() => board.links[0], progress.allow(left));
  }

  private async linkFor({ browser = "", port }: Settings, progress: Progress): Promise<Link> {
    const { board } = this;
    await board.listen(port);
    const find = (): Link | undefined => (browser === "" ? board.links.at(-1) : board.find(browser));
    const link =
      board.port === undefined || board.problem ? find() : await board.until(find, progress.allow(CONNECT_MS));
    if (!link) throw board.missing(browser);
    return link;
  }
}
