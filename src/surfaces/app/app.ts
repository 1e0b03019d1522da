import { LONGEST_REQUEST } from "../../core/bridge.ts";
import { Cancelled, DeadlinePassed, HandeyeError } from "../../core/errors.ts";
import { isRecord, type JsonObject, showName } from "../../core/json.ts";
import type { Progress } from "../../core/progress.ts";
import { findText, keepOnly } from "../../core/search.ts";
import type { Action, Answer, Identity, Observation, Owner, Receipt, Scope, Surface } from "../../core/surface.ts";
import { plural } from "../../core/text.ts";
import { answerIn, MovedOn } from "./answer.ts";
import { Bridge, NotRunning } from "./bridge.ts";
import { readEndpoint } from "./discovery.ts";
import { type AppAction, type AppState, stateIn } from "./state.ts";

/** An app that confirms by a rule of its own has answered by then, OpenWork's animation included. */
const CONFIRMATION_MS = 1500;
/** While it asks its user, OpenWork answers nothing. */
const WHILE_ASKING_MS = 300;
const LINES_ON_SCREEN = 30;
/** An app that outruns a caller this often never rests, and would refuse every command. */
const MOST_CONFLICTS = 2;
const ACTOR = "Handeye";

/** One run of the app. */
interface Run {
  bridge: Bridge;
  hasContext: boolean;
  serial: number;
  state?: AppState;
  /** That state has come with an answer, in this very turn of the event loop. */
  isFresh?: boolean;
  /** What the caller last saw, which its next command is meant for. */
  seen?: AppState;
  /** The last call, and how often in a row the app has refused it for having moved on. */
  outrun?: { call: string; times: number };
  /** Our command that has not been answered. */
  owed?: string;
}

/** An app that declares its actions. It is known by its discovery file, and so outlasts a restart. */
export class App implements Surface {
  ended: string | undefined;
  private run?: Run;
  private notes: string[] = [];

  constructor(
    private readonly file: string,
    private name: string,
    private readonly owner: Owner,
  ) {}

  describe(): Identity {
    return { kind: "app", title: this.name, app: this.name };
  }

  takeNotes(): string[] {
    return this.notes.splice(0);
  }

  /** Finds the run that the discovery file names now. */
  async connect(progress: Progress): Promise<Run> {
    const endpoint = readEndpoint(this.file);
    if (!endpoint) throw new NotRunning(this.name);
    const known = this.run?.bridge.endpoint;
    if (this.run && known?.origin === endpoint.origin && known.token === endpoint.token) return this.run;
    const bridge = new Bridge(endpoint);
    const { bridgeVersion } = await bridge.health(progress);
    if (known) this.notes.push("the app has restarted");
    this.name = endpoint.name;
    this.run = { bridge, hasContext: bridgeVersion >= 2, serial: (this.run?.serial ?? 0) + 1 };
    return this.run;
  }

  async observe({ extent, find, channel }: Scope, progress: Progress): Promise<Observation> {
    if (channel) throw new HandeyeError("It is read through its bridge. Leave out channel.");
    const { run, state, isOld } = await this.read(progress);
    const omissions = isOld ? [`the app does not answer while ${run.owed} is pending; this is its last state`] : [];
    const view = { ...this.describe(), document: String(run.serial), actions: state.actions, omissions };
    const { screen, resources, layout } = state;
    if (find === undefined) run.seen = state;
    if (extent === "screen") {
      const nodes = [...screen, ...resources];
      if (nodes.length > LINES_ON_SCREEN)
        omissions.push(`${plural(nodes.length - LINES_ON_SCREEN, "more line")} of state; find and full reach them`);
      return { ...view, nodes: nodes.slice(0, LINES_ON_SCREEN) };
    }
    const nodes = [...screen, ...resources, ...layout];
    const matches = find === undefined ? undefined : findText(nodes, find);
    return { ...view, nodes: matches ? keepOnly(nodes, matches.nodes) : nodes, matches: matches?.count };
  }

  async actions(progress: Progress, mayBeAsSeen = false): Promise<AppAction[]> {
    const run = mayBeAsSeen ? await this.connect(progress) : undefined;
    const seen = run?.outrun === undefined ? run?.seen : undefined;
    return (seen ?? (await this.read(progress)).state).actions;
  }

  async reveal(): Promise<undefined> {
    return undefined;
  }

  /** The action must come from the latest `actions`. */
  async perform(step: Action, progress: Progress): Promise<Receipt> {
    if (step.do !== "call") throw new HandeyeError("it is an app, which has actions and no elements; use a call step");
    const run = this.run as Run;
    const action = step.action as AppAction;
    progress.throwIfCancelled();
    const answer = this.send(run, action, step.args);
    const receipt = { channel: "bridge", effects: [], pending: [] };
    const ms = Math.min(action.confirmer ? CONFIRMATION_MS : Number.POSITIVE_INFINITY, progress.patienceMs);
    // The app goes on with a call that its caller has cancelled, so that one is followed too.
    const isAnswered = await progress
      .allow(ms)
      .finishes(answer)
      .catch((error) => (error instanceof Cancelled ? false : Promise.reject(error)));
    if (isAnswered) return { ...receipt, answer: await answer };
    const cause = action.confirmer ? "the app is waiting for the user's confirmation" : "the app has not answered yet";
    return { ...receipt, later: { answer, isPending: true, reason: `${cause}; do not repeat it, but use wait` } };
  }

  async close(): Promise<string> {
    this.release();
    return "the app itself goes on running";
  }

  release(): void {
    this.ended ??= "was let go";
    this.owner.onEnded();
  }

  private async read(progress: Progress): Promise<{ run: Run; state: AppState; isOld?: boolean }> {
    if (this.run?.isFresh) return { run: this.run, state: this.run.state as AppState };
    const run = await this.connect(progress);
    const fallback = run.owed === undefined ? undefined : run.state;
    const patience = fallback ? progress.allow(WHILE_ASKING_MS) : progress;
    try {
      const [snapshot, { context } = {} as JsonObject] = await Promise.all([
        run.bridge.get("/snapshot", patience),
        run.hasContext ? run.bridge.get("/context", patience) : undefined,
      ]);
      run.state = stateIn(isRecord(snapshot.snapshot) ? snapshot.snapshot : snapshot, isRecord(context) ? context : {});
      return { run, state: run.state };
    } catch (error) {
      if (fallback && error instanceof DeadlinePassed) return { run, state: fallback, isOld: true };
      throw error;
    }
  }

  private async post(run: Run, action: AppAction, route: string, json: string): Promise<Answer> {
    run.isFresh = false;
    const response = await run.bridge.post(route, json);
    const after = response.body?.after;
    if (isRecord(after) && isRecord(after.snapshot) && isRecord(after.context)) {
      Object.assign(run, { state: stateIn(after.snapshot, after.context), isFresh: true });
      setImmediate(() => Object.assign(run, { isFresh: false }));
    }
    return answerIn(response, action);
  }

  private async send(run: Run, action: AppAction, args: JsonObject): Promise<Answer> {
    const { name, isQuery } = action;
    const call = JSON.stringify([name, args]);
    const times = run.outrun?.call === call ? run.outrun.times : 0;
    run.outrun = undefined;
    const insists = times >= MOST_CONFLICTS && run.seen?.route === run.state?.route;
    const expectedRevision = isQuery ? undefined : ((insists ? undefined : run.seen) ?? run.state)?.revision;
    const [route, request] = run.hasContext
      ? [isQuery ? "/query" : "/command", { id: name, args, expectedRevision, actor: ACTOR }]
      : ["/execute", { actionId: name, args }];
    const json = JSON.stringify(request);
    if (json.length > LONGEST_REQUEST)
      throw new HandeyeError(
        `an app takes ${LONGEST_REQUEST} characters in a call, and this has ${json.length}; shorten it`,
      );
    if (isQuery) return this.post(run, action, route, json);

    // A second command would wait behind the app's question, and run unwatched after it.
    if (run.owed) throw new HandeyeError(`the app runs one command at a time, and ${run.owed} is pending; use wait`);
    run.owed = showName(name);
    try {
      return await this.post(run, action, route, json);
    } catch (error) {
      if (error instanceof MovedOn) run.outrun = { call, times: times + 1 };
      throw error;
    } finally {
      Object.assign(run, { owed: undefined, seen: undefined });
    }
  }
}
