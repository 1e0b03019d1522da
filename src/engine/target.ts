import { isSameHostList } from "../core/hosts.ts";
import type { Line } from "../core/lines.ts";
import type { UiNode } from "../core/node.ts";
import type { Progress } from "../core/progress.ts";
import type { Settings } from "../core/settings.ts";
import type { Candidate, Channel, Guarded, Identity, Observation, Picture, Scope, Surface } from "../core/surface.ts";
import { quote, showUrl } from "../core/text.ts";
import { checkUrl } from "./addresses.ts";
import { Answers } from "./calls/answers.ts";
import { requireAllowed } from "./consent.ts";
import { IdTable } from "./ids.ts";
import { isPixelKey, PixelLayer } from "./pixel-layer.ts";
import type { Secrets } from "./secrets.ts";
import type { Sight } from "./sight.ts";

/** The last that the caller saw of the screen, which the next delta starts from. */
export interface LastLook {
  document: string;
  header: string;
  lines: Line[];
}

/** A reading in several pages. Later pages come from here, so that no line is lost or repeated between them. */
export interface PagedReading {
  request: string;
  pages: string[];
}

/** The settings under which a target may load and show things: those of the call that last sent it somewhere. */
export interface Grant {
  settings: Settings;
}

export function headerOf(id: string, { kind, title, url, browser, channel }: Identity & { channel?: string }): string {
  return `[${id}] ${kind} ${quote(title, 120)}${url ? ` ${showUrl(url)}` : ""}${browser ? ` in ${browser}` : ""}${channel ? ` via ${channel}` : ""}`;
}

/** A surface in a client's hands, with what that client has been told of it. */
export class Target {
  readonly ids = new IdTable();
  lastLook?: LastLook;
  reading?: PagedReading;
  lastPicture?: Omit<Picture, "base64">;
  /** The channel that the last snapshot asked for. Steps and their deltas keep to it. */
  channel?: Channel;
  /** Those of the call that is running. */
  latestSettings: Settings;
  /** Of a view: its server and tool. */
  source?: string;
  /** The last document in which code of an agent has run. */
  scriptedDocument?: string;
  /** A step has tried to type a secret into it, which this page or a later one may draw. */
  hasTakenSecret = false;
  readonly pixels: PixelLayer;
  readonly calls: Answers;
  private document?: string;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly id: string,
    readonly surface: Surface,
    readonly grant: Grant,
    readonly secrets: Secrets,
    sight: Sight,
    /** Set when the surface was there before us: it is let go of, not closed, when the client leaves. */
    readonly taken?: Candidate,
  ) {
    this.pixels = new PixelLayer(surface, sight, () => this.latestSettings);
    this.calls = new Answers(secrets.redactor);
    this.latestSettings = grant.settings;
  }

  get header(): string {
    return headerOf(this.id, this.surface.describe());
  }

  get guarded(): Guarded {
    return { identity: this.surface.describe(), appNames: this.taken?.appNames };
  }

  /** Events since the last call that the user should hear of. Nobody reads the reply to a call that was cancelled. */
  takeNotes(progress?: Progress): string[] {
    return [...this.surface.takeNotes(), ...(progress?.signal.aborted ? [] : this.calls.takeNotes())];
  }

  /** What a tab may reach is fixed when it opens. */
  hasHostsOf({ allowHosts }: Settings): boolean {
    return isSameHostList(allowHosts, this.grant.settings.allowHosts);
  }

  /** Whether these settings would have opened it in the same place. */
  isPlacedBy(settings: Settings): boolean {
    const own = this.grant.settings;
    const { browser } = this.surface.describe();
    if (browser || settings.browser) return this.hasHostsOf(settings) && browser === settings.browser;
    return (
      this.hasHostsOf(settings) &&
      (settings.headless ?? own.headless) === own.headless &&
      (settings.browserPath ?? own.browserPath) === own.browserPath &&
      settings.cdpUrls.join() === own.cdpUrls.join()
    );
  }

  /** Throws if the target now shows something that its client may not see. */
  checkAllowed(): void {
    const { url } = this.surface.describe();
    if (url) checkUrl(url, this.grant.settings);
    // A step may have opened a terminal in an editor's window.
    requireAllowed(this.guarded, this.latestSettings);
  }

  async observe(scope: Scope, progress: Progress): Promise<Observation> {
    const observation = await this.pixels.observe({ channel: this.channel, ...scope }, progress);
    this.checkAllowed();
    if (observation.document !== this.document && !observation.isOverlay) {
      this.document = observation.document;
      this.reading = undefined;
      this.ids.forgetAll();
    }
    return observation;
  }

  /** Brings an element into view and reads it afresh. Gives nothing when it is gone. */
  reveal(key: string, progress: Progress): Promise<UiNode | undefined> {
    return (isPixelKey(key) ? this.pixels : this.surface).reveal(key, progress);
  }

  /** Runs `work` after all earlier work on this target. */
  async exclusively<T>(progress: Progress, work: () => Promise<T>): Promise<T> {
    const earlier = this.queue;
    const turn = progress.allow(Number.POSITIVE_INFINITY).race(earlier, "").then(work);
    this.queue = Promise.allSettled([earlier, turn]).then(() => {});
    return turn;
  }
}
