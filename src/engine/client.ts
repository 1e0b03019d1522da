import type { OwnCopy } from "../core/clipboard.ts";
import { HandeyeError, unlessCancelled } from "../core/errors.ts";
import type { Family } from "../core/extension.ts";
import { parseJson } from "../core/json.ts";
import { Progress } from "../core/progress.ts";
import { fold } from "../core/search.ts";
import type { Settings } from "../core/settings.ts";
import {
  type AppFacts,
  type Candidate,
  type Guarded,
  NOT_RUNNING,
  type Owner,
  type Provider,
  type Surface,
  type TargetKind,
} from "../core/surface.ts";
import { quote } from "../core/text.ts";
import type { Rendering, ViewRequest } from "../core/views.ts";
import { checkUrl } from "./addresses.ts";
import { type AskUser, isAllowed, obtainConsent, withoutTitle } from "./consent.ts";
import { Secrets } from "./secrets.ts";
import type { Sight } from "./sight.ts";
import { type Grant, headerOf, Target } from "./target.ts";
import { Trace, type TraceEntry } from "./trace.ts";

const LEAVE_MS = 3000;
const ENDED_KEPT = 50;
/** Each has a page, and maybe a server, of its own. */
const MOST_VIEWS = 4;
const GONE_APP: AppFacts = { isReachable: false, problem: NOT_RUNNING };

/** What a client needs of the engine. */
interface Shared {
  readonly providers: Provider[];
  readonly sight: Sight;
  readonly editedFiles: Map<object, string>;
  onTargetEnded(): void;
  isHeld(id: string): boolean;
  newId(kind: TargetKind): string;
  idOf(candidate: Candidate): string;
}

/** One call of one client. */
export interface Call {
  client: Client;
  settings: Settings;
  progress: Progress;
  /** Hears of what has worked. */
  trace?(entry: TraceEntry): void;
  /** Hears that the call works in one of the user's own browsers. */
  onBrowser?(name: string): void;
  /** Hears that the call works in a browser's window or, with no family, on the whole screen. */
  onBrowserWindow?(family?: Family): void;
  askUser?: AskUser;
  /** The user has written the macro that is running. */
  isUsersMacro?: boolean;
}

export interface Listed extends Guarded {
  id: string;
  /** Set unless the client holds it. */
  candidate?: Candidate;
  app?: AppFacts;
  /** The client may not see it, so `identity` has no title. */
  isWithheld?: boolean;
  /** The title of a withheld window. It is only compared, and never put in a reply. */
  withheldTitle?: string;
}

/** One agent or shell, with its own targets. No other client can see or touch them. */
export class Client {
  current?: Target;
  /** The label that it has chosen with `open`, or null for Handeye's own browser. */
  browser?: string | null;
  ownCopy?: OwnCopy;
  readonly secrets = new Secrets();
  readonly trace = new Trace();
  /** For each macro file, the version that this client last read or wrote. */
  readonly macroVersions = new Map<string, string>();
  /** The only files that its screenshots may replace. */
  readonly savedPictures = new Set<string>();
  private held: Target[] = [];
  /** How earlier targets have ended, by their ids. To keep the targets would keep all their logs. */
  private endings = new Map<string, string>();
  private hasLeft = false;

  constructor(private readonly shared: Shared) {}

  get providers(): Provider[] {
    return this.shared.providers;
  }

  get sight(): Sight {
    return this.shared.sight;
  }

  /** Whether the user has unsaved changes to it in a panel. */
  isBeingEdited(file: string): boolean {
    return [...this.shared.editedFiles.values()].some((edited) => edited.toLowerCase() === file.toLowerCase());
  }

  get targets(): Target[] {
    return this.held.filter((target) => !target.surface.ended);
  }

  async create(kind: TargetKind, call: Call): Promise<Target> {
    const provider = this.providers.find(
      (candidate) => candidate.kind === kind && candidate.serves?.(call.settings) !== false,
    );
    if (!provider?.create) throw new HandeyeError(`A ${kind} cannot be opened here.`);
    const grant = { settings: call.settings };
    if (call.settings.browser) call.onBrowser?.(call.settings.browser);
    const surface = await provider.create(this.ownerFor(grant), call.progress);
    const { browser } = surface.describe();
    // A family that the settings name must not pass to a newer browser in mid-work.
    if (browser && this.browser === undefined) this.browser = browser;
    if (browser) call.onBrowser?.(browser);
    return this.hold(this.shared.newId(kind), surface, grant);
  }

  /** The new view becomes current, and takes the place of an earlier one of the same tool. */
  async render(request: ViewRequest, call: Call): Promise<{ target: Target; rendering: Rendering; notes: string[] }> {
    const provider = this.providers.find((candidate) => candidate.render);
    if (!provider?.render) throw new HandeyeError("No view can be rendered here.");
    const grant = { settings: call.settings };
    const { surface, ...rendering } = await provider.render(request, this.ownerFor(grant), call.progress);
    const views = this.targets.filter(({ source }) => source !== undefined);
    const others = views.filter(({ source }) => source !== rendering.source);
    const outdated = views.filter((view) => !others.slice(1 - MOST_VIEWS).includes(view));
    const target = this.hold(this.shared.newId("view"), surface, grant);
    target.source = rendering.source;
    this.current = target;
    for (const view of outdated) void this.discard(view);
    return { target, rendering, notes: outdated.map(({ id }) => `[${id}] was closed to make way for this view`) };
  }

  /** This client's targets, then those that nobody holds. */
  async list({ settings, progress }: Call): Promise<Listed[]> {
    const candidates = await Promise.all(this.providers.map((provider) => provider.candidates(settings, progress)));
    const offered = candidates.flat().map((candidate) => ({
      id: this.shared.idOf(candidate),
      identity: candidate.identity,
      app: candidate.app,
      candidate,
      appNames: candidate.appNames,
    }));
    const held = this.targets.map(({ id, surface, taken }) => {
      const identity = surface.describe();
      const app = offered.find((other) => other.id === id)?.app;
      return { id, identity, app: app ?? (identity.kind === "app" ? GONE_APP : undefined), appNames: taken?.appNames };
    });
    return [...held, ...offered.filter(({ id }) => !held.some((target) => target.id === id))].map((entry) =>
      isAllowed(entry, settings)
        ? entry
        : { ...entry, identity: withoutTitle(entry.identity), isWithheld: true, withheldTitle: entry.identity.title },
    );
  }

  /** The target with this id or title; with none given, the current one. */
  async find(wanted: string | undefined, call: Call): Promise<Target> {
    const id = wanted
      ?.trim()
      .replace(/^\[(.*)\]$/, "$1")
      .replace(/^screen$/i, "Whole screen");
    const own = id === undefined ? this.current : this.held.find((target) => target.id === id);
    const resumed = own?.surface.returnsAs && (await this.resume(own, call));
    if (resumed) return resumed;
    const ending = own ? own.surface.ended : this.endings.get(id ?? "");
    if (ending) throw new HandeyeError(`[${own?.id ?? id}] ${ending}. ${this.nextMove()}`);
    if (own) return obtainConsent(own.guarded, call).then(() => own);
    if (id === undefined) throw new HandeyeError(`There is no current target. ${this.nextMove()}`);

    // A tab has one holder, and a window may have several.
    const listed = await this.list(call);
    const chosen = pick(listed, id);
    if (!chosen && this.shared.isHeld(id))
      throw new HandeyeError(`[${id}] belongs to another client. ${this.nextMove()}`);
    if (!chosen) {
      const apps = await this.providers.find(({ kind }) => kind === "app")?.channels(call.settings, call.progress);
      const refusals = (apps ?? []).map(({ ready, detail }) => (ready ? "" : `\nnote: ${detail}`)).join("");
      const withheld = listed.some(({ isWithheld, identity }) => isWithheld && !identity.isShell)
        ? "\nnote: windows of applications that the user has not allowed are listed without titles; open one by its id"
        : "";
      throw new HandeyeError(
        `No target has the id or title ${quote(id, 80)}. ${this.nextMove()}${refusals}${withheld}`,
      );
    }
    return chosen.candidate ? this.take(chosen.candidate, call) : this.find(chosen.id, call);
  }

  /** The running app of this name that declares its actions. */
  async declaredApp(name: string, call: Call): Promise<Target | undefined> {
    const provider = this.providers.find(({ kind }) => kind === "app");
    const candidates = (await provider?.candidates(call.settings, call.progress)) ?? [];
    const running = candidates
      .filter(({ identity, app }) => app?.problem !== NOT_RUNNING && fold(identity.title) === fold(name))
      .map((candidate) => ({ id: this.shared.idOf(candidate), identity: candidate.identity, candidate }));
    const found = pick(running, name);
    return found?.candidate && this.take(found.candidate, call);
  }

  /** Starts an installed application, and takes its window. */
  async launch(name: string, call: Call): Promise<Target> {
    const provider = this.providers.find((candidate) => candidate.launch);
    if (!provider?.launch) throw new HandeyeError("No application can be started here.");
    return this.take(
      await provider.launch(name, call.settings, call.progress, (app) => obtainConsent(app, call)),
      call,
    );
  }

  async take(candidate: Candidate, call: Call): Promise<Target> {
    const { settings, progress } = call;
    await obtainConsent(candidate, call);
    const id = this.shared.idOf(candidate);
    const own = this.targets.find((target) => target.id === id);
    if (own) return own;
    if (candidate.identity.url) checkUrl(candidate.identity.url, settings);
    const grant = { settings };
    return this.hold(
      id,
      await candidate.bind(this.ownerFor(grant), progress.allow(progress.patienceMs)),
      grant,
      candidate,
    );
  }

  /** Gives a note where the target is only let go of. */
  async close(target: Target, progress: Progress): Promise<string | undefined> {
    const note = await target.surface.close(progress);
    this.forget(target);
    return note;
  }

  /** Takes a tab up again that has outlived its connection. Its old numbers stay refused. */
  private async resume(lost: Target, { settings, progress }: Call): Promise<Target | undefined> {
    const { id, grant, surface, taken } = lost;
    const provider = this.providers.find((candidate) => candidate.chooseBrowser);
    await provider?.chooseBrowser?.(surface.describe().browser ?? "", settings, progress).catch(unlessCancelled);
    const candidate = (await provider?.candidates(settings, progress))?.find(
      ({ handle }) => handle === surface.returnsAs,
    );
    if (!candidate) return undefined;
    const bound = await candidate.bind(this.ownerFor(grant), progress.allow(progress.patienceMs));
    const target = this.hold(id, bound, grant, taken && candidate);
    target.ids.continueAfter(lost.ids);
    if (this.current === lost) this.current = target;
    return target;
  }

  /** Closes a target that was opened for one call, even if that call was cancelled. */
  async discard(target: Target): Promise<void> {
    await this.drop(target).catch(() => {});
    this.forget(target);
  }

  private forget(target: Target): void {
    this.held = this.held.filter((other) => other !== target);
    if (this.current === target) this.current = undefined;
  }

  /** Closes what this client opened, and lets go of the rest. */
  async leave(): Promise<void> {
    this.hasLeft = true;
    await Promise.allSettled(this.targets.map((target) => this.drop(target, true)));
  }

  private drop({ taken, surface }: Target, isLeaving = false): Promise<unknown> {
    return taken?.release() ?? surface.close(new Progress(new AbortController().signal, LEAVE_MS), isLeaving);
  }

  private nextMove(): string {
    const ids = this.targets.map((target) => target.id);
    return ids.length > 0
      ? `Use open with a url or an app, or with one of your targets: ${ids.join(", ")}.`
      : "Use open with a url or an app, or see list_targets.";
  }

  private hold(id: string, surface: Surface, grant: Grant, taken?: Candidate): Target {
    const target = new Target(id, surface, grant, this.secrets, this.shared.sight, taken);
    // The last few that ended are kept, to say what became of them.
    const ended = this.held.filter((other) => other.surface.ended && other.id !== id);
    const isNeeded = (other: Target): boolean => other === this.current || other.surface.returnsAs !== undefined;
    const endings = ended.map((other): [string, string] => [other.id, other.surface.ended as string]);
    this.endings = new Map([...this.endings, ...endings].filter(([other]) => other !== id).slice(-ENDED_KEPT));
    this.held = [...ended.filter(isNeeded).slice(-ENDED_KEPT), ...this.targets, target];
    if (this.hasLeft) this.drop(target).catch(() => {});
    return target;
  }

  private ownerFor(grant: Grant): Owner {
    return {
      settings: grant.settings,
      checkUrl: (url) => checkUrl(url, grant.settings),
      redact: (text) => this.secrets.redactor.inText(text),
      welcome: (surface) => this.hold(this.shared.newId(surface.describe().kind), surface, grant).id,
      idOf: (candidate) => this.shared.idOf(candidate),
      isAllowed: (candidate) => isAllowed(candidate, grant.settings),
      onEnded: () => this.shared.onTargetEnded(),
    };
  }
}

export function listedAs({ id, identity, isWithheld }: Listed): string {
  return isWithheld && !identity.title ? `[${id}] window of ${quote(identity.app ?? "", 60)}` : headerOf(id, identity);
}

/** By an id, by a title or a part of it, or as listed: `window "Notes"`. */
function pick(all: Listed[], given: string): Listed | undefined {
  const [, kind, title] = /^(tab|window|app|view) (".*")$/s.exec(given) ?? [];
  const wanted = String(parseJson(title ?? "") ?? given);
  const listed = all.filter(({ identity }) => !kind || identity.kind === kind);
  const tests: ((entry: Listed) => boolean)[] = /^[twav]\d+$/.test(wanted)
    ? [({ id }) => id === wanted]
    : [
        // A part of a withheld title fits nothing, or the title could be guessed letter by letter.
        ({ identity, withheldTitle }) => fold(withheldTitle ?? identity.title) === fold(wanted),
        ({ identity }) => fold(identity.title).includes(fold(wanted)),
        ({ identity }) => fold(identity.app ?? "") === fold(wanted),
        ({ appNames }) => appNames?.().some((name) => fold(name) === fold(wanted)) ?? false,
      ];
  const matches = tests.map((test) => listed.filter(test)).find((found) => found.length > 0) ?? [];
  // Declared actions are the best way into an app that has a window or a page as well.
  const apps = matches.filter(({ app }) => app?.isReachable);
  if (apps.length === 1) return apps[0];
  // Our own browser's window has the title of its tab.
  const tabs = matches.filter(({ identity, candidate }) => identity.kind === "tab" && !candidate);
  if (matches.length < 2 || tabs.length === 1) return tabs[0] ?? matches[0];
  throw new HandeyeError(
    `${quote(wanted, 80)} fits several targets. Give one's id:\n${matches.map(listedAs).join("\n")}`,
  );
}
