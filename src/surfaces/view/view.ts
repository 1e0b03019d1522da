import { setTimeout as sleep } from "node:timers/promises";
import type { DeclaredAction } from "../../core/declared.ts";
import { DeadlinePassed, HandeyeError, unlessCancelled } from "../../core/errors.ts";
import type { Logs } from "../../core/logs.ts";
import type { UiNode } from "../../core/node.ts";
import { Progress, SETTLE_CAP_MS, seconds } from "../../core/progress.ts";
import type {
  Action,
  CaptureRequest,
  Frame,
  Identity,
  Observation,
  Picture,
  Receipt,
  Scope,
  Surface,
} from "../../core/surface.ts";
import { quote } from "../../core/text.ts";
import { LARGEST_VIEW, type ViewProblem, type ViewRequest } from "../../core/views.ts";
import type { ViewState } from "../../page/agent/view.ts";
import { VIEW_ORIGIN } from "../../page/view-origins.ts";
import { ignoreFailure } from "../browser/cdp/connection.ts";
import type { Tab } from "../browser/tab/tab.ts";
import { DocumentGone } from "../browser/tab/world.ts";
import type { Host } from "./host.ts";
import { blockedLoad, problemsIn } from "./problems.ts";
import type { Sizing } from "./sizing.ts";
import type { Stage } from "./stage.ts";

const MOST_RESIZES = 6;
/** Time for the page's answer to travel, after its own cap. */
const ANSWER_MARGIN_MS = 1000;
const GOODBYE_MS = 300;
/** A view that was forgotten must not keep its server and the browser running for ever. */
const IDLE_MS = 30 * 60_000;
const ENDLESS_SCRIPT =
  "The tool was called, but its view's script has not let go in time, so there is no picture. Look for an endless loop, or raise the timeout.";
const LEAVING = new Set<Action["do"]>(["goto", "back", "forward", "reload"]);

export interface ViewParts {
  title: string;
  tab: Tab;
  stage: Stage;
  host: Host;
  sizing: Sizing;
}

const asOwn = (action: DeclaredAction): DeclaredAction =>
  action.frame === VIEW_ORIGIN ? { ...action, frame: undefined } : action;

/** An MCP App in its host: a tab, of which only the view's frame is shown. */
export class View implements Surface {
  readonly logs: Logs;
  private readonly tab: Tab;
  private readonly failures: ViewProblem[] = [];
  private state?: ViewState;
  private violationsTold = 0;
  private notes: string[] = [];
  private readonly idleTimer: NodeJS.Timeout;
  private isExpired = false;
  private closing?: Promise<unknown>;

  constructor(private readonly parts: ViewParts) {
    const { tab, host } = parts;
    this.tab = tab;
    this.logs = tab.logs;
    host.onChange = (): void => tab.activity.changed();
    this.idleTimer = setTimeout(() => {
      this.isExpired = true;
      ignoreFailure(this.close(new Progress(new AbortController().signal, SETTLE_CAP_MS)));
    }, IDLE_MS).unref();
    void tab.activity.when(() => tab.ended).reached.then(() => this.letServerGo());
  }

  get ended(): string | undefined {
    return this.tab.ended && this.isExpired ? "was closed after half an hour unused" : this.tab.ended;
  }

  describe(): Identity {
    return { kind: "view", title: this.parts.title };
  }

  takeNotes(): string[] {
    return [...this.parts.host.takeNotes(), ...this.tab.takeNotes(), ...this.notes.splice(0)];
  }

  problems(): ViewProblem[] {
    const violations = this.state?.violations ?? [];
    this.violationsTold = violations.length;
    const collapse: ViewProblem = {
      name: "zero_height",
      detail: "it asks for a height of 0, so a chat would show nothing; check that it draws the result",
    };
    return [
      ...this.failures,
      ...(this.parts.sizing.isCollapsed ? [collapse] : []),
      ...problemsIn(this.logs, violations),
    ];
  }

  /** The handshake is done, the result delivered, all that it set off has settled, and the size is stable. */
  async untilReady(
    { waitFor, delayMs, timeoutMs }: ViewRequest,
    shakesHands: boolean,
    progress: Progress,
  ): Promise<void> {
    const { tab, host, stage, sizing } = this.parts;
    const ms = timeoutMs ?? progress.patienceMs;
    const patience = progress.atMost(ms);
    if (shakesHands && !(await tab.activity.until(() => host.hasShakenHands, patience))) {
      const cause = host.hasSpoken ? "ui/notifications/initialized" : "ui/initialize";
      const detail = `it sent no ${cause} in ${seconds(ms)}, so it got no result; check that it calls connect()`;
      this.failures.push({ name: "no_handshake", detail });
    }
    await this.settle(patience, true);
    if (waitFor !== undefined && this.failures.length === 0) await this.untilFound(waitFor, progress);
    if (delayMs) await progress.allow(Number.POSITIVE_INFINITY).race(sleep(delayMs), "");
    if (waitFor !== undefined || delayMs) await this.settle(progress);

    const pending = [...new Set(this.state?.pending)];
    if (pending.length > 0) this.notes.push(`still pending: ${pending.slice(0, 3).join(", ")}`);
    if (sizing.isCut) this.notes.push(`it is cut at ${LARGEST_VIEW} pixels, and scrolls`);
    const { contentWidth = 0 } = this.state ?? {};
    if (contentWidth > sizing.size.width)
      this.notes.push(`its content is ${contentWidth} pixels wide, and is cut; to see it all, give that width`);
    ignoreFailure(stage.document(progress).then((world) => world.call("endLoadingWatch")));
    stage.focus();
  }

  async nextState(progress: Progress): Promise<void> {
    await this.tab.nextChange(progress);
    await this.settle(progress);
  }

  async observe(scope: Scope, progress: Progress): Promise<Observation> {
    this.idleTimer.refresh();
    const { nodes, actions, more, ...rest } = await this.tab.observe(scope, progress);
    const frame = scope.within === undefined && nodes[0]?.role === "iframe" ? nodes[0] : undefined;
    return {
      ...{ ...rest, ...this.describe(), url: undefined, actions: actions?.map(asOwn) },
      ...(frame ? { nodes: frame.children ?? [], more: frame.more } : { nodes, more }),
    };
  }

  reveal(key: string, progress: Progress): Promise<UiNode | undefined> {
    return this.tab.reveal(key, progress);
  }

  async actions(): Promise<DeclaredAction[]> {
    return (await this.tab.actions()).map(asOwn);
  }

  async perform(action: Action, progress: Progress): Promise<Receipt> {
    if (LEAVING.has(action.do)) throw new HandeyeError("a view has no address; to start afresh, render it again");
    this.idleTimer.refresh();
    const isAimless = action.do === "scroll" && !action.at;
    const frame = isAimless
      ? (await this.tab.observe({ extent: "screen", skipsPixels: true }, progress)).nodes[0]
      : undefined;
    const before = this.logs.console();
    const receipt = await this.tab.perform(
      isAimless && frame?.key ? { ...action, at: { key: frame.key } } : action,
      progress,
    );
    // The step has its verdict, whatever becomes of the size.
    await this.settle(progress).catch(unlessCancelled);
    const { entries, dropped } = this.logs.console();
    const logged = entries.slice(before.entries.length - (dropped - before.dropped));
    if (logged.some(({ text }) => text.startsWith("Blocked opening")))
      this.notes.push("the view tried to open a window, which its sandbox forbids; it must ask with openLink");
    const blocked = this.state?.violations.slice(this.violationsTold) ?? [];
    this.violationsTold += blocked.length;
    this.notes.push(...blocked.slice(0, 3).map((violation) => `csp_blocked: ${blockedLoad(violation).detail}`));
    return receipt;
  }

  capture(request: CaptureRequest, progress: Progress): Promise<Picture> {
    return this.tab.capture(request, progress);
  }

  frame(knownStamp: string | undefined, progress: Progress): Promise<Frame> {
    return this.tab.frame(knownStamp, progress);
  }

  async nextChange(progress: Progress): Promise<void> {
    await this.nextState(progress).catch(unlessCancelled);
  }

  async idle(progress: Progress): Promise<string[]> {
    const { underWay } = this.parts.host;
    const isAnswered = await progress.finishes(Promise.allSettled(underWay));
    return isAnswered ? this.tab.idle(progress) : ["a request to its server"];
  }

  async close(progress: Progress): Promise<undefined> {
    if (!this.tab.ended) await this.parts.host.sayGoodbye(GOODBYE_MS);
    await Promise.all([this.tab.close(progress), this.letServerGo()]);
  }

  private letServerGo(): Promise<unknown> {
    clearTimeout(this.idleTimer);
    this.closing ??= this.parts.host.close();
    return this.closing;
  }

  /**
   * Lets it finish drawing, and gives it the size that it asks for, until that stays. `isFirst` is for the first
   * picture, before which it may compute until `progress` ends.
   */
  private async settle(progress: Progress, isFirst = false): Promise<void> {
    const { tab, stage, host, sizing } = this.parts;
    const cap = progress.allow(SETTLE_CAP_MS);
    const patience = cap.allow(Math.max(SETTLE_CAP_MS + ANSWER_MARGIN_MS, isFirst ? progress.remainingMs : 0));
    for (let resizes = 0; resizes < MOST_RESIZES; ) {
      try {
        const world = await stage.document(cap);
        this.state = await tab.answer(world.call("settleView", cap.remainingMs, isFirst), patience, isFirst);
      } catch (error) {
        if (isFirst && error instanceof DeadlinePassed) throw new HandeyeError(ENDLESS_SCRIPT);
        // It may have loaded itself anew.
        if (!(error instanceof DocumentGone) || tab.ended) throw error;
        resizes++;
        continue;
      }
      if (cap.remainingMs > 0 && (await tab.network.untilPartsLoaded(cap))) {
        if (cap.remainingMs > 0) continue;
        this.state.pending.push("fonts, pictures or scripts");
      }
      await tab.answer(stage.flush(), patience);
      // A view that fills its frame and reports nothing measures 0, and has not asked for that.
      const { width, height = this.state.contentHeight || sizing.size.height } = host.reported;
      if (!sizing.follow({ width, height })) return;
      await tab.answer(stage.resize(sizing.size), patience);
      resizes++;
    }
    this.notes.push("its size does not come to rest");
  }

  private async untilFound(css: string, progress: Progress): Promise<void> {
    const query = { selector: { by: "css", value: css }, includesHidden: true, isBrief: true, limit: 1 } as const;
    const ms = progress.remainingMs;
    do {
      const world = await this.parts.stage.document(progress);
      const { found } = await this.tab.answer(world.call("locate", query), progress.allow(SETTLE_CAP_MS));
      if (found.length > 0) return;
      // A look is what makes the next change a new one.
      await this.observe({ extent: "screen", skipsPixels: true }, progress.allow(SETTLE_CAP_MS));
      await this.tab.nextChange(progress);
    } while (progress.remainingMs > 0);
    this.failures.push({ name: "not_found", detail: `nothing in it matched ${quote(css, 100)} in ${seconds(ms)}` });
  }
}
