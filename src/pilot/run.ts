/** One goal from start to end: the way there, the pop-ups on the way, and what is said of a run that falls short. */

import { Cancelled, HandeyeError, unlessCancelled } from "../core/errors.ts";
import { Progress, seconds } from "../core/progress.ts";
import type { StepResult } from "../core/step.ts";
import { runSteps } from "../engine/acting.ts";
import type { Call } from "../engine/client.ts";
import type { Target } from "../engine/target.ts";
import { until } from "../engine/waiting.ts";
import { ModelError } from "../models/service.ts";
import { Asker } from "./asking.ts";
import type { Decider } from "./deciders/decider.ts";
import { Journal } from "./journal.ts";
import { Lookout } from "./lookout.ts";
import { Loop, type Place } from "./loop.ts";
import { Memory } from "./memory/memory.ts";
import type { Ending, Outcome, Reason } from "./outcome.ts";
import { clearOverlay } from "./walls/overlay.ts";

export interface Task {
  goal: string;
  /** Checked already. With none, the run starts from where the target is. */
  url?: string;
  maxSteps: number;
  timeoutMs: number;
  /** Take no step from memory. */
  isFresh: boolean;
}

export const TASK_DEFAULTS = { maxSteps: 30, timeoutMs: 120_000 };

export interface Crew extends Call {
  decider: Decider;
  report(line: string): void;
}

/** For the look at what stood in the way, which comes after the run's own time. */
const AFTERMATH_MS = 3000;
/** A pop-up in which nothing is left to do may be about to close itself. */
const CLOSING_MS = 1000;
/** Lets the run's own timer end a wait for a model. */
const TIMER_LEAD_MS = 200;

/** Tells places apart, and not ways to write one. */
function placeOf(address: string): string {
  const { host, pathname } = new URL(address);
  return host.replace(/^www\./, "") + pathname.replace(/\/$/, "");
}

const isDeadEnd = ({ status, reason }: Ending): boolean => status === "stuck" || (status === "blocked" && !reason);

/** The page could not be loaded, so no step was made. */
export class Unreachable extends HandeyeError {}

/** Sends a tab to the address that a task starts from. A mishap is an error page. */
export async function arrive(target: Target, url: string, call: Call): Promise<{ notes: string[]; mishap?: string }> {
  const { results, notes } = await runSteps(target, [{ do: "goto", text: url }], call);
  const { verdict, detail = "" } = results[0] as StepResult;
  call.progress.throwIfCancelled();
  if (verdict === "failed" || detail.includes(" did not load, "))
    throw new Unreachable(detail.replace(/^not delivered: /, ""));
  return { notes, mishap: verdict === "no_match" ? detail : undefined };
}

class Run {
  private readonly goal: string;
  private readonly secretNames: string[];
  private readonly timer = new AbortController();
  private readonly call: Call;
  private readonly journal: Journal;
  private readonly lookout: Lookout;
  private readonly known: Set<Target>;
  private readonly deadline: number;
  private requestedUrl?: string;
  private hasTriedClearing = false;
  private loop?: Loop;

  constructor(
    private readonly task: Task,
    /** Where the run is now. */
    private target: Target,
    private readonly crew: Crew,
  ) {
    const { client, settings, progress, trace } = crew;
    this.goal = client.secrets.redactor.inText(task.goal);
    this.secretNames = client.secrets.namedIn(task.goal);
    this.deadline = Date.now() + task.timeoutMs + TIMER_LEAD_MS;
    const signal = AbortSignal.any([progress.signal, this.timer.signal]);
    this.call = { client, settings, trace, progress: new Progress(signal, progress.patienceMs) };
    this.journal = new Journal(client.secrets.redactor, crew.report);
    this.lookout = new Lookout(this.goal, this.secretNames.length > 0, this.journal);
    this.known = new Set(client.targets);
  }

  async go(): Promise<Outcome> {
    const { task, goal, journal, target } = this;
    const { kind, url, app } = target.surface.describe();
    const start = task.url ?? url ?? `${kind} of ${app ?? "the screen"}`;
    const memory = await Memory.open(this.call.settings.home, goal, start, task.isFresh);
    const timeout = setTimeout(() => this.timer.abort(new Cancelled("the run's time ran out")), task.timeoutMs);
    let ending = await this.travel(memory)
      .catch((error) => this.endingFor(error))
      .finally(() => clearTimeout(timeout));

    if (ending.status === "done") {
      // A path may hold a token.
      const address = URL.parse(start);
      const shown = address ? `${address.protocol}//${address.host}` : start;
      journal.note(await memory.save(target.secrets.redactor.inText(shown)));
    } else {
      if (isDeadEnd(ending)) await memory.forget();
      ending = { ...ending, reason: await this.reasonFor(ending) };
    }
    const requestedUrl = ending.status === "done" ? undefined : this.requestedUrl;
    return { ...ending, target: this.target, requestedUrl, steps: journal.steps, notes: journal.notes };
  }

  private async travel(memory: Memory): Promise<Ending> {
    const { task, goal, secretNames, call, journal, lookout, target, deadline } = this;
    if (task.url !== undefined) {
      const { notes, mishap } = await arrive(target, task.url, call);
      journal.note(mishap, ...notes);
      if (placeOf(target.surface.describe().url ?? task.url) !== placeOf(task.url)) this.requestedUrl = task.url;
    }
    const asker = new Asker(this.crew.decider);
    this.loop = new Loop({
      goal,
      secretNames,
      maxSteps: task.maxSteps,
      deadline,
      call,
      asker,
      lookout,
      memory,
      journal,
    });
    return (await this.drive(this.loop, target, false)) as Ending;
  }

  /** Gives nothing when a pop-up has closed, so that the run goes on in its opener. */
  private async drive(loop: Loop, target: Target, isPopup: boolean): Promise<Ending | undefined> {
    const place: Place = { target, isPopup, firstUrl: target.surface.describe().url };
    const hasClosed = (): boolean => isPopup && target.surface.ended !== undefined;
    for (;;) {
      this.call.progress.throwIfCancelled();
      const popup = this.takePopup(target);
      if (popup) {
        const ending = await popup.exclusively(this.call.progress, () => this.drive(loop, popup, true));
        if (ending) return ending;
        continue;
      }
      if (hasClosed()) return undefined;
      this.target = target;
      const ending = await loop.turn(place).catch((error) => {
        if (hasClosed() && !(error instanceof ModelError)) return unlessCancelled(error);
        throw error;
      });
      if (ending && isPopup && isDeadEnd(ending))
        await until(target, this.call.progress.allow(CLOSING_MS), async () => false).catch(unlessCancelled);
      if (!ending || hasClosed()) continue;
      if (!isDeadEnd(ending) || !(await this.clearOverlay(this.call))) return ending;
      loop.resetFruitless();
    }
  }

  /** A tab that a page opens shares its opener's grant. */
  private takePopup(opener: Target): Target | undefined {
    const popup = this.call.client.targets.findLast((other) => other.grant === opener.grant && !this.known.has(other));
    if (!popup) return undefined;
    this.known.add(popup);
    popup.latestSettings = this.call.settings;
    this.journal.replaceNote(`new tab [${popup.id}]`, `the run followed a new tab, [${popup.id}]`);
    return popup;
  }

  private async clearOverlay(call: Call): Promise<boolean> {
    const { target } = this;
    if (this.hasTriedClearing || target.surface.ended || target.surface.describe().kind !== "tab") return false;
    this.hasTriedClearing = true;
    const note = await clearOverlay(target, call, this.loop?.workedOn ?? new Set());
    this.journal.note(note);
    return note !== undefined;
  }

  private endingFor(error: unknown): Ending {
    this.crew.progress.throwIfCancelled();
    if (error instanceof Cancelled && this.timer.signal.aborted) {
      const cause = this.loop?.isAsking ? ", while the model had not answered" : "";
      return { status: "timeout", detail: `The time of ${seconds(this.task.timeoutMs)} ran out${cause}.` };
    }
    if (!(error instanceof HandeyeError) || error instanceof Unreachable) throw error;
    return {
      status: "blocked",
      reason: error instanceof ModelError ? "model_error" : "target_error",
      detail: error.message,
    };
  }

  private async reasonFor({ reason }: Ending): Promise<Reason | undefined> {
    if (reason) return reason;
    const call = { ...this.call, progress: new Progress(this.crew.progress.signal, AFTERMATH_MS) };
    const obstacles = await this.clearOverlay(call)
      .then(() => this.lookout.obstacles(this.target, call))
      // The steps so far matter more than the reason.
      .catch((): Reason[] => []);
    const redirected: Reason[] = this.requestedUrl ? ["redirected"] : [];
    return (
      obstacles.find((obstacle) => obstacle !== "password" && obstacle !== "confirmation") ??
      redirected[0] ??
      obstacles[0]
    );
  }
}

/** The caller holds the target. Throws only when the call is cancelled, or before the first step. */
export function runTask(task: Task, target: Target, crew: Crew): Promise<Outcome> {
  return new Run(task, target, crew).go();
}
