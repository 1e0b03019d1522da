/** Going places: pages, tabs and windows, and the calls that mirror the tools. */

import * as z from "zod";
import { HandeyeError } from "../../core/errors.ts";
import { Progress, seconds } from "../../core/progress.ts";
import type { WindowChange } from "../../core/scripting.ts";
import { fold } from "../../core/search.ts";
import type { Settings } from "../../core/settings.ts";
import { type Judgement, succeeded } from "../../core/step.ts";
import { CHANNELS } from "../../core/surface.ts";
import { quote, showUrl, withoutPasswordParameters } from "../../core/text.ts";
import type { Listed } from "../../engine/client.ts";
import { admitAgentCode } from "../../engine/exposure.ts";
import { snapshot } from "../../engine/looking.ts";
import { allowedUrl } from "../../engine/policy.ts";
import { stepsSchema } from "../../engine/step-schema.ts";
import { tabFor } from "../../engine/tabs.ts";
import type { Target } from "../../engine/target.ts";
import { validateSteps } from "../../engine/validate.ts";
import { waitFor } from "../../engine/waiting.ts";
import type { Session } from "../session.ts";
import { scopeOf, scriptingOf } from "../stage.ts";
import { aimAtMatch, idOf } from "./aiming.ts";
import { sleep } from "./basics.ts";
import { type Api, define, duration, match, name, options } from "./call.ts";
import { typedText } from "./typed-text.ts";

const LIST_POLL_MS = 100;
const LARGEST_VALUE = 20_000_000;

async function goto(session: Session, address: string, wantsNew: boolean): Promise<Judgement> {
  const { call, stage } = session;
  const url = allowedUrl(address, call.settings);
  const tab = stage.lastTab;
  if (tab && !tab.surface.ended) stage.use(tab);
  // A tab of the user's is sent elsewhere only if the script has chosen it.
  const isChosen = !wantsNew && tab !== undefined && tab === session.shared.chosenTab && !tab.surface.ended;
  const target = stage.use(isChosen ? tab : (await tabFor(call, wantsNew)).target);
  const progress = new Progress(
    call.progress.signal,
    session.timeoutOf(undefined, "!TIMEOUT_PAGELOAD") || call.settings.timeoutMs,
  );
  return session.judge(
    `goto ${showUrl(url)}`,
    await session.attempt(target, { do: "goto", text: url }, undefined, { ...call, progress }),
    true,
  );
}

const evaluate = define(
  [z.union([z.string(), z.object({ code: z.string() })]), z.unknown()],
  (session, code, argument) => {
    const tab = session.stage.tab();
    const body = typeof code === "string" ? code : `return (${code.code})(${JSON.stringify(argument)})`;
    return session.on(tab, async ({ progress }) => {
      tab.checkAllowed();
      if (session.isAgents) await admitAgentCode(tab, progress);
      const json = await scriptingOf(tab).evaluate(
        `(async () => {${body}\n})().then((value) => JSON.stringify(value))`,
        progress,
      );
      if (typeof json === "string" && json.length > LARGEST_VALUE)
        throw new HandeyeError("the page's value is over 20 MB; return it in parts");
      for (const note of tab.takeNotes()) session.say(`note: ${note}`);
      return typeof json === "string" ? JSON.parse(json) : undefined;
    });
  },
);

async function listTabs(
  { call, stage }: Session,
  withFree: boolean | undefined,
): Promise<(Listed & { entry: object })[]> {
  const { client } = call;
  const own: Listed[] = client.targets.map(({ id, surface }) => ({ id, identity: surface.describe() }));
  const listed = withFree ? await client.list(call) : own;
  return listed
    .filter(({ identity }) => identity.kind === "tab")
    .map((tab, at) => {
      const { title, url = "" } = tab.identity;
      const current = tab.id === stage.lastTab?.id;
      return {
        ...tab,
        entry: { index: at + 1, id: tab.id, title, url: withoutPasswordParameters(url), active: current, current },
      };
    });
}

const hasUsersTabs = ({ cdpUrls, browser }: Settings): boolean => cdpUrls.length > 0 || browser !== undefined;

const whichTab = z.union([
  z.int().min(1),
  z.object({ id: name, index: z.int(), url: z.string(), title: z.string(), newest: z.boolean() }).partial(),
]);

/** Waits for it, since a page opens and names a tab in its own time. */
async function tabNamed(session: Session, which: z.output<typeof whichTab>): Promise<Target> {
  const { id, index, url, title, newest } =
    typeof which === "number" ? ({ index: which } as Exclude<typeof which, number>) : which;
  const ms = session.timeoutOf(undefined);
  for (const patience = session.call.progress.allow(ms); ; await sleep(session, LIST_POLL_MS)) {
    const tabs = await listTabs(session, !newest && hasUsersTabs(session.call.settings));
    const fits = ({ identity }: Listed): boolean =>
      (url ?? title) !== undefined &&
      (identity.url ?? "").includes(url ?? "") &&
      fold(identity.title).includes(fold(title ?? ""));
    const tab = id
      ? tabs.find((each) => each.id === id)
      : index
        ? tabs[index - 1]
        : newest
          ? tabs.at(-1)
          : tabs.find(fits);
    if (tab) return session.call.client.find(tab.id, session.call);
    if (patience.remainingMs === 0)
      throw new HandeyeError(
        `no tab fitted in ${seconds(ms)}; there are ${tabs.map(({ identity }) => quote(identity.title, 40)).join(", ") || "none"}`,
      );
  }
}

async function currentEntry(session: Session): Promise<object | null> {
  return (await listTabs(session, false)).find(({ id }) => id === session.stage.lastTab?.id)?.entry ?? null;
}

async function turnTo(session: Session, target: Target): Promise<object> {
  session.stage.use(target);
  if (scopeOf(target) === "browser") session.shared.chosenTab = target;
  await session.on(target, async ({ progress }) => target.surface.bringForward?.(progress));
  session.say(`use ${target.header}`);
  const { kind, title } = target.surface.describe();
  return { id: target.id, kind, title };
}

/** Waits for it, since a window opens in its own time. */
async function targetNamed(session: Session, wanted: string): Promise<Target> {
  const { call } = session;
  for (const patience = call.progress.allow(session.timeoutOf(undefined)); ; await sleep(session, LIST_POLL_MS)) {
    try {
      return await call.client.find(wanted, session.call);
    } catch (error) {
      if (patience.remainingMs === 0) throw error;
    }
  }
}

function changeWindow(session: Session, change: WindowChange): Promise<object> {
  const tab = session.stage.tab();
  return session.on(tab, async ({ progress }) => {
    const { x, y, ...rest } = await scriptingOf(tab).changeWindow(change, progress);
    return { x, y, left: x, top: y, ...rest };
  });
}

const act = define(
  [z.union([z.array(z.looseObject({})), z.looseObject({}).transform((step) => [step])])],
  async (session, given) => {
    const named = async (part: unknown): Promise<unknown> => {
      if (typeof part !== "object" || !part) return typeof part === "number" ? String(part) : part;
      const aim = await aimAtMatch(session, match.parse(part), undefined);
      if (aim.target !== session.stage.current()) throw new HandeyeError(`${aim.label} is not on the current target`);
      return aim.found?.seen && !aim.offset ? String(aim.found.id) : idOf(aim);
    };
    const plain = await Promise.all(
      given.map(async (step) => ({ ...step, on: await named(step.on), to: await named(step.to) })),
    );
    const steps = stepsSchema
      .parse(plain)
      .map((step) => (step.do === "type" && step.text ? { ...step, text: typedText(session, step.text) } : step));
    validateSteps(steps);
    if (!session.call.client.current && steps[0]?.do === "goto") session.stage.use((await tabFor(session.call)).target);
    const target = session.stage.current();
    const judgements: Judgement[] = [];
    for (const [at, step] of steps.entries()) {
      const outcome = await session.attempt(target, step);
      const action = [step.do, /^\d*$/.test(step.on ?? "") ? outcome.result.subject : quote(step.on as string, 80)]
        .filter(Boolean)
        .join(" ");
      judgements.push(session.judge(action, outcome));
      if (!succeeded(outcome.result.verdict) && at + 1 < steps.length)
        throw new HandeyeError(
          `${action}: no_change, so the steps after it were skipped; give a step that may do nothing a call of its own`,
        );
    }
    return judgements;
  },
);

const size = z.int().min(100).max(10_000);
const open = define([z.string().min(1)], (session, url) => goto(session, url, false));

export const TARGETS: Api = {
  goto: open,
  open,
  evaluate,
  eval: evaluate,
  "tabs.list": define([options({ all: z.boolean() })], async (session, { all }) =>
    (await listTabs(session, all)).map(({ entry }) => entry),
  ),
  "tabs.open": define([z.string().min(1)], (session, url) =>
    goto(session, url, true).then(() => currentEntry(session)),
  ),
  "tabs.select": define([whichTab], async (session, which) =>
    turnTo(session, await tabNamed(session, which)).then(() => currentEntry(session)),
  ),
  "tabs.close": define([whichTab.optional()], async (session, which) => {
    const { call, stage } = session;
    const tab = which === undefined ? stage.tab() : await tabNamed(session, which);
    await call.client.close(tab, session.call.progress);
    session.say(`closed [${tab.id}]`);
    const next = call.client.targets.findLast((other) => scopeOf(other) === "browser");
    if (tab === stage.lastTab && next) stage.use(next);
    return currentEntry(session);
  }),
  "window.resize": define([size, size], (session, width, height) =>
    changeWindow(session, { do: "resize", width, height }),
  ),
  "window.move": define([z.int(), z.int()], (session, x, y) => changeWindow(session, { do: "move", x, y })),
  "window.rect": define([], (session) => changeWindow(session, { do: "read" })),
  "window.focus": define([], (session) => session.stage.lastTab && changeWindow(session, { do: "focus" })),
  "window.minimize": define([], (session) => session.stage.lastTab && changeWindow(session, { do: "minimize" })),
  use: define([name], async (session, wanted) => turnTo(session, await targetNamed(session, wanted))),
  launch: define([name], async (session, app) => {
    const { call } = session;
    return turnTo(session, await call.client.launch(app, session.call));
  }),
  act,
  snapshot: define(
    [
      options({
        find: name,
        within: z.coerce.string(),
        full: z.boolean(),
        page: z.int().min(1),
        boxes: z.boolean(),
        channel: z.enum(CHANNELS),
      }),
    ],
    (session, request) => {
      const target = session.stage.current();
      // The reply's delta starts from what the caller has seen, not the script.
      const { lastLook } = target;
      return session.on(target, ({ progress }) =>
        snapshot(target, request, progress).finally(() => Object.assign(target, { lastLook })),
      );
    },
  ),
  waitFor: define(
    [options({ text: name, gone: name, url: name, until: z.enum(["idle", "download"]), timeout: duration })],
    async (session, { timeout, ...condition }) => {
      const target = session.stage.current();
      const ms = session.timeoutOf(timeout);
      const { unmet, notes } = await session.on(target, ({ progress }) =>
        waitFor(target, condition, progress.allow(ms)),
      );
      for (const note of notes) session.say(`note: ${note}`);
      if (unmet.length > 0) throw new HandeyeError(`gave up after ${seconds(ms)}: ${unmet.join("; ")}`);
    },
  ),
};
