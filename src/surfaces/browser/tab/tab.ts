import type { Download } from "../../../core/download.ts";
import { HandeyeError, messageOf } from "../../../core/errors.ts";
import { CLOSED_PAGE, type Closing, SYNTHETIC_INPUT } from "../../../core/extension.ts";
import type { UiNode } from "../../../core/node.ts";
import { Progress } from "../../../core/progress.ts";
import { findText } from "../../../core/search.ts";
import type {
  Action,
  CaptureRequest,
  Frame,
  Identity,
  Observation,
  Owner,
  Picture,
  Receipt,
  Scope,
  Surface,
} from "../../../core/surface.ts";
import { showUrl } from "../../../core/text.ts";
import { ignoreFailure, type Session } from "../cdp/connection.ts";
import type { StartedDownload } from "../downloads.ts";
import { denySharedWorkers, fenceSockets } from "../fence.ts";
import { perform } from "./actions.ts";
import { Activity } from "./activity.ts";
import { capture, frame } from "./capture.ts";
import { blockedByDialog, type Dialog, dialogNode } from "./dialog.ts";
import { Frames } from "./frames.ts";
import { Gate, refusalOf, type Site } from "./gate.ts";
import { Kin } from "./kin.ts";
import { Journal } from "./logs/journal.ts";
import { Mouse } from "./mouse.ts";
import { Network } from "./network.ts";
import type { TabParts } from "./parts.ts";
import { Interrupted, Patience } from "./patience.ts";
import { reveal } from "./pointing.ts";
import { TabScripting } from "./scripting.ts";
import { Look } from "./seeing.ts";
import { StepRun } from "./step-run.ts";
import { type WebTool, WebTools } from "./web-tools.ts";
import { DocumentGone, type World } from "./world.ts";

/** The extension through which a browser is reached. */
export interface Relay {
  label: string;
  /** Its input is made by script. */
  isSynthetic: boolean;
}

/** How a tab is reached. Whatever can give this can stand in for a browser of our own. */
export interface TabLink {
  session: Session;
  mainFrameId: string;
  /** What the browser itself knows of the tab, also when its page does not answer. */
  info(): { title: string; url: string } | undefined;
  close(closing?: Closing): Promise<unknown>;
  /** It has no window to give it a size. */
  isHeadless?: boolean;
  site?: Site;
  relay?: Relay;
  /** `close` only lets go of it. */
  isUsers?: boolean;
}

/** How a tab came to us: we made it, it was the user's, or one of our pages opened it for this address. */
export type Origin = "created" | "borrowed" | { popupFor: string | undefined; opener?: Kin; hasProxy: boolean };

const POPUP_COMMIT_MS = 3000;
/** A value that a script sets raises no event, so a wait looks again this often. */
const SILENT_CHANGE_MS = 250;
const FIRST_LOAD_SETTLE_MS = 2000;
const MAX_REREADS = 5;
const NO_INPUT = new Set<Action["do"]>(["goto", "back", "forward", "reload", "scroll", "scroll_to"]);

export class Tab implements Surface {
  readonly activity: Activity;
  readonly logs: Journal;
  readonly network: Network;
  readonly scripting: TabScripting;
  private readonly parts: TabParts;
  private readonly kin: Kin;
  /** Its browser or private window has the proxy that keeps all of it to the list of hosts. */
  private readonly hasProxy: boolean;
  private title?: { url: string; text: string };

  constructor(
    private readonly link: TabLink,
    readonly owner: Owner,
    private readonly origin: Origin,
  ) {
    const { session, mainFrameId } = link;
    this.activity = new Activity(
      mainFrameId,
      () => owner.onEnded(),
      link.relay ? link.isUsers === true : origin === "borrowed",
    );
    this.activity.url = link.info()?.url || this.activity.url;
    this.network = new Network(this.activity, mainFrameId);
    this.logs = new Journal(this.activity, owner);
    this.hasProxy = typeof origin === "object" ? origin.hasProxy : origin === "created" && !link.relay;
    const gate = new Gate(this.activity, owner, mainFrameId, origin === "created" && !link.relay, link.site);
    const { allowHosts } = owner.settings;
    const fence = (each: Session): Promise<unknown>[] =>
      allowHosts ? [fenceSockets(each, allowHosts).catch(() => {})] : [];
    const webTools = new WebTools(mainFrameId, (frameId) => this.hasFrame(frameId));
    const frames = new Frames(session, mainFrameId, {
      prepare: (each) => {
        this.activity.follow(each);
        this.network.follow(each);
        // A tab in the background then has the focus and draws frames, as one in front does.
        const focus = each.send("Emulation.setFocusEmulationEnabled", { enabled: true });
        const workers = allowHosts && !this.hasProxy ? [denySharedWorkers(each)] : [];
        return [focus, ...this.logs.follow(each), gate.follow(each), webTools.follow(each), ...fence(each), ...workers];
      },
      prepareWorker: (each) => [
        this.logs.requestLog.follow(each),
        ...(allowHosts ? [gate.follow(each)] : []),
        ...fence(each),
      ],
      onPassword: (value) => this.logs.masking.addPassword(value),
    });
    this.kin = new Kin(this.activity, typeof origin === "object" ? origin : undefined);
    const patience = new Patience(session, this.activity, mainFrameId, () => this.kin.hindrance());
    this.parts = {
      session,
      owner,
      frames,
      activity: this.activity,
      patience,
      gate,
      mouse: new Mouse(session),
      faults: this.logs.faults,
      webTools,
      isRelayed: link.relay !== undefined,
      shown: [],
      watching: [],
    };
    this.scripting = new TabScripting(this.parts, link.isHeadless ?? false);
  }

  async start(progress: Progress): Promise<void> {
    const { origin, activity } = this;
    const { frames, patience, gate } = this.parts;
    const ready = frames.start(origin === "created");
    ignoreFailure(ready);
    // An extension cannot hold a pop-up back, so its page may have come before we listened.
    if (this.link.relay && typeof origin === "object") {
      ignoreFailure(ready.then(() => this.learnAddress()));
      this.kin.expectAnswer(ready);
    }
    try {
      if (typeof origin === "object" && origin.popupFor !== "about:blank") {
        await activity.until(() => this.hasLoaded || gate.refusedPage !== undefined, progress.allow(POPUP_COMMIT_MS));
        // A pop-up whose server is slow is announced all the same.
        if (!this.hasLoaded) return;
      }
      await patience.answer(ready, progress);
      if (typeof origin !== "object" || origin.popupFor === "about:blank") return;
      const load = frames.main().then((main) => main.call("untilLoaded", FIRST_LOAD_SETTLE_MS, FIRST_LOAD_SETTLE_MS));
      await patience.answer(load, progress);
      // This also learns its title.
      await this.observe({ extent: "screen" }, progress);
    } catch (error) {
      const isUsable = typeof origin === "object" || error instanceof DocumentGone || error instanceof Interrupted;
      if (!isUsable || this.ended) throw error;
    }
  }

  get ended(): string | undefined {
    return this.activity.ended;
  }

  get returnsAs(): string | undefined {
    return this.activity.fate === "lost" ? this.link.mainFrameId : undefined;
  }

  get hasLoaded(): boolean {
    return this.activity.url !== "about:blank";
  }

  get session(): Session {
    return this.link.session;
  }

  documentIn(frameId: string): Promise<World> {
    return this.parts.frames.worldOf(frameId);
  }

  /** Waits for work in the page, and says why if that does not end. */
  answer<T>(work: Promise<T>, progress: Progress, mayBeBusy = false): Promise<T> {
    return this.parts.patience.answer(work, progress, mayBeBusy);
  }

  hasFrame(frameId: string): boolean {
    return this.parts.frames.has(frameId);
  }

  describe(): Identity {
    const { url } = this.activity;
    return {
      kind: "tab",
      title: this.title?.url === url ? this.title.text : (this.link.info()?.title ?? ""),
      url: this.logs.masking.address(url),
      browser: this.link.relay?.label,
    };
  }

  takeNotes(): string[] {
    return this.activity.takeNotes();
  }

  onDownload(download: StartedDownload): void {
    download.name = this.owner.redact(download.name);
    this.activity.onDownload(download);
    this.logs.onDownload(download);
  }

  onPopup(attach: (progress: Progress, origin: Origin) => Promise<Tab>): void {
    const { activity, owner } = this;
    const { step } = activity;
    // What the user opens from a tab of their own is theirs.
    if (this.origin === "borrowed" && !step) return;
    const { url: popupFor, windowFeatures } = activity.askedWindows.shift() ?? {};
    const opener = windowFeatures?.includes("noopener") ? undefined : this.kin;
    const announce = (tab?: Tab): void => {
      const url = tab?.hasLoaded ? tab.activity.url : (tab?.parts.gate.refusedPage ?? popupFor ?? "about:blank");
      const refusal = refusalOf(owner, url);
      if (refusal) {
        activity.blame(this.link.mainFrameId, `a new tab for ${showUrl(url)} was blocked: ${refusal}`);
        if (tab) ignoreFailure(tab.link.close());
      } else if (tab && !tab.ended) {
        const id = owner.welcome(tab);
        tab.kin.id = id;
        activity.note(`new tab [${id}] ${showUrl(url)}; to use it, open with target "${id}"`);
      } else if (!step?.effects.some(({ kind }) => kind === "download"))
        activity.note("a new tab opened and closed again");
    };
    const progress = new Progress(new AbortController().signal, owner.settings.timeoutMs);
    step?.effects.push({ kind: "tab" });
    activity.track(
      attach(progress, { popupFor, opener, hasProxy: this.hasProxy }).then(announce, () => announce()),
      "a new tab",
    );
    activity.changed();
  }

  async observe(scope: Scope, progress: Progress): Promise<Observation> {
    const { activity } = this;
    if (scope.channel === "tree")
      throw new HandeyeError("It is read through its document or by OCR. Leave out channel, or give ocr.");
    for (let reads = 0; ; reads++) {
      if (activity.dialog) return this.observeDialog(activity.dialog, scope);
      try {
        return await this.observePage(scope, progress);
      } catch (error) {
        if (messageOf(error) === CLOSED_PAGE)
          return { ...this.describe(), document: `closed ${activity.moves}`, nodes: [], omissions: [CLOSED_PAGE] };
        const isPassing = error instanceof DocumentGone || (error instanceof Interrupted && activity.dialog);
        if (!isPassing || this.ended || reads === MAX_REREADS) throw error;
        await activity.until(() => !activity.navigating.has(this.link.mainFrameId), progress);
      }
    }
  }

  async actions(): Promise<WebTool[]> {
    return this.parts.webTools.all;
  }

  async reveal(key: string, progress: Progress): Promise<UiNode | undefined> {
    const { dialog } = this.activity;
    if (dialog) {
      const part = dialogNode(dialog).children?.find((node) => node.key === key);
      if (!part) throw blockedByDialog();
      return part;
    }
    const handle = this.parts.frames.find(key);
    const node = handle && (await this.parts.patience.answer(reveal(handle), progress));
    return node && { ...node, key };
  }

  async perform(action: Action, progress: Progress): Promise<Receipt> {
    const run = new StepRun(this.parts, progress);
    try {
      const receipt = await perform(run, action);
      const isSynthetic = this.link.relay?.isSynthetic && !NO_INPUT.has(action.do) && receipt.channel !== "dialog";
      return isSynthetic ? { ...receipt, channel: "dom (synthetic)", caveat: SYNTHETIC_INPUT } : receipt;
    } finally {
      run.finish();
    }
  }

  async capture(request: CaptureRequest, progress: Progress): Promise<Picture> {
    if (this.activity.dialog) throw blockedByDialog();
    return this.parts.patience.answer(capture(this.parts, request), progress);
  }

  async frame(knownStamp: string | undefined, progress: Progress): Promise<Frame> {
    if (this.activity.dialog) throw blockedByDialog();
    return this.parts.patience.answer(frame(this.parts, knownStamp), progress);
  }

  async nextChange(progress: Progress): Promise<void> {
    const { activity } = this;
    const { dialog, moves } = activity;
    const inTab = activity.when(() => activity.dialog !== dialog || activity.moves !== moves || activity.ended);
    const inPages = dialog
      ? []
      : this.parts.frames.all.map((world) => world.call("nextChange", SILENT_CHANGE_MS).catch(() => {}));
    await progress.finishes(Promise.race([inTab.reached, ...inPages])).finally(inTab.stop);
  }

  idle(progress: Progress): Promise<string[]> {
    return this.network.idle(progress);
  }

  nextDownload(progress: Progress): Promise<Download | undefined> {
    return this.activity.takeDownload("awaited", progress);
  }

  async close(progress: Progress, isLeaving = false): Promise<string | undefined> {
    const { activity } = this;
    const end = activity.when(() => this.ended);
    // An extension closes a tab as a person does, so the page may ask first.
    const earlier = activity.dialog;
    const asking = activity.when(() => activity.dialog !== earlier && activity.dialog?.kind === "beforeunload");
    ignoreFailure(asking.reached.then(() => activity.dialog?.answer(true)));
    ignoreFailure(this.link.close({ sparesVisited: isLeaving }));
    if (!(await progress.finishes(end.reached).finally(end.stop).finally(asking.stop)))
      throw new HandeyeError(
        `The tab did not close. ${this.link.relay ? "It may be asking the user about unsaved changes; have them close it" : "Run: handeye stop"}`,
      );
    return this.link.isUsers ? "the tab is the user's, so it was let go and stays open" : undefined;
  }

  private async learnAddress(): Promise<void> {
    const { frame } = (await this.session.send("Page.getFrameTree")).frameTree;
    if (!this.hasLoaded && /^\w+:./.test(frame.url)) this.activity.url = frame.url + (frame.urlFragment ?? "");
    this.activity.changed();
  }

  private observeDialog(dialog: Dialog, scope: Scope): Observation {
    const nodes = [dialogNode(dialog)];
    const matches = scope.find === undefined ? undefined : findText(nodes, scope.find).count;
    return {
      ...this.describe(),
      document: `dialog ${dialog.serial}`,
      isOverlay: true,
      nodes,
      matches,
      omissions: ["the dialog blocks the page"],
    };
  }

  private async observePage(scope: Scope, progress: Progress): Promise<Observation> {
    const { frames, patience } = this.parts;
    const readsAll = scope.extent === "all";
    if (readsAll) await patience.answer(patience.ping(), progress);
    const main = await patience.answer(frames.main(), progress);
    const root = scope.within === undefined ? undefined : frames.handleOf(scope.within);
    const look = new Look(frames, scope, progress);
    const { title, ...view } = await patience.answer(look.at(root?.world ?? main, root?.key), progress, readsAll);
    if (!readsAll) this.parts.shown = look.worlds;
    if (!root) this.title = { url: this.activity.url, text: title };
    return { ...this.describe(), ...view, actions: this.parts.webTools.all, document: String(main.serial) };
  }
}
