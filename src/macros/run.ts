/** One run of a macro, with its sub-macros, from the first line to letting go of the keys. */

import { Cancelled, codeOf, HandeyeError, messageOf } from "../core/errors.ts";
import { Progress, seconds } from "../core/progress.ts";
import { quote } from "../core/text.ts";
import type { Call } from "../engine/client.ts";
import { checkedData } from "./api/basics.ts";
import { adviceFor } from "./api/corrections.ts";
import { CALL_NAMES, callApi } from "./api/index.ts";
import { type Answer, type Fault, SCRIPT_NAME } from "./sandbox/messages.ts";
import { runSandboxed } from "./sandbox/sandbox.ts";
import { Exit, Session, Shared } from "./session.ts";
import { findMacro, type Macro, type Program, placeOf, programOf, type SourceLine } from "./source.ts";
import { scopeOf } from "./stage.ts";

const DEEPEST = 8;
const TIDY_MS = 2000;
const BANNER_LINGER_S = 4;
const LONGEST_MESSAGE = 1500;

export interface Request {
  macro: Macro;
  args: unknown;
  timeoutMs: number;
  /** The caller has agreed to run a demo. */
  isConfirmed: boolean;
}

export interface Failure {
  cause: string;
  /** From where it failed, out to the main script. */
  lines: SourceLine[];
  /** It failed by itself at that line. Otherwise, that is only its last call. */
  isExact: boolean;
}

export interface Outcome {
  shared: Shared;
  result?: unknown;
  failure?: Failure;
}

interface Entry {
  macro: Macro;
  args: unknown;
  context: unknown;
  timeoutMs?: number;
  parent?: Session;
  depth: number;
}

function linesIn(stack: string, { lines }: Program): SourceLine[] {
  const numbers = [...stack.matchAll(new RegExp(`[ (]${SCRIPT_NAME}:(\\d+)`, "g"))].map((match) => Number(match[1]));
  // The script's end is one line further, and is where it was called from.
  const own = numbers.length > 1 ? numbers.filter((number) => number <= lines.length) : numbers;
  return [...new Set(own.flatMap((number) => lines[Math.min(number, lines.length) - 1] ?? []))];
}

class MacroRun {
  readonly shared: Shared;
  /** Our own messages, which are shown as they are. Anything else that a script throws is its text. */
  private readonly thrown = new Set<string>();

  constructor(
    private readonly request: Request,
    call: Call,
    report: (line: string) => void,
  ) {
    this.shared = new Shared(call, report);
  }

  async enter(entry: Entry, outer: Call): Promise<Omit<Outcome, "shared">> {
    const timer = new AbortController();
    const { timeoutMs } = entry;
    const late = new Cancelled(
      `the time of ${seconds(timeoutMs ?? 0)} ran out; raise timeout_ms, or end what it waits for`,
    );
    const timeout = timeoutMs === undefined ? undefined : setTimeout(() => timer.abort(late), timeoutMs);
    const signal = AbortSignal.any([outer.progress.signal, timer.signal]);
    const call = { ...outer, progress: new Progress(signal, outer.progress.patienceMs) };
    try {
      return await this.execute(this.sessionFor(entry, call), entry);
    } finally {
      clearTimeout(timeout);
    }
  }

  private sessionFor({ macro, args, parent, depth }: Entry, call: Call): Session {
    const program = programOf(macro, call.settings);
    const macros = [...new Set([macro, ...program.lines.map((line) => line.macro)])];
    const demo = macros.find(({ owner }) => owner === "demo");
    if (demo && !this.request.isConfirmed)
      throw new HandeyeError(
        `${quote(demo.name)} is a demo, which opens pages or applications of its own. Ask the user, then call again with confirm.`,
      );
    // What one macro hands to another may have come from a page.
    const authored = [program.code, parent?.authored ?? JSON.stringify(args)].join("\n");
    const isAgents = (parent?.isAgents ?? false) || macros.some(({ owner }) => owner === "agent");
    const runMacro: Session["runMacro"] = async (name, subArgs, context, timeoutMs) => {
      if (depth === DEEPEST) throw new HandeyeError(`macros may call each other ${DEEPEST} deep; end the recursion`);
      const sub = findMacro(name, call.settings, macro);
      const { result, failure } = await this.enter(
        { macro: sub, args: subArgs, context, timeoutMs, parent: session, depth: depth + 1 },
        call,
      );
      call.progress.throwIfCancelled();
      const [line] = failure?.lines ?? [];
      if (failure)
        throw new HandeyeError(`${line ? placeOf(line, this.request.macro) : quote(sub.name)}: ${failure.cause}`);
      return result;
    };
    const session: Session = new Session(this.shared, program, call, authored, isAgents, runMacro);
    return session;
  }

  private async execute(session: Session, { args, context }: Entry): Promise<Omit<Outcome, "shared">> {
    const { program, call } = session;
    let lastCall: SourceLine[] = [];
    let working: Promise<unknown> | undefined;
    const host = (name: string, given: unknown[], stack: string): Promise<Answer> => {
      lastCall = linesIn(stack, program);
      session.calling = lastCall.map(({ text }) => text).join("\n");
      session.place = lastCall[0] ? placeOf(lastCall[0], this.request.macro) : "end";
      const answer = callApi(session, name, given).then(
        (value) => ({ value }),
        (error) => this.refusalFor(error, call),
      );
      working = answer.catch(() => {});
      return answer;
    };
    const job = {
      code: program.code,
      setup: JSON.stringify({ calls: CALL_NAMES, args, context }),
      busyMs: call.settings.timeoutMs,
    };
    try {
      const fault = await runSandboxed(job, host, call.progress);
      if (!fault) return { result: session.result };
      const lines = linesIn(fault.stack, program);
      return {
        result: session.result,
        failure: {
          cause: this.causeOf(fault),
          lines: lines.length > 0 ? lines : lastCall,
          isExact: lines.length > 0 && !fault.isOurs,
        },
      };
    } catch (error) {
      if (error instanceof Exit) return { result: session.result };
      if (!(error instanceof Cancelled)) throw error;
      // A step that was cut short still logs what is known of it.
      await call.progress.afresh(TIDY_MS).finishes(working ?? Promise.resolve());
      return { result: session.result, failure: { cause: error.message, lines: lastCall, isExact: false } };
    }
  }

  private refusalFor(error: unknown, { progress }: Call): Answer {
    progress.throwIfCancelled();
    if (error instanceof Exit) throw error;
    const message =
      error instanceof HandeyeError
        ? error.message
        : `${codeOf(error) ? "a file failed" : "Handeye met a fault of its own"}: ${quote(messageOf(error), 300)}`;
    if (this.thrown.size > 1000) this.thrown.clear();
    this.thrown.add(message);
    return { error: message };
  }

  private causeOf({ name, message, isOurs }: Fault): string {
    if (isOurs || this.thrown.has(message)) return message;
    const advice = adviceFor(message);
    return `${/^\w{1,40}$/.test(name) ? name : "Error"} ${quote(message, LONGEST_MESSAGE)}${advice ? `; ${advice}` : ""}`;
  }
}

/** What a `confirm` guards has not happened until it is answered. */
async function unansweredDialog({ asking }: Shared, progress: Progress): Promise<Failure | undefined> {
  for (const tab of [...asking].filter((target) => scopeOf(target) === "browser" && !target.surface.ended)) {
    const { isOverlay, nodes } = await tab.observe({ extent: "screen", skipsPixels: true }, progress);
    const cause = `the macro has ended with the dialog ${quote(nodes[0]?.name ?? "", 100)} open; answer it, as with uiv.page.click('button "OK"')`;
    if (isOverlay) return { cause, lines: [], isExact: false };
  }
  return undefined;
}

/** Nothing stays down after a run, however it has ended. */
async function tidyUp({ held, stage, banner }: Shared, hasFailed: boolean, progress: Progress): Promise<void> {
  for (const [target, { keys, buttons }] of held) {
    if (keys.size + buttons.size === 0) continue;
    if (scopeOf(target) === "desktop") await stage.devices?.release(progress);
    else {
      for (const button of buttons)
        await target.surface.perform({ do: "button", button, isDown: false, drops: false }, progress);
      for (const name of keys) await target.surface.perform({ do: "key", name, isDown: false }, progress);
    }
  }
  if (banner)
    await banner.tab.surface.scripting?.showBanner(
      { ...banner.shown, seconds: Math.min(banner.shown.seconds, BANNER_LINGER_S), ...(hasFailed && { text: "" }) },
      progress,
    );
}

/** Throws only if it cannot start. */
export async function runMacro(request: Request, call: Call, report: (line: string) => void): Promise<Outcome> {
  const { macro, timeoutMs } = request;
  const run = new MacroRun(request, call, report);
  const ending = await run.enter(
    { macro, args: checkedData(request.args, "args"), context: {}, timeoutMs, depth: 0 },
    call,
  );
  ending.failure ??= await unansweredDialog(run.shared, call.progress.afresh(TIDY_MS)).catch(() => undefined);
  await tidyUp(run.shared, ending.failure !== undefined, call.progress.afresh(TIDY_MS)).catch(() => {});
  return { ...ending, shared: run.shared };
}
