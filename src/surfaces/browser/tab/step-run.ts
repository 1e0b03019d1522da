import { Cancelled, DeadlinePassed, DeliveryUnknown, HandeyeError, messageOf } from "../../../core/errors.ts";
import { holdsPoint, type Point } from "../../../core/geometry.ts";
import { type Progress, SETTLE_CAP_MS } from "../../../core/progress.ts";
import type { Receipt } from "../../../core/surface.ts";
import type { Canvases, InputKind, WatchReport } from "../../../page/agent/act/watch.ts";
import { ignoreFailure, type Session } from "../cdp/connection.ts";
import { StepLog } from "./activity.ts";
import { Frames } from "./frames.ts";
import type { TabParts } from "./parts.ts";
import { Interrupted, PageFrozen } from "./patience.ts";
import { PixelWatch } from "./pixel-watch.ts";
import { moveToTop } from "./seeing.ts";
import { DocumentGone, type World } from "./world.ts";

/** After a page is parsed, what it fetches at once is waited for this long. Many pages never go quiet. */
const LOAD_SETTLE_MS = 2000;
/** Time for the page's answer to travel, after its own cap. */
const ANSWER_MARGIN_MS = 1000;
const BYSTANDER_MS = 500;
const MAX_REDIRECTS = 8;

/** One action in a tab: from the input, through all that it sets off, to the receipt. */
export class StepRun {
  readonly log: StepLog;
  channel = "dom";
  /** The document that the input is aimed at. */
  private actor?: World;
  private readonly reports = new Map<World, WatchReport>();
  private pending: string[] = [];
  private canvases?: Canvases;
  private pixels?: { watch: PixelWatch; at?: Point };
  private holdingChoosers = new Set<Session>();
  private readonly doubts: string[] = [];

  constructor(
    readonly parts: TabParts,
    readonly progress: Progress,
  ) {
    this.log = new StepLog(parts.frames.mainId);
    parts.activity.step = this.log;
    parts.activity.downloads.onStep();
    this.actor = parts.watching[0];
  }

  /** Waits for the page, before any input has gone out. */
  prepare<T>(work: Promise<T>): Promise<T> {
    return this.parts.patience.answer(work, this.progress);
  }

  /** Starts the watch in the document that gets the input, through `begin`, and in the others on screen. */
  async watch<T>(actor: World, kind: InputKind, begin: () => Promise<T>, guardsPointer = false): Promise<T> {
    const { parts } = this;
    this.stopWatching();
    this.actor = actor;
    this.canvases = undefined;
    const around = actor.lineage.slice(1);
    for (const world of actor.lineage) this.log.frames.add(world.frameId);
    const bystanders =
      kind === "edit"
        ? []
        : [...new Set([...around, ...parts.shown])].filter((world) => world !== actor && !world.isGone);
    parts.watching = [actor, ...bystanders];
    // A real file chooser would stay open with nobody to answer it. The call that follows vouches for this one.
    if (kind === "click" || kind === "key") this.holdChoosers(new Set(parts.watching.map((world) => world.session)));
    const joining = bystanders.map((world) => world.call("begin", kind, guardsPointer && around.includes(world)));
    const beginning = begin();
    // A document answers in order, so these can follow at once and cost no round trip.
    const findings = kind === "edit" ? [] : parts.watching.map((world) => this.findCanvases(world));
    const others = bystanders.map((world, i) => this.orLeaveOut(world, Promise.all([joining[i], findings[i + 1]])));
    const [result] = await this.prepare(Promise.all([beginning, findings[0], ...others]));
    return result;
  }

  get seesCanvas(): boolean {
    return this.canvases !== undefined;
  }

  /** Where a canvas is on screen, takes its picture. Call this just before the input. */
  async watchPixels(at?: Point): Promise<void> {
    const { canvases, parts } = this;
    if (!canvases) return;
    const starting = parts.frames.main().then((main) => PixelWatch.start(parts.session, main, canvases));
    this.pixels = { watch: await this.prepare(starting), at };
  }

  /** Input on the canvas itself may be a move in a game, and is never delayed. Says whether time has passed. */
  async awaitRestingCanvas(): Promise<boolean> {
    const { watch, at } = this.pixels ?? {};
    if (!watch || !at || watch.canvases.boxes.some((box) => holdsPoint(box, at))) return false;
    return this.prepare(watch.awaitRest(this.progress));
  }

  /**
   * Sends input. From here on, a failure no longer means that nothing was delivered. While the page works through input
   * that `isBulky`, it does not count as frozen.
   */
  async deliver(send: () => Promise<unknown>, isBulky = false): Promise<void> {
    this.progress.throwIfCancelled();
    try {
      await this.parts.patience.answer(send(), this.progress, isBulky);
    } catch (error) {
      const { activity } = this.parts;
      const wasTaken =
        activity.isInterrupted || this.log.effects.length > 0 || activity.navigating.has(this.parts.frames.mainId);
      if (error instanceof Cancelled) throw error;
      if (!wasTaken) throw new DeliveryUnknown(messageOf(error));
    }
  }

  /** Waits for all that the input set off. */
  async settle(): Promise<void> {
    const { activity } = this.parts;
    const cap = this.progress.allow(SETTLE_CAP_MS);
    try {
      await this.settleDocuments(cap);
      await this.awaitAskedDownload(cap);
      while (this.log.underWay.size > 0 && (await activity.until(() => this.log.underWay.size === 0, cap))) {
        await this.settleDocuments(cap);
      }
      await this.followNavigation();
      await this.comparePixels();
    } catch (error) {
      if (error instanceof PageFrozen) this.pending.push(error.hindrance.label);
      else if (error instanceof DeadlinePassed) this.pending.push("the page's answer");
      else if (error instanceof Cancelled) throw error;
      else if (!(error instanceof Interrupted)) throw new DeliveryUnknown(messageOf(error));
    }
  }

  /** With `isAcknowledged`, it is known without the page's report that the action has arrived. */
  receipt(isAcknowledged = false): Receipt {
    const { log, actor, parts } = this;
    if (parts.activity.ended && parts.activity.fate !== "closed")
      throw new DeliveryUnknown(`the tab ${parts.activity.ended}`);
    const reports = [...this.reports.values()];
    const refusal = reports.find((report) => report.refusal)?.refusal;
    if (refusal) throw new HandeyeError(refusal);
    const own = actor && this.reports.get(actor);
    const navigations = parts.activity.isInterrupted
      ? []
      : [...log.frames].flatMap((frameId) => parts.activity.describeNavigation(frameId));
    const effects = [...log.effects, ...reports.flatMap((report) => report.effects)];
    if (navigations.length > 0) effects.push({ kind: "request", detail: "a navigation has begun" });
    if (effects.length === 0 && !own && !isAcknowledged && this.pending.length > 0)
      throw new DeliveryUnknown(`still waiting for ${this.pending[0]}; look before you repeat it`);
    const stillHere = [...this.reports].flatMap(([world, report]) => (world.isGone ? [] : report));
    const texts = reports.flatMap((report) => report.copied);
    return {
      copied: texts.length > 0 ? { texts } : undefined,
      channel: this.channel,
      effects,
      reading: own?.reading,
      node:
        own?.node && actor && !actor.isGone
          ? { ...own.node, key: own.node.key && Frames.keyFor(actor, own.node.key) }
          : undefined,
      mishap: log.mishap ?? own?.mishap,
      spoilt: reports.find(({ alteration }) => alteration?.isGrave)?.alteration?.words,
      doubts: [...this.doubts, ...reports.flatMap((report) => report.sideEffects)],
      pending:
        navigations.length > 0
          ? navigations
          : [...this.pending, ...log.underWay.values(), ...stillHere.flatMap((report) => report.pending)],
    };
  }

  /** Whether any of our events reached the document that they were meant for. */
  get hasArrived(): boolean {
    return (this.actor && this.reports.get(this.actor)?.arrived) ?? true;
  }

  finish(): void {
    const reports = [...this.reports.values()];
    for (const { alteration } of reports) if (alteration?.isGrave === false) this.parts.activity.note(alteration.words);
    this.parts.faults.noteFor(this.log, {
      own: reports.flatMap((report) => report.own),
      stray: reports.flatMap((report) => report.stray),
    });
    this.parts.activity.step = undefined;
    this.holdChoosers(new Set());
    // The task that opened a dialog goes on once that is answered, and is still the step's own.
    if (!this.parts.activity.dialog) this.stopWatching();
  }

  async findCanvases(world: World): Promise<void> {
    const found = await world.call("watchedCanvases");
    if (!found) return;
    await moveToTop(world, [...found.boxes, ...found.dressing]);
    this.canvases ??= { boxes: [], dressing: [] };
    this.canvases.boxes.push(...found.boxes);
    this.canvases.dressing.push(...found.dressing);
  }

  private async awaitAskedDownload(cap: Progress): Promise<void> {
    const { log } = this;
    const hasCome = (): boolean => log.hasNewDocument || log.effects.some(({ kind }) => kind === "download");
    const isAsked = [...this.reports.values()].some((report) => report.asksDownload);
    if (!isAsked || (await this.parts.activity.until(hasCome, cap))) return;
    log.effects.push({ kind: "request", detail: "a download was asked for" });
    this.pending.push("a download");
  }

  private async comparePixels(): Promise<void> {
    const reports = [...this.reports.values()];
    const hasEffect = this.log.effects.length > 0 || reports.some((report) => report.effects.length > 0);
    if (!this.pixels || hasEffect) return;
    const { watch, at } = this.pixels;
    const isDrawnByStep = reports.some((report) => report.drawer === "step");
    const timerMs = Math.max(0, ...reports.map((report) => report.slowestTimerMs));
    const comparing = watch
      .compare(isDrawnByStep, at, timerMs)
      .then(async (found) => (found === "changed" && (await this.isDrawnByPage()) ? "restless" : found));
    const finding = await this.parts.patience.answer(comparing, this.progress.allow(SETTLE_CAP_MS));
    if (finding === "changed")
      this.log.effects.push({ kind: "pixels", detail: "only in a canvas; a screenshot shows it" });
    else if (finding === "restless")
      this.doubts.push("a canvas moves by itself, which may hide an effect in it; look before you repeat it");
    else if (finding === "late")
      this.doubts.push("a canvas changed a moment later, perhaps by itself; look before you repeat it");
  }

  /** Asked after the last picture, which may show more than the reports knew of. */
  private async isDrawnByPage(): Promise<boolean> {
    const asking = this.parts.watching.map((world) => world.call("drawer").catch(() => "unknown"));
    const drawers = (await Promise.all(asking)).filter(Boolean);
    return drawers.length > 0 && drawers.every((drawer) => drawer === "background");
  }

  private holdChoosers(sessions: Set<Session>): void {
    const intercept = (session: Session, enabled: boolean): void =>
      ignoreFailure(session.send("Page.setInterceptFileChooserDialog", { enabled }));
    for (const session of this.holdingChoosers) intercept(session, false);
    for (const session of sessions) intercept(session, true);
    this.holdingChoosers = sessions;
  }

  private stopWatching(): void {
    for (const world of this.parts.watching.splice(0)) world.endWatch();
  }

  private async orLeaveOut(world: World, work: Promise<unknown>): Promise<void> {
    const isThere = await this.progress
      .allow(BYSTANDER_MS)
      .finishes(work)
      .catch(() => false);
    if (isThere) return;
    this.parts.watching = this.parts.watching.filter((other) => other !== world);
    world.endWatch();
  }

  private async settleDocuments(cap: Progress): Promise<void> {
    const [actor, ...others] = this.parts.watching;
    if (!actor) return;
    const hasWorked = (): boolean =>
      this.log.effects.length + this.log.underWay.size > 0 ||
      [...this.log.frames].some((frameId) => this.parts.activity.navigating.has(frameId)) ||
      [...this.reports.values()].some((report) => report.effects.length > 0);
    const settleOne = async (world: World): Promise<void> => {
      try {
        const report = await world.call("settle", cap.remainingMs, hasWorked());
        if (report) this.reports.set(world, report);
      } catch (error) {
        if (!(error instanceof DocumentGone)) throw error;
      }
    };
    const settleAll = async (): Promise<void> => {
      await settleOne(actor);
      await Promise.all(others.map(settleOne));
      // Another frame may have answered the first with a message.
      if (others.some((world) => this.reports.get(world)?.effects.length)) await settleOne(actor);
    };
    const { activity, frames, patience } = this.parts;
    // The browser holds back our calls to a page that is being left, so the new page is waited for instead.
    const leaving = activity.when(() => activity.navigating.get(frames.mainId)?.hasStarted);
    const settled = settleAll();
    ignoreFailure(settled);
    await patience
      .answer(Promise.race([settled, leaving.reached]), cap.allow(cap.remainingMs + ANSWER_MARGIN_MS))
      .finally(leaving.stop);
  }

  private async followNavigation(): Promise<void> {
    const { activity, frames, patience } = this.parts;
    const { log } = this;
    const limit = this.progress.allow(this.progress.patienceMs);
    const hasArrived = (): boolean => [...log.frames].every((frameId) => !activity.navigating.has(frameId));
    for (let redirects = 0; redirects < MAX_REDIRECTS; redirects++) {
      if (!(await activity.until(hasArrived, limit))) return;
      if (log.arrivals.size === 0) break;
      const arrivals = [...log.arrivals];
      log.arrivals.clear();
      const loads = arrivals.map(async (frameId) =>
        (await frames.worldOf(frameId)).call("untilLoaded", limit.remainingMs, LOAD_SETTLE_MS),
      );
      const leaving = activity.when(() => !hasArrived());
      const outcome = Promise.race([Promise.allSettled(loads), leaving.reached.then(() => [])]);
      const results = await patience
        .answer(outcome, limit.allow(limit.remainingMs + LOAD_SETTLE_MS + ANSWER_MARGIN_MS))
        .finally(leaving.stop);
      this.pending = results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
    }
    // A navigation that turns out to be a download begins only now.
    await activity.until(() => log.underWay.size === 0, this.progress.allow(SETTLE_CAP_MS));
  }
}
