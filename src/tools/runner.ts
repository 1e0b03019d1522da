import { HandeyeError, UsageError } from "../core/errors.ts";
import type { Family } from "../core/extension.ts";
import { Progress, seconds } from "../core/progress.ts";
import type { Redactor } from "../core/redaction.ts";
import type { Settings } from "../core/settings.ts";
import { quote } from "../core/text.ts";
import type { Client } from "../engine/client.ts";
import type { AskUser } from "../engine/consent.ts";
import { paginate, REPLY_LIMIT } from "../engine/paging.ts";
import { failureReply } from "./failure.ts";
import { TOOLS } from "./index.ts";
import { parseArguments } from "./schema.ts";
import type { Reply } from "./tool.ts";

const RUNS_KEPT = 20;

function withinLimit(reply: Reply): Reply {
  if (reply.text.length < REPLY_LIMIT) return reply;
  const [kept] = paginate(reply.text.split("\n"), REPLY_LIMIT - 100);
  return { ...reply, text: `${kept}\n(the rest is left out; take a snapshot to see the screen)` };
}

/** Fields of a reply's data that hold our own words, which programs compare. */
const OWN_WORDS = new Set([
  "do",
  "verdict",
  "channel",
  "kind",
  "target",
  "id",
  "level",
  "subject",
  "detail",
  "status",
  "reason",
]);

function redacted(reply: Reply, redactor: Redactor): Reply {
  if (redactor.isEmpty) return reply;
  const clean = (key: string, value: unknown): unknown =>
    typeof value !== "string" ? value : OWN_WORDS.has(key) ? redactor.inLines(value) : redactor.inText(value);
  const data = reply.data && JSON.parse(JSON.stringify(reply.data, clean));
  return { ...reply, text: redactor.inLines(reply.text), data };
}

export interface Request {
  tool: string;
  args: unknown;
  settings: Settings;
  /** A job that takes longer answers with a run id, since MCP clients give up on a call after a minute. */
  answerWithinMs?: number;
}

/** Follows one call. */
export interface Observer {
  /** For the caller, until the call answers. */
  onProgress(line: string): void;
  /** The rest go on after it has answered with a run id. */
  onStep(line: string): void;
  onBrowser(name: string): void;
  onBrowserWindow(family?: Family): void;
  onEnd(reply: Reply): void;
  /** Unset where the caller cannot put a question to its user. */
  askUser?: AskUser;
}

/** What a job has reported, and who is listening now. */
interface Reporting {
  latest?: string;
  listener(line: string): void;
}

/** Runs one client's calls. It never throws: every failure is a reply. */
export class Runner {
  private readonly runs = new Map<string, { result: Promise<Reply>; reporting: Reporting; abort(): void }>();
  private runCount = 0;

  constructor(
    readonly client: Client,
    private readonly onFault: (error: unknown) => void,
  ) {}

  /** Aborting `controller` stops the work, also after it has answered with a run id. */
  async call(request: Request, controller: AbortController, observer: Observer): Promise<Reply> {
    const reporting: Reporting = { listener: observer.onProgress };
    const { redactor } = this.client.secrets;
    const result = this.execute(request, controller.signal, reporting, observer).then((reply) =>
      withinLimit(redacted(reply, redactor)),
    );
    void result.then(observer.onEnd);
    const { answerWithinMs } = request;
    const isCollecting = request.tool === "wait" && (request.args as { run?: unknown } | undefined)?.run != null;
    if (answerWithinMs === undefined || isCollecting) return result;
    if (await new Progress(new AbortController().signal, answerWithinMs).finishes(result)) return result;

    const run = `r${++this.runCount}`;
    this.runs.set(run, { result, reporting, abort: () => controller.abort() });
    this.runs.delete(`r${this.runCount - RUNS_KEPT}`);
    return stillRunning(run, answerWithinMs, reporting);
  }

  abortRuns(): void {
    for (const run of this.runs.values()) run.abort();
  }

  private async execute(
    { tool: name, args, settings: given, answerWithinMs }: Request,
    signal: AbortSignal,
    reporting: Reporting,
    { onStep, onBrowser, onBrowserWindow, askUser }: Observer,
  ): Promise<Reply> {
    const { browser = given.browser } = this.client;
    const settings = { ...given, browser: browser ?? undefined };
    try {
      const tool = TOOLS.find((candidate) => candidate.name === name);
      if (!tool)
        throw new UsageError(
          `There is no tool ${quote(name, 40)}. The tools are ${TOOLS.map((known) => known.name).join(", ")}.`,
        );
      this.client.secrets.load(settings.home);
      const progress = new Progress(signal, settings.timeoutMs);
      const collect = (run: string, timeoutMs = Number.POSITIVE_INFINITY): Promise<Reply> =>
        this.collect(run, progress, Math.min(timeoutMs, answerWithinMs ?? Number.POSITIVE_INFINITY), reporting);
      const report = (line: string): void => {
        reporting.latest = this.client.secrets.redactor.inLines(line);
        reporting.listener(reporting.latest);
        onStep(reporting.latest);
      };
      const { client } = this;
      const trace = tool.isRecorded ? client.trace.add.bind(client.trace) : undefined;
      return await tool.run(parseArguments(tool, args), {
        client,
        settings,
        progress,
        trace,
        collect,
        report,
        onBrowser,
        onBrowserWindow,
        askUser,
      });
    } catch (error) {
      if (!(error instanceof HandeyeError)) this.onFault(error);
      return failureReply(error);
    }
  }

  private async collect(id: string, progress: Progress, ms: number, { listener }: Reporting): Promise<Reply> {
    const run = this.runs.get(id);
    if (!run)
      throw new HandeyeError(
        `There is no run ${quote(id, 40)}. A result can be collected once, by the client that started it.`,
      );
    progress.signal.addEventListener("abort", run.abort);
    run.reporting.listener = listener;
    if (!(await progress.allow(ms).finishes(run.result))) return stillRunning(id, ms, run.reporting);
    this.runs.delete(id);
    return run.result;
  }
}

function stillRunning(run: string, waitedMs: number, { latest }: Reporting): Reply {
  return {
    text: `still running after ${seconds(waitedMs)}; to collect the result, use wait with run "${run}"${latest ? `\nlatest: ${latest}` : ""}`,
    data: { run },
  };
}
