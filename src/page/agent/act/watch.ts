import type { Rect } from "../../../core/geometry.ts";
import { flatten, type UiNode } from "../../../core/node.ts";
import { seconds } from "../../../core/progress.ts";
import type { Effect, Reading } from "../../../core/surface.ts";
import { ask, type TrackerStatus } from "../../bridge.ts";
import { allAnimations, animationsEnd, endingSoon } from "../animations.ts";
import { nextFrame } from "../clock.ts";
import { boxOf, focusedElement, holds } from "../dom.ts";
import { keyOf } from "../registry.ts";
import type { Draft } from "../see/draft.ts";
import { lookAtScreen } from "../see/observe.ts";
import { isControl } from "../see/roles.ts";
import { excuseTitleOf } from "../see/subjects.ts";
import { isTextField, takesText } from "../see/text-fields.ts";
import { Evidence } from "./evidence.ts";
import { Guard, type GuardReport, installGuard, readNode, setGuard } from "./guard.ts";
import { type Alteration, LastEntry } from "./last-entry.ts";
import { setMotionListener, watchMotionIn } from "./motion.ts";
import { Paint } from "./paint.ts";
import { untilQuiet } from "./settle.ts";

/** `edit` is judged by reading the field back, so it needs no look at the screen. */
export type InputKind = "click" | "motion" | "key" | "edit";

export interface WatchReport
  extends GuardReport,
    Pick<TrackerStatus, "own" | "copied" | "stray" | "sideEffects" | "drawer" | "slowestTimerMs"> {
  effects: Effect[];
  pending: string[];
  alteration?: Alteration;
  /** The browser tells of a link's download only once the server has answered. */
  asksDownload: boolean;
  reading?: Reading;
  node?: UiNode;
}

/** Where pixels are the only evidence, and the parts of that place which only the focus or the press may restyle. */
export interface Canvases {
  boxes: Rect[];
  dressing: Rect[];
}

/** Frames to allow for a smooth scroll to begin. */
const SCROLL_START_FRAMES = 3;
/** Frames to allow for a drawing loop to show a result that we could not trace. */
const GRACE_FRAMES = 2;
const COPY_EVENTS = ["copy", "cut"];
const BUSY_SIGNS = '[aria-busy="true"], [role="progressbar"], progress, [class*="spinner" i], [class*="loading" i]';
/** Animations of other properties change how things look, not what the snapshot says. */
const SHAPING_PROPERTY =
  /opacity|transform|translate|scale|height|width|top|left|right|bottom|margin|visibility|display|grid|clip/i;

const { navigation } = globalThis as { navigation?: EventTarget };

function caretState(): string {
  const focused = focusedElement();
  const selection = getSelection();
  const inField = isTextField(focused) ? [focused.selectionStart, focused.selectionEnd] : [];
  const anchor = selection?.anchorNode?.parentElement;
  return [
    focused && keyOf(focused),
    ...inField,
    anchor && keyOf(anchor),
    selection?.anchorOffset,
    selection?.focusOffset,
  ].join();
}

/** Follows one step in one document, from just before the input until its work has ended. */
export class StepWatch {
  readonly guard: Guard;
  read?: () => Reading | undefined;
  private readonly evidence: Evidence;
  private readonly oldAnimations = new Set(allAnimations());
  private readonly oldBusySigns: number = 0;
  private readonly url = location.href;
  private readonly height = document.documentElement?.scrollHeight;
  private readonly caret = caretState();
  private readonly beforeHover?: Draft[];
  private baseline?: Draft[];
  private paint?: Paint;
  private readonly canvasElements: Element[] = [];
  private readonly lastEntry?: LastEntry;
  private readonly excuseTitle?: () => void;
  private asksDownload = false;
  private copiedSelection: string[] = [];
  private readonly onCopy = ({ isTrusted }: Event): void => {
    const text = isTrusted && getSelection()?.toString();
    this.copiedSelection = text ? [text] : [];
  };
  private readonly onNavigate = (event: Event): void => {
    this.asksDownload ||= "downloadRequest" in event && event.downloadRequest !== null;
  };

  constructor(
    private readonly kind: InputKind,
    private readonly target: Element | undefined,
    pointer: { expected?: UiNode } | undefined,
  ) {
    this.evidence = new Evidence(target, kind === "motion");
    this.lastEntry = LastEntry.before(target, kind === "click" || kind === "motion");
    if (kind === "edit") this.excuseTitle = target && excuseTitleOf(target);
    else {
      const { drafts, elements } = lookAtScreen();
      this.beforeHover = this.baseline = drafts;
      this.oldBusySigns = this.countBusySigns(elements);
      this.canvasElements = [...elements].filter((element) => element.localName === "canvas");
      if (kind !== "click") this.paint = new Paint(elements);
    }
    this.guard = new Guard(pointer && { target, ...pointer }, this.lastEntry, () => {
      if (kind !== "click") return;
      // Whatever the pointer's arrival has styled or shown is in place by now, and is not the click's doing.
      const { drafts, elements } = lookAtScreen();
      this.baseline = drafts;
      this.paint = new Paint(elements);
    });
    installGuard();
    navigation?.addEventListener("navigate", this.onNavigate);
    for (const type of COPY_EVENTS) addEventListener(type, this.onCopy, true);
    watchMotionIn(document);
    setGuard(this.guard);
    setMotionListener(this.evidence);
    ask("watch", {
      motionCounts: kind === "motion",
      discountsLeaving: kind === "click" && target !== undefined && isControl(target),
      followsDrawing: this.canvasElements.length > 0,
    });
  }

  get canvases(): Canvases | undefined {
    const { canvasElements, target } = this;
    if (canvasElements.length === 0) return undefined;
    const dressed = [target, focusedElement()].filter(
      (element) => element !== undefined && isControl(element),
    ) as Element[];
    return { boxes: canvasElements.map(boxOf), dressing: dressed.map(boxOf) };
  }

  /** May be called again, when more input or another frame may have set off more. */
  async settle(capMs: number, isKnownToHaveWorked: boolean): Promise<WatchReport> {
    const deadline = performance.now() + capMs;
    const quiet = (): Promise<TrackerStatus> => untilQuiet(deadline, () => this.isBusy());
    let status = await quiet();
    const needsGrace = !isKnownToHaveWorked && this.kind !== "edit" && !this.hasEffect(status);
    const mayScroll = status.scrolls || this.kind === "key" || location.href !== this.url;
    const mayLayOut = this.kind === "motion" || (status.watchesLayout && this.evidence.changedContent);
    const frames = mayScroll ? SCROLL_START_FRAMES : needsGrace ? GRACE_FRAMES : Number(mayLayOut);
    if (frames > 0) {
      await this.untilStill(frames, deadline);
      status = await quiet();
    }
    const animations = this.newAnimations();
    if (animations.length > 0 && performance.now() < deadline) {
      await animationsEnd(animations);
      await nextFrame();
      status = await quiet();
    }
    return this.report(status);
  }

  end(): void {
    setGuard(undefined);
    this.lastEntry?.end();
    navigation?.removeEventListener("navigate", this.onNavigate);
    for (const type of COPY_EVENTS) removeEventListener(type, this.onCopy, true);
    setMotionListener(undefined);
    ask("unwatch");
  }

  private async untilStill(frames: number, deadline: number): Promise<void> {
    for (let left = frames; left > 0 && performance.now() < deadline; left--) {
      const { scrolls } = this.evidence;
      await nextFrame();
      if (this.evidence.scrolls !== scrolls) left = GRACE_FRAMES + 1;
    }
  }

  private newAnimations(): Animation[] {
    return allAnimations().filter((animation) => {
      if (this.oldAnimations.has(animation) || !endingSoon(animation)) return false;
      const effect = animation.effect as KeyframeEffect;
      const element = effect.target ?? undefined;
      if (!element || this.evidence.isRestless(element) || (this.target && holds(this.target, element))) return false;
      if (this.kind === "edit" && element.matches("label, legend, fieldset")) return false;
      return (
        !effect.pseudoElement &&
        effect.getKeyframes().some((frame) => Object.keys(frame).some((name) => SHAPING_PROPERTY.test(name)))
      );
    });
  }

  private countBusySigns(onScreen: Set<Element>): number {
    const isDisabled = this.target?.matches(':disabled, [aria-disabled="true"]') ?? false;
    const signs = [...onScreen].filter((element) => element.matches(BUSY_SIGNS) && element.checkVisibility());
    return signs.filter((sign) => !this.evidence.isRestless(sign)).length + Number(isDisabled);
  }

  private isBusy(): boolean {
    return this.kind !== "edit" && this.countBusySigns(lookAtScreen().elements) > this.oldBusySigns;
  }

  private hasEffect(status: TrackerStatus): boolean {
    return this.evidence.changedContent || this.evidence.effects.length > 0 || status.requests.length > 0;
  }

  private screenDiffers(): boolean {
    if (!this.baseline || !this.beforeHover) return false;
    const { drafts } = lookAtScreen();
    if (this.evidence.differ(this.baseline, drafts, document.documentElement?.scrollHeight !== this.height))
      return true;
    // A menu that opened as the pointer arrived is what a click on its button is for.
    const known = new Set(flatten(this.beforeHover).map((draft) => draft.source));
    return flatten(drafts).some(
      ({ source, role }) =>
        (role === "link" || role.startsWith("menuitem")) && !known.has(source) && !this.evidence.isRestless(source),
    );
  }

  private isRepainted(): boolean {
    const { evidence, paint, kind } = this;
    // A click at a pixel has no target, but what it has pressed has the focus now.
    const target =
      this.target ?? (kind === "click" && focusedElement() !== document.body ? focusedElement() : undefined);
    return !evidence.mayBeRestyled && (paint?.hasChanged(target, (element) => evidence.isRestless(element)) ?? false);
  }

  private report(status: TrackerStatus): WatchReport {
    this.excuseTitle?.();
    const effects: Effect[] = [...this.evidence.effects];
    if (this.evidence.changedContent || (!this.hasEffect(status) && this.screenDiffers()))
      effects.push({ kind: "content" });
    else if (!this.hasEffect(status) && this.isRepainted()) effects.push({ kind: "pixels", detail: "only in looks" });
    effects.push(...status.requests.map((request): Effect => ({ kind: "request", detail: `request ${request}` })));
    effects.push(...status.writes.map((what): Effect => ({ kind: "state", detail: `wrote to ${what}` })));
    const focusCounts = this.kind === "key" || (this.kind === "click" && takesText(focusedElement()));
    if (focusCounts && caretState() !== this.caret) effects.push({ kind: "focus" });

    const timers = effects.length === 0 && this.kind !== "edit" ? status.longTimers.slice(0, 1) : [];
    return {
      ...this.guard.report,
      effects,
      own: status.own,
      copied: [...this.copiedSelection, ...status.copied],
      stray: status.stray,
      sideEffects: status.sideEffects,
      drawer: status.drawer,
      slowestTimerMs: status.slowestTimerMs,
      alteration: this.lastEntry?.alteration,
      asksDownload: this.asksDownload,
      pending: [...status.pending, ...timers.map((delay) => `a timer of ${seconds(delay)}`)],
      reading: this.read?.(),
      node: this.target?.isConnected ? readNode(this.target) : undefined,
    };
  }
}
