import type { ClipboardGuard } from "../../core/clipboard.ts";
import { ActionFailed, DeliveryUnknown, HandeyeError } from "../../core/errors.ts";
import type { Logs } from "../../core/logs.ts";
import type { UiNode } from "../../core/node.ts";
import type { Progress } from "../../core/progress.ts";
import type {
  Action,
  Candidate,
  CaptureRequest,
  Frame,
  Identity,
  Observation,
  Owner,
  Picture,
  Place,
  Receipt,
  Scope,
  Surface,
} from "../../core/surface.ts";
import { quote } from "../../core/text.ts";
import { HelperLost } from "../../helpers/helper.ts";
import { type Desktop, SCREEN } from "./desktop.ts";
import type { WindowInfo } from "./helper/service.ts";
import type { WebView } from "./web-view.ts";

/** A tree sends no event for some changes, so a wait looks again this often. */
const SILENT_CHANGE_MS = 1000;
/** Time for the keys of a long text, beyond the step's own. */
const MS_PER_CHARACTER = 15;

export function identityOf({ title, app, isTerminal }: WindowInfo): Identity {
  return { kind: "window", title, app: app || undefined, isShell: isTerminal };
}

const isWebKey = (key: string): boolean => /^(dialog)?\d+:/.test(key);
const isWebPlace = (place: Place): boolean => ("key" in place ? isWebKey(place.key) : !place.view.startsWith("window"));

/** A native window. Its work is done in the desktop's helper, or over the debugging port of its web view. */
export class WindowSurface implements Surface {
  ended: string | undefined;
  private notes: string[] = [];
  /** The web view that the last look went through. */
  private shown?: Surface;
  private readonly onWindows = (): void => {
    const now = this.info === SCREEN ? SCREEN : this.desktop.windows.find(({ id }) => id === this.info.id);
    if (now) this.info = now;
    else this.end("was closed");
  };
  private readonly onLost = (): void => this.end("ended with its display");

  constructor(
    private readonly desktop: Desktop,
    private info: WindowInfo,
    private readonly owner: Owner,
    private readonly webView: WebView | undefined,
    private readonly candidateFor: (info: WindowInfo) => Candidate,
  ) {
    desktop.on("windows", this.onWindows).on("lost", this.onLost);
  }

  get logs(): Logs | undefined {
    return this.shown?.logs;
  }

  describe(): Identity {
    return identityOf(this.info);
  }

  takeNotes(): string[] {
    return [...this.notes.splice(0), ...(this.shown?.takeNotes() ?? [])];
  }

  async bringForward(progress: Progress): Promise<void> {
    if (!(await this.desktop.helper.call("bringForward", progress, this.info.id)))
      this.notes.push(
        "the desktop denied this window the focus; its controls may still work, but keys will be refused until the user clicks it",
      );
  }

  async observe(scope: Scope, progress: Progress): Promise<Observation> {
    const { helper } = this.desktop;
    const wantsWeb = (scope.channel ?? "cdp") === "cdp" && (scope.within === undefined || isWebKey(scope.within));
    const web = wantsWeb ? await this.webView?.find(this.info.title, progress) : undefined;
    if (!web && scope.channel === "cdp")
      throw new HandeyeError(
        "This window's process has no debugging port that is free. Start it with --remote-debugging-port=0, or leave out channel.",
      );
    const isOverlay = web !== undefined && !scope.channel && (await helper.call("hasOverlay", progress, this.info.id));
    this.shown = isOverlay ? undefined : web;
    if (this.shown)
      return { ...(await this.shown.observe(scope, progress)), ...this.describe(), url: undefined, channel: "cdp" };

    const observation = await helper.call("observe", progress, this.info.id, scope);
    if (this.info !== SCREEN) this.info = { ...this.info, title: observation.title };
    return { ...observation, ...this.describe(), isOverlay };
  }

  async reveal(key: string, progress: Progress): Promise<UiNode | undefined> {
    if (isWebKey(key)) return this.webView?.surface?.reveal(key, progress);
    return this.desktop.helper.call("reveal", progress, this.info.id, key);
  }

  async perform(action: Action, progress: Progress, guard?: ClipboardGuard): Promise<Receipt> {
    if (["goto", "back", "forward", "reload"].includes(action.do))
      throw new HandeyeError("a window has no address or history; use its own controls, or open with a url");
    const place =
      "at" in action ? action.at : "key" in action && action.key !== undefined ? { key: action.key } : undefined;
    const web = place ? isWebPlace(place) && this.webView?.surface : this.shown;
    if (web) return { ...(await web.perform(action, progress)), channel: "cdp" };

    // A window belongs to no host, so this refuses every secret.
    if (action.do === "type") action.unlock?.(undefined);
    const known = new Set(this.desktop.windows.map(({ id }) => id));
    const patient = progress.allow(
      progress.remainingMs + (action.do === "type" ? action.text.length * MS_PER_CHARACTER : 0),
    );
    const receipt = await this.desktop.helper.call("perform", patient, this.info.id, action, guard).catch((error) => {
      throw error instanceof HelperLost ? new DeliveryUnknown(error.message) : error;
    });
    const crash =
      receipt.effects.some(({ kind }) => kind === "closed") && (await this.desktop.crashOf(this.info, progress));
    if (crash)
      throw new ActionFailed(`the application crashed (${crash}), so its work may be lost; start it again with open`);
    for (const window of this.desktop.windows) {
      if (known.has(window.id) || window.kind !== "main") continue;
      if (window.pid !== undefined && window.pid === this.info.pid) receipt.effects.push({ kind: "window" });
      const candidate = this.candidateFor(window);
      const id = this.owner.idOf(candidate);
      const label = this.owner.isAllowed(candidate) ? quote(window.title, 80) : `of ${quote(window.app, 60)}`;
      this.notes.push(`new window [${id}] ${label}; to use it, open with target "${id}"`);
    }
    return receipt;
  }

  async capture(request: CaptureRequest, progress: Progress): Promise<Picture> {
    const { area } = request;
    const isWeb = typeof area === "string" || ("key" in area ? isWebKey(area.key) : !area.view.startsWith("window"));
    return (
      (isWeb ? this.shown?.capture?.(request, progress) : undefined) ??
      this.desktop.helper.call("capture", progress, this.info.id, request)
    );
  }

  frame(knownStamp: string | undefined, progress: Progress): Promise<Frame> {
    return (
      this.shown?.frame?.(knownStamp, progress) ?? this.desktop.helper.call("frame", progress, this.info.id, knownStamp)
    );
  }

  async nextChange(progress: Progress): Promise<void> {
    const soon = progress.atMost(SILENT_CHANGE_MS);
    // The look that follows says what is wrong.
    await (this.shown?.nextChange?.(soon) ??
      this.desktop.helper.call("nextChange", soon, this.info.id).catch(() => {}));
  }

  async idle(progress: Progress): Promise<string[]> {
    return (
      this.shown?.idle?.(progress) ??
      ((await this.desktop.helper.call("isIdle", progress, this.info.id)) ? [] : ["it keeps changing"])
    );
  }

  async close(progress: Progress): Promise<undefined> {
    if (this.info !== SCREEN) await this.desktop.helper.call("close", progress, this.info.id);
    this.end("was closed");
  }

  end(reason: string): void {
    if (this.ended) return;
    this.ended = reason;
    this.desktop.off("windows", this.onWindows).off("lost", this.onLost);
    this.webView?.release();
    this.owner.onEnded();
  }
}
