import { setTimeout as sleep } from "node:timers/promises";
import type { Protocol } from "devtools-protocol";
import type { Download } from "../../../core/download.ts";
import { MISHAP_EVENT, type Mishap } from "../../../core/extension.ts";
import type { Progress } from "../../../core/progress.ts";
import type { Effect, EffectKind } from "../../../core/surface.ts";
import { quote, showUrl } from "../../../core/text.ts";
import { ignoreFailure, type Session } from "../cdp/connection.ts";
import type { StartedDownload } from "../downloads.ts";
import { type Dialog, scriptDialog } from "./dialog.ts";
import { DownloadQueue } from "./download-queue.ts";

const MAX_NOTES = 12;
/** A navigation or a new tab that a page asks for may be cancelled or blocked without a word. */
const REQUEST_LAPSE_MS = 500;

/** Only a tab that has closed may have done so for a step. One that is lost is still there, but not for us. */
export type Fate = "closed" | "died" | "lost";

/** What the browser reported while one step ran. */
export class StepLog {
  readonly effects: Effect[] = [];
  /** Frames in which a navigation is this step's doing. */
  readonly frames: Set<string>;
  /** Frames that have a new document, whose loading is still to be waited for. */
  readonly arrivals = new Set<string>();
  hasNewDocument = false;
  hasSentForm = false;
  /** Tabs, downloads and scripts that are under way, each with its label. */
  readonly underWay = new Map<unknown, string>();
  /** Why the page that was asked for did not come. */
  mishap?: string;
  fileChooser?: Protocol.Page.FileChooserOpenedEvent;

  constructor(mainFrameId: string) {
    this.frames = new Set([mainFrameId]);
  }
}

/** Follows what happens in a tab outside its documents: navigations, dialogs, downloads, its end. */
export class Activity {
  step?: StepLog;
  dialog?: Dialog;
  ended?: string;
  fate?: Fate;
  url = "about:blank";
  /** Counts the navigations of all frames that have come to an end. */
  moves = 0;
  /** Frames that are on their way to another document, and where to. */
  readonly navigating = new Map<string, { url: string; hasStarted: boolean }>();
  readonly downloads = new DownloadQueue();
  /** The window that a page has just asked for. */
  askedWindows: { url: string; windowFeatures?: string[] }[] = [];
  private notes: string[] = [];
  private readonly watchers = new Set<() => void>();

  constructor(
    private readonly mainFrameId: string,
    private readonly onEnded: () => void,
    private readonly isUsers: boolean,
  ) {}

  note(text: string): void {
    if (this.notes.length < MAX_NOTES) this.notes.push(text);
    else this.notes[MAX_NOTES] = "more events followed, which are left out";
  }

  takeNotes(): string[] {
    this.downloads.onReply();
    return this.notes.splice(0);
  }

  /** Says why a frame's page did not come: in the verdict of the step that asked for it, or else in a note. */
  blame(frameId: string | undefined, mishap: string): void {
    if (this.step?.frames.has(frameId ?? "")) this.step.mishap = mishap;
    else if (frameId === this.mainFrameId) this.note(mishap);
  }

  openDialog(dialog: Dialog): void {
    this.dialog = dialog;
    this.step?.effects.push({ kind: "dialog" });
    this.changed();
  }

  /** Gives a download once it has ended, and nothing at the deadline. */
  async takeDownload(which: "oldest" | "awaited", progress: Progress): Promise<Download | undefined> {
    await this.until(() => this.downloads[which], progress);
    const entry = this.downloads[which];
    if (!entry || !(await progress.finishes(entry.ended))) return undefined;
    this.downloads.remove(entry);
    return entry.ended;
  }

  /** Tells those who wait that something has happened. */
  changed(): void {
    for (const watcher of this.watchers) watcher();
  }

  /** Resolves once `holds` does. The wait is dropped when `stop` is called. */
  when(holds: () => unknown): { reached: Promise<void>; stop(): void } {
    let stop = (): void => {};
    const reached = new Promise<void>((resolve) => {
      const watcher = (): void => {
        if (holds()) resolve();
      };
      stop = () => void this.watchers.delete(watcher);
      this.watchers.add(watcher);
      watcher();
    });
    return { reached, stop };
  }

  /** Whether `holds` came true in time. A blocking dialog or the tab's end stops the wait too. */
  async until(holds: () => unknown, progress: Progress): Promise<boolean> {
    const { reached, stop } = this.when(() => holds() || this.isInterrupted);
    await progress.finishes(reached).finally(stop);
    return Boolean(holds());
  }

  get isInterrupted(): boolean {
    return this.dialog !== undefined || this.ended !== undefined;
  }

  end(reason: string, fate: Fate): void {
    if (this.ended) return;
    this.ended = reason;
    this.fate = fate;
    this.step?.effects.push({ kind: "closed", detail: `the tab ${reason}` });
    this.changed();
    this.onEnded();
  }

  /** Makes the running step wait for `work`. */
  track(work: Promise<unknown>, label: string): void {
    const { step } = this;
    step?.underWay.set(work, label);
    const finish = (): void => {
      step?.underWay.delete(work);
      this.changed();
    };
    work.then(finish, finish);
  }

  /** Makes the running step wait a moment for an effect that the page has asked for. */
  private expect(kinds: EffectKind[], label: string): void {
    const { step } = this;
    if (!step) return;
    const { reached, stop } = this.when(() => step.effects.some(({ kind }) => kinds.includes(kind)));
    this.track(Promise.race([reached, sleep(REQUEST_LAPSE_MS)]).finally(stop), label);
  }

  onDownload({ frameId, name, ended }: StartedDownload): void {
    this.navigating.delete(frameId);
    this.step?.effects.push({ kind: "download", download: ended });
    this.downloads.add(ended);
    this.track(
      ended.then(({ outcome }) => this.note(outcome)),
      `the download of ${quote(name, 100)}`,
    );
    this.changed();
  }

  follow(session: Session): void {
    this.followNavigation(session);
    session.on("Page.javascriptDialogOpening", (event) => {
      // What the user has set off in a tab of their own is for them to read.
      if (event.type !== "alert" || (this.isUsers && !this.step)) {
        this.openDialog(scriptDialog(session, event));
        return;
      }
      this.step?.effects.push({ kind: "dialog" });
      this.note(`alert ${quote(event.message, 500)} was accepted`);
      ignoreFailure(session.send("Page.handleJavaScriptDialog", { accept: true }));
      this.changed();
    });
    session.on("Page.javascriptDialogClosed", ({ result }) => {
      if (this.dialog?.kind === "beforeunload" && !result) this.navigating.clear();
      if (this.dialog?.kind !== "signIn") this.dialog = undefined;
      this.changed();
    });
    session.on(MISHAP_EVENT as never, ({ frameId, text }: Mishap) => this.blame(frameId, text));
    session.on("Page.windowOpen", (asked) => {
      this.askedWindows = [asked];
      this.expect(["tab", "download"], "a new tab");
    });
    session.on("Page.fileChooserOpened", (event) => {
      if (this.step) this.step.fileChooser = event;
      this.changed();
    });
  }

  private followNavigation(session: Session): void {
    const stopNavigating = (frameId: string): void => {
      if (this.navigating.delete(frameId)) this.moves++;
      this.changed();
    };
    session.on("Page.frameRequestedNavigation", ({ frameId, url, reason, disposition }) => {
      if (disposition !== "currentTab") return;
      if (reason === "anchorClick" || reason.startsWith("formSubmission")) this.step?.frames.add(frameId);
      if (this.step && reason.startsWith("formSubmission")) this.step.hasSentForm = true;
      const request = { url, hasStarted: false };
      this.navigating.set(frameId, request);
      setTimeout(() => {
        if (this.navigating.get(frameId) === request && !this.dialog) stopNavigating(frameId);
      }, REQUEST_LAPSE_MS);
    });
    session.on("Page.frameStartedNavigating", ({ frameId, url, navigationType }) => {
      if (!/sameDocument/i.test(navigationType)) this.navigating.set(frameId, { url, hasStarted: true });
    });
    session.on("Page.frameStoppedLoading", ({ frameId }) => {
      if (!this.navigating.get(frameId)?.hasStarted) return;
      // A navigation that ends with no new page is often a download, which is reported a moment later.
      if (this.step?.frames.has(frameId)) this.expect(["download", "request", "dialog"], "a download");
      stopNavigating(frameId);
    });
    session.on("Page.frameDetached", ({ frameId, reason }) => {
      if (reason === "remove") stopNavigating(frameId);
    });
    session.on("Page.frameNavigated", ({ frame }) => {
      if (frame.id === this.mainFrameId) {
        this.url = frame.unreachableUrl ?? frame.url + (frame.urlFragment ?? "");
        this.navigating.clear();
        if (this.dialog?.kind === "signIn") this.dialog = undefined;
      }
      if (this.step?.frames.has(frame.id)) {
        this.step.effects.push({ kind: "navigation" });
        this.step.arrivals.add(frame.id);
        this.step.hasNewDocument = true;
      }
      this.moves++;
      stopNavigating(frame.id);
    });
    session.on("Page.navigatedWithinDocument", ({ frameId, url }) => {
      const isMain = frameId === this.mainFrameId;
      // A link to "#" is the commonest dead link.
      const goesNowhere = isMain && url.replace(/#$/, "") === this.url.replace(/#$/, "");
      if (isMain) this.url = url;
      this.moves++;
      if (!goesNowhere && this.step?.frames.has(frameId)) this.step.effects.push({ kind: "navigation" });
      if (!this.navigating.get(frameId)?.hasStarted) this.navigating.delete(frameId);
      this.changed();
    });
  }

  describeNavigation(frameId: string): string[] {
    const navigation = this.navigating.get(frameId);
    return navigation ? [`the navigation to ${showUrl(navigation.url)}`] : [];
  }
}
