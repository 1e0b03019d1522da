/** Going places: pages, tabs and windows. */

import * as z from "zod";
import { HandeyeError } from "../../core/errors.ts";
import { Progress, seconds } from "../../core/progress.ts";
import type { WindowChange } from "../../core/scripting.ts";
import { fold } from "../../core/search.ts";
import type { Settings } from "../../core/settings.ts";
import type { Judgement } from "../../core/step.ts";
import { quote, showUrl, withoutPasswordParameters } from "../../core/text.ts";
import { allowedUrl } from "../../engine/addresses.ts";
import type { Listed } from "../../engine/client.ts";
import { NotAllowed } from "../../engine/consent.ts";
import { tabFor } from "../../engine/tabs.ts";
import type { Target } from "../../engine/target.ts";
import type { Session } from "../session.ts";
import { scopeOf, scriptingOf } from "../stage.ts";
import { sleep } from "./basics.ts";
import { type Api, define, name, options } from "./call.ts";

const LIST_POLL_MS = 100;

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
      if (patience.remainingMs === 0 || error instanceof NotAllowed) throw error;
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

const size = z.int().min(100).max(10_000);
const open = define([z.string().min(1)], (session, url) => goto(session, url, false));

export const TARGETS: Api = {
  goto: open,
  open,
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
};
