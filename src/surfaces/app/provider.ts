import { DeadlinePassed, HandeyeError, messageOf, unlessCancelled } from "../../core/errors.ts";
import { isRecord } from "../../core/json.ts";
import type { Progress } from "../../core/progress.ts";
import type { Settings } from "../../core/settings.ts";
import { type AppFacts, type Candidate, type ChannelState, NOT_RUNNING, type Provider } from "../../core/surface.ts";
import { App } from "./app.ts";
import { Bridge, NotRunning } from "./bridge.ts";
import { discoveryFiles, type Endpoint, readEndpoint } from "./discovery.ts";
import { actionsIn } from "./state.ts";

/** One app that hangs must not hold up the list. */
const PROBE_MS = 1000;

function announced(settings: Settings): { endpoints: [string, Endpoint][]; refusals: string[] } {
  const endpoints = new Map<string, [string, Endpoint]>();
  const refusals: string[] = [];
  for (const file of discoveryFiles(settings)) {
    try {
      const endpoint = readEndpoint(file);
      const key = `${endpoint?.origin} ${endpoint?.token}`;
      if (endpoint && !endpoints.has(key)) endpoints.set(key, [file, endpoint]);
    } catch (error) {
      if (!(error instanceof HandeyeError)) throw error;
      refusals.push(messageOf(error));
    }
  }
  return { endpoints: [...endpoints.values()], refusals };
}

async function probe(endpoint: Endpoint, progress: Progress): Promise<AppFacts> {
  const bridge = new Bridge(endpoint);
  const facts: AppFacts = { bridgeVersion: endpoint.version, isReachable: false };
  try {
    Object.assign(facts, await bridge.health(progress));
    // Asking for the actions switches OpenWork's control mode on, and asking for the context does not.
    const body = await bridge.get(facts.bridgeVersion === 1 ? "/actions" : "/context", progress);
    const actions = actionsIn(body, isRecord(body.context) ? body.context : {});
    return { ...facts, isReachable: true, actionCount: actions.length };
  } catch (error) {
    unlessCancelled(error);
    if (error instanceof NotRunning) return { ...facts, problem: NOT_RUNNING };
    return { ...facts, problem: error instanceof DeadlinePassed ? "not answering" : messageOf(error) };
  }
}

/** Gives the apps that have announced a bridge. Several clients may hold one, since it takes one command at a time. */
export class AppProvider implements Provider {
  readonly kind = "app";

  candidates(settings: Settings, progress: Progress): Promise<Candidate[]> {
    const candidateOf = async ([file, endpoint]: [string, Endpoint]): Promise<Candidate> => {
      let bound: App | undefined;
      return {
        handle: `app ${file}`,
        identity: { kind: "app", title: endpoint.name, app: endpoint.name },
        app: await probe(endpoint, progress.allow(PROBE_MS)),
        async bind(owner, patience) {
          bound = new App(file, endpoint.name, owner);
          await bound.connect(patience);
          return bound;
        },
        release: async () => bound?.release(),
      };
    };
    return Promise.all(announced(settings).endpoints.map(candidateOf));
  }

  async channels(settings: Settings): Promise<ChannelState[]> {
    const { endpoints, refusals } = announced(settings);
    if (refusals.length > 0) return refusals.map((detail) => ({ name: "apps", ready: false, detail }));
    const detail = endpoints.length > 0 ? "open one by its id" : "none that declares its actions is running";
    return [{ name: "apps", ready: true, detail }];
  }

  async dispose(): Promise<void> {}
}
