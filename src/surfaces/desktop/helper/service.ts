/** What the hub's helper for one desktop does. */

import { setTimeout as sleep } from "node:timers/promises";
import type { ClipboardContent, ClipboardGuard } from "../../../core/clipboard.ts";
import { HandeyeError, messageOf } from "../../../core/errors.ts";
import { flatten, hasState, type UiNode } from "../../../core/node.ts";
import type { Progress } from "../../../core/progress.ts";
import type {
  Action,
  CaptureRequest,
  ChannelState,
  Frame,
  Observation,
  Picture,
  Receipt,
  Scope,
} from "../../../core/surface.ts";
import { quote } from "../../../core/text.ts";
import { tellHub } from "../../../helpers/serve.ts";
import { StepInWindow } from "./acting.ts";
import { BoundWindow } from "./bound-window.ts";
import { readClipboard, withClipboard } from "./clipboard.ts";
import { Hands } from "./hands.ts";
import { openPlatform } from "./open-platform.ts";
import type { NativeWindow, Platform, Tree } from "./platform.ts";
import { debuggingPortOf, familyOf, isTerminal } from "./processes.ts";
import { lastingIdOf, readContent, SCREEN, WindowGone } from "./scene.ts";

/** What the hub knows of a window. */
export interface WindowInfo extends Pick<NativeWindow, "id" | "pid" | "title" | "app" | "kind" | "owner"> {
  isTerminal: boolean;
}

/** Told to the hub whenever it may be news. */
export interface DesktopEvent {
  windows: WindowInfo[];
}

const IDLE_MS = 500;
/** A file dialog enables its button only once it has looked at the name that was typed. */
const ENABLING_MS = 800;
const CLOSE_MS = 3000;
/** A closed window is noticed within this time even where no event says so. */
const CHECK_MS = 2000;

const bound = new Map<string, BoundWindow>();
let opening: Promise<Platform> | undefined;
/** There is one mouse and one keyboard, and a step's verdict must not see another's work. */
let turn: Promise<unknown> = Promise.resolve();
let lastTold = "";

function infoOf(window: NativeWindow, all: NativeWindow[]): WindowInfo {
  const { pid, title, app, kind } = window;
  const [owner] = all.filter(({ id }) => id === window.owner).map(lastingIdOf);
  return { id: lastingIdOf(window), pid, title, app, kind, owner, isTerminal: isTerminal(window) };
}

async function listAndTell({ system }: Platform, progress: Progress): Promise<WindowInfo[]> {
  const listed = (await system.windows(progress)).filter(({ kind }) => kind !== "popup");
  const windows = listed.map((window) => infoOf(window, listed));
  const isListed = (id: string): boolean => id === SCREEN || windows.some((window) => window.id === id);
  for (const id of bound.keys()) if (!isListed(id)) bound.delete(id);
  if (JSON.stringify(windows) !== lastTold) tellHub({ windows } satisfies DesktopEvent);
  lastTold = JSON.stringify(windows);
  return windows;
}

function follow(opened: Platform, progress: Progress): Platform {
  const followed = new WeakSet<Tree>();
  opened.system.onChange?.((painted) => {
    for (const window of bound.values()) if (window.isConcerned(painted)) window.signs.note();
  });
  const tree = async (): Promise<Tree> => {
    const found = await opened.tree();
    if (!followed.has(found)) {
      found.onChange?.((pid, toggled) => {
        for (const window of bound.values()) if (window.members.windows[0]?.pid === pid) window.signs.note(toggled);
      });
    }
    followed.add(found);
    return found;
  };
  const check = (): unknown => bound.size > 0 && listAndTell(opened, progress.afresh(CHECK_MS));
  setInterval(check, CHECK_MS);
  return { system: opened.system, tree };
}

function platform(progress: Progress): Promise<Platform> {
  opening ??= openPlatform().then((opened) => follow(opened, progress));
  opening.catch(() => {
    opening = undefined;
  });
  return progress.race(opening, "the desktop does not answer; check that its session is still there");
}

async function windowOf(progress: Progress, id: string): Promise<BoundWindow> {
  const opened = await platform(progress);
  const window = bound.get(id) ?? new BoundWindow(id, opened);
  bound.set(id, window);
  return window;
}

/** The hub hears of windows that came or went before it gets the answer. */
async function inTurn<T>(progress: Progress, id: string, work: (window: BoundWindow) => Promise<T>): Promise<T> {
  const window = await windowOf(progress, id);
  const earlier = turn;
  const mine = progress
    .race(earlier, "another client has held the mouse and keyboard for too long; try again")
    .then(() => work(window));
  turn = Promise.allSettled([earlier, mine]).then(() => {});
  return mine.finally(() => listAndTell(window.platform, progress.afresh(CHECK_MS)).catch(() => {}));
}

export const desktopService = {
  async windows(progress: Progress): Promise<WindowInfo[]> {
    return listAndTell(await platform(progress), progress);
  },

  async channels(progress: Progress): Promise<ChannelState[]> {
    const { system, tree } = await platform(progress);
    const state = await progress.race(tree(), "it does not answer").then(
      ({ name }) => ({ ready: true, detail: name }),
      (error) => ({ ready: false, detail: `${messageOf(error)}. Until then, windows are read by OCR` }),
    );
    return [
      { name: "desktop", ready: true, detail: system.name },
      { name: "tree", ...state },
    ];
  },

  familyOf: async (_progress: Progress, pid: number): Promise<number[]> =>
    (await familyOf(pid)).map((member) => member.pid),
  debuggingPortOf: (_progress: Progress, pid: number): Promise<number | undefined> => debuggingPortOf(pid),

  /** Says whether the window has the focus now, once it has been drawn. */
  bringForward: (progress: Progress, id: string): Promise<boolean> =>
    inTurn(progress, id, async (window) => {
      const hasFocus =
        id === SCREEN || (await new Hands(window, progress).askForFocus().catch(() => undefined)) !== undefined;
      window.lastSample = await window.rest(progress);
      return hasFocus;
    }),

  /** Whether a dialog or menu of the system's is open, which no web view knows of. */
  async hasOverlay(progress: Progress, id: string): Promise<boolean> {
    return (await (await windowOf(progress, id)).group(progress)).windows.length > 1;
  },

  async observe(progress: Progress, id: string, scope: Scope): Promise<Omit<Observation, "kind">> {
    const window = await windowOf(progress, id);
    return window.observe(scope, progress).catch(async (error) => {
      if (error instanceof WindowGone) await listAndTell(window.platform, progress);
      throw error;
    });
  },

  async reveal(progress: Progress, id: string, key: string): Promise<UiNode | undefined> {
    const window = await windowOf(progress, id);
    const group = await window.group(progress);
    const read = async (
      extent: Scope["extent"],
    ): Promise<[UiNode | undefined, Awaited<ReturnType<typeof readContent>>]> => {
      const content = await readContent(window.platform, group, extent, progress);
      return [flatten(content.nodes).find((node) => node.key === key), content];
    };
    let signs = window.signs.count;
    let [node, content] = await read("screen");
    const grace = progress.allow(ENABLING_MS);
    while (node && hasState(node, "disabled") && grace.remainingMs > 0) {
      await window.signs.after(signs, grace);
      signs = window.signs.count;
      [node, content] = await read("screen");
    }
    if (!node) {
      [node, content] = await read("all");
      const source = content.sources.get(key);
      const hasScrolled = source && (await (await window.platform.tree()).scrollTo?.(source, progress));
      if (hasScrolled) await window.rest(progress);
      if (node && !(hasScrolled && (await read("screen"))[0])) node.isOutOfView = true;
    }
    if (!node && group.usable.length < group.windows.length && key.split(" ")[0] !== "window")
      throw new HandeyeError("it is gone, or a dialog blocks it; take a new snapshot");
    return node && { ...node, bounds: undefined };
  },

  perform: (progress: Progress, id: string, action: Action, guard?: ClipboardGuard): Promise<Receipt> =>
    inTurn(progress, id, (window) => new StepInWindow(window, progress).perform(action, guard)),

  async capture(progress: Progress, id: string, request: CaptureRequest): Promise<Picture> {
    return (await windowOf(progress, id)).capture(request, progress);
  },

  async frame(progress: Progress, id: string, knownStamp: string | undefined): Promise<Frame> {
    return (await windowOf(progress, id)).frame(knownStamp, progress);
  },

  async nextChange(progress: Progress, id: string): Promise<void> {
    const window = await windowOf(progress, id);
    await window.startWatching(progress);
    await window.signs.after(window.seenSigns, progress);
  },

  async isIdle(progress: Progress, id: string): Promise<boolean> {
    const window = await windowOf(progress, id);
    await window.startWatching(progress);
    return window.signs.quietFor(IDLE_MS, progress);
  },

  close: (progress: Progress, id: string): Promise<void> =>
    inTurn(progress, id, async (window) => {
      const [main, ...others] = (await window.group(progress)).windows;
      if (!main) return;
      await window.platform.system.close(main);
      for (const patience = progress.allow(CLOSE_MS); patience.remainingMs > 0; await patience.finishes(sleep(30))) {
        const group = await window
          .group(progress)
          .catch((error) => (error instanceof WindowGone ? undefined : Promise.reject(error)));
        if (!group) return;
        if (group.windows.length > others.length + 1) break;
      }
      throw new HandeyeError(
        `The window ${quote(main.title, 80)} is still open: it may be asking about unsaved work. Take a snapshot.`,
      );
    }),

  readClipboard: async (progress: Progress): Promise<ClipboardContent> =>
    readClipboard((await platform(progress)).system, progress),
  writeClipboard: (progress: Progress, text: string): Promise<void> =>
    withClipboard(progress, (clipboard) => clipboard.write(text)),

  async releaseInput(progress: Progress): Promise<void> {
    await (await platform(progress)).system.releaseInput();
  },
};

export async function tidyUp(): Promise<void> {
  await turn;
  await (await opening)?.system.releaseInput();
}

export type DesktopService = typeof desktopService;
