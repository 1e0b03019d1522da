import { setTimeout as sleep } from "node:timers/promises";
import type { Protocol } from "devtools-protocol";
import type { Download } from "../../../core/download.ts";
import { HandeyeError, unlessCancelled } from "../../../core/errors.ts";
import type { Rect } from "../../../core/geometry.ts";
import type { Progress } from "../../../core/progress.ts";
import type { Banner, Located, Query, Scripting, Viewport, WindowChange } from "../../../core/scripting.ts";
import { quote } from "../../../core/text.ts";
import { CdpError } from "../cdp/connection.ts";
import { blockedByDialog } from "./dialog.ts";
import { Frames } from "./frames.ts";
import { release } from "./handles.ts";
import type { TabParts } from "./parts.ts";
import { viewName } from "./pointing.ts";
import { moveToTop } from "./seeing.ts";
import { DocumentGone, type World } from "./world.ts";

/** One stuck frame must not hold up the search of the rest. */
const FRAME_ANSWER_MS = 1000;
const RESIZE_FRAMES = 30;
const WINDOW_TRIES = 10;
const WINDOW_POLL_MS = 100;

type Bounds = Protocol.Browser.Bounds;

export class TabScripting implements Scripting {
  constructor(
    private readonly parts: TabParts,
    private readonly isHeadless: boolean,
  ) {}

  async locate(query: Query, progress: Progress): Promise<Located[]> {
    const { frames } = this.parts;
    const { selector } = query;
    const search = async (): Promise<Located[]> => {
      if (selector.by !== "key") return this.locateIn(await frames.main(), query, progress);
      const handle = frames.find(selector.value);
      return handle
        ? this.locateIn(handle.world, { ...query, selector: { by: "key", value: handle.key } }, progress)
        : [];
    };
    // Finders look again, in the next document.
    return this.answer(search, progress).catch((error) => (error instanceof DocumentGone ? [] : Promise.reject(error)));
  }

  evaluate(expression: string, progress: Progress): Promise<unknown> {
    const run = async (): Promise<unknown> => {
      const { result, exceptionDetails } = await this.parts.session
        .send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true })
        .catch((error) => {
          throw error instanceof CdpError
            ? new HandeyeError(
                `the page gave no result (${error.message}); return plain data, and navigate with uiv.goto`,
              )
            : error;
        });
      if (!exceptionDetails) return result.value;
      release(this.parts.session, result, exceptionDetails.exception);
      const { description, value } = exceptionDetails.exception ?? {};
      throw new HandeyeError(`the page threw ${quote(String(description ?? value).split("\n")[0] as string, 300)}`);
    };
    return this.answer(run, progress);
  }

  origins(progress: Progress): Promise<[string, string]> {
    return this.answer(async () => (await this.parts.frames.main()).call("origins"), progress);
  }

  saveLink(url: string, progress: Progress): Promise<void> {
    return this.answer(async () => (await this.parts.frames.main()).call("saveLink", url), progress);
  }

  viewport(progress: Progress): Promise<Viewport> {
    return this.answer(async () => {
      const main = await this.parts.frames.main();
      const { view, corner, pixelRatio } = await main.call("layout");
      return { area: view, view: viewName(main, view), document: String(main.serial), corner, pixelRatio };
    }, progress);
  }

  showBanner(banner: Banner, progress: Progress): Promise<void> {
    return this.answer(async () => (await this.parts.frames.main()).call("showBanner", banner), progress);
  }

  changeWindow(change: WindowChange, progress: Progress): Promise<Rect & { state: string }> {
    const { session } = this.parts;
    return this.answer(async () => {
      const { windowId, bounds: before } = await session.send("Browser.getWindowForTarget", {});
      const set = (bounds: Bounds): Promise<boolean> => this.setBounds(windowId, bounds);
      const needsNormal = change.do === "focus" ? before.windowState === "minimized" : change.do !== "read";
      if (needsNormal && before.windowState !== "normal") await set({ windowState: "normal" });
      if (change.do === "minimize" && !(await set({ windowState: "minimized" })))
        throw new HandeyeError("the desktop does not let the window be minimised; move it aside instead");
      if (change.do === "move") await set({ left: change.x, top: change.y });
      else if (change.do === "focus") await session.send("Page.bringToFront");
      else if (change.do === "resize") await this.resize(windowId, change);
      const { bounds } = await session.send("Browser.getWindowForTarget", {});
      const { left: x = 0, top: y = 0, width = 0, height = 0, windowState: state = "normal" } = bounds;
      return { x, y, width, height, state };
    }, progress);
  }

  forgetDownloads(): void {
    this.parts.activity.downloads.clear();
  }

  firstDownload(progress: Progress): Promise<Download | undefined> {
    return this.parts.activity.takeDownload("oldest", progress);
  }

  /** A window manager answers in its own time, and drops what is asked of a window that it has yet to show. */
  private async setBounds(windowId: number, wanted: Bounds): Promise<boolean> {
    const { session } = this.parts;
    for (let tries = 0; tries < WINDOW_TRIES; tries++) {
      await session.send("Browser.setWindowBounds", { windowId, bounds: wanted });
      await sleep(WINDOW_POLL_MS);
      const { bounds } = await session.send("Browser.getWindowBounds", { windowId });
      if (Object.entries(wanted).every(([name, value]) => bounds[name as keyof Bounds] === value)) return true;
    }
    return false;
  }

  private async resize(windowId: number, { width, height }: { width: number; height: number }): Promise<void> {
    const { session, frames } = this.parts;
    await (this.isHeadless
      ? session.send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 0, mobile: false })
      : session.send("Browser.setContentsSize", { windowId, width, height }));
    const main = await frames.main();
    for (let frame = 0; ; frame++) {
      const { view } = await main.call("layout");
      if (view.width === width && view.height === height) return;
      if (frame === RESIZE_FRAMES)
        throw new HandeyeError(
          `the viewport is ${view.width}x${view.height}; the browser or the screen allows no other size`,
        );
      await main.call("nextFrame");
    }
  }

  private async answer<T>(work: () => Promise<T>, progress: Progress): Promise<T> {
    if (this.parts.activity.dialog) throw blockedByDialog();
    return this.parts.patience.answer(work(), progress);
  }

  private async locateIn(world: World, query: Query, progress: Progress): Promise<Located[]> {
    const { found, frames } = await world.call("locate", query);
    for (const each of found) {
      each.node.key = Frames.keyFor(world, each.node.key as string);
      each.isInFrame = world.host !== undefined;
    }
    const boxes = found.map(({ box }) => box);
    if (boxes.length > 0) await moveToTop(world, boxes);
    if (query.selector.by === "key") return found;
    const inFrames = frames.map((key) => {
      const search = this.parts.frames.inside({ world, key }).then((inner) => this.locateIn(inner, query, progress));
      return progress.allow(FRAME_ANSWER_MS).race(search, "").catch(unlessCancelled);
    });
    return [...found, ...(await Promise.all(inFrames)).flatMap((each) => each ?? [])].slice(0, query.limit);
  }
}
