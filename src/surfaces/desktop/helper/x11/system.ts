import { setTimeout as sleep } from "node:timers/promises";
import { HandeyeError } from "../../../../core/errors.ts";
import type { Point, Rect } from "../../../../core/geometry.ts";
import type { Chord } from "../../../../core/keys.ts";
import { Progress } from "../../../../core/progress.ts";
import type { Raster } from "../../../../core/surface.ts";
import { fromBgrx } from "../../../../sight/raster.ts";
import {
  ANSWER_MS,
  type ClipboardFacts,
  type MouseButton,
  type NativeWindow,
  type WheelDirection,
  type WindowSystem,
} from "../platform.ts";
import { clipboardFacts } from "./clipboard.ts";
import { Display, EVENT_MASKS, type Requester, type XEvent } from "./display.ts";
import { Keyboard } from "./keyboard.ts";
import { boundsOfWindow, hasWindowManager, listWindows } from "./listing.ts";

const [BUTTON_PRESS, BUTTON_RELEASE, MOTION] = [4, 5, 6];
const BUTTONS = { left: 1, middle: 2, right: 3 };
const WHEEL_BUTTONS = { up: 4, down: 5, left: 6, right: 7 };
const Z_PIXMAP = 2;
const ANY_DAMAGE = 3;
/** Window managers obey a pager where they would deny an application. */
const FROM_PAGER = 2;
const ALL_WORKSPACES = 0xffffffff;
/** For an application that does not say when it has read its events. */
const READING_MS = 150;

export class X11System implements WindowSystem {
  readonly name = "X11";
  private readonly listeners: ((painted?: string) => void)[] = [];
  /** The windows whose content the server keeps for us, and whose painting it reports. */
  private readonly followed = new Map<number, Promise<void>>();
  private readonly pings = new Map<number, () => void>();
  private pingCount = 0;
  private lastPaint = 0;
  private readonly keyboard?: Keyboard;

  private constructor(
    private readonly display: Display,
    private readonly extensions: Record<string, Requester | undefined>,
  ) {
    this.keyboard = extensions.xtest && new Keyboard(display, extensions.xtest, extensions.xkb);
    // GTK answers a ping to those who follow the root's children, and Qt to those who follow the root itself.
    display.send("ChangeWindowAttributes", display.root, {
      eventMask: EVENT_MASKS.substructure | EVENT_MASKS.structure | EVENT_MASKS.property,
    });
    display.client.on("event", (event: XEvent) => this.onEvent(event));
  }

  static async open(name: string): Promise<X11System> {
    const display = await Display.open(name);
    const names = ["xtest", "xkb", "composite", "damage", "res"];
    const extensions = await Promise.all(names.map(async (each) => [each, await display.extension(each)]));
    return new X11System(display, Object.fromEntries(extensions));
  }

  /** The accessibility bus leaves its address here, for programs that have no session bus. */
  async accessibilityAddress(): Promise<string> {
    return (await this.display.bytes(this.display.root, "AT_SPI_BUS")).toString();
  }

  onChange(listener: (painted?: string) => void): void {
    this.listeners.push(listener);
  }

  windows(): Promise<NativeWindow[]> {
    return listWindows(this.display, this.extensions.res);
  }

  clipboard(): Promise<ClipboardFacts> {
    return clipboardFacts(this.display);
  }

  screen(): Promise<Rect> {
    return boundsOfWindow(this.display, this.display.root);
  }

  async focusedWindow(): Promise<string | undefined> {
    const { display } = this;
    const [{ focus }, windows] = await Promise.all([display.ask<{ focus: number }>("GetInputFocus"), this.windows()]);
    // The values below 2 mean no window, or whichever is under the pointer.
    for (
      let id = focus;
      id > 1;
      id = (await display.ask<{ parent: number }>("QueryTree", id).catch(() => ({ parent: 0 }))).parent
    ) {
      if (windows.some((window) => window.id === String(id))) return String(id);
    }
    return undefined;
  }

  async windowAt({ x, y }: Point): Promise<string | undefined> {
    const { display } = this;
    const windows = await this.windows();
    for (let id = display.root; id; ) {
      if (windows.some((window) => window.id === String(id))) return String(id);
      id = (
        await display.ask<{ child: number }>("TranslateCoordinates", display.root, id, Math.round(x), Math.round(y))
      ).child;
    }
    return undefined;
  }

  async activate({ id, isHidden }: NativeWindow): Promise<void> {
    const { display } = this;
    const [workspace = ALL_WORKSPACES] = isHidden ? await display.numbers(Number(id), "_NET_WM_DESKTOP") : [];
    if (workspace !== ALL_WORKSPACES)
      await this.tellManager(String(display.root), "_NET_CURRENT_DESKTOP", [workspace, 0]);
    if (await hasWindowManager(display)) await this.tellManager(id, "_NET_ACTIVE_WINDOW", [FROM_PAGER, 0, 0]);
    else {
      display.send("RaiseWindow", Number(id));
      display.send("SetInputFocus", Number(id), 1);
    }
  }

  async close({ id }: NativeWindow): Promise<void> {
    // A window manager would kill a program that does not take this message, with all its unsaved work.
    if (!(await this.tellWindow(id, "WM_DELETE_WINDOW", [0])))
      throw new HandeyeError("this window cannot be asked to close; use the application's own way to quit");
  }

  async capture(window: NativeWindow | undefined): Promise<Raster> {
    const { display } = this;
    const { composite } = this.extensions;
    const id = window ? Number(window.id) : display.root;
    await this.follow(id);
    const pixmap = window && composite ? display.client.AllocID() : undefined;
    try {
      if (pixmap) composite?.send("NameWindowPixmap", id, pixmap);
      const {
        width,
        height,
        borderWidth: border,
      } = await display.ask<Rect & { borderWidth: number }>("GetGeometry", id);
      const corner = pixmap ? border : 0;
      const { data } = await display
        .ask<{ data: Buffer }>("GetImage", Z_PIXMAP, pixmap ?? id, corner, corner, width, height, 0xffffffff)
        .catch(() => {
          throw new HandeyeError(
            "the window has no picture now: it has closed or is minimised; use open to bring it back",
          );
        });
      if (data.length !== width * height * 4)
        throw new HandeyeError(
          "this display has fewer than 24 bits of colour, which Handeye cannot read; raise its depth",
        );
      return fromBgrx(width, height, data);
    } finally {
      if (pixmap) {
        display.send("FreePixmap", pixmap);
        display.send("ReleaseID", pixmap);
      }
    }
  }

  move({ x, y }: Point): Promise<void> {
    return this.fake([MOTION, 0, 0, this.display.root, Math.round(x), Math.round(y)]);
  }

  button(button: MouseButton, isDown: boolean): Promise<void> {
    return this.fake([isDown ? BUTTON_PRESS : BUTTON_RELEASE, BUTTONS[button], 0, 0, 0, 0]);
  }

  wheel(direction: WheelDirection, notches: number): Promise<void> {
    const notch = [BUTTON_PRESS, BUTTON_RELEASE].map((type) => [type, WHEEL_BUTTONS[direction], 0, 0, 0, 0]);
    return this.fake(...Array.from({ length: notches }, () => notch).flat());
  }

  press(chord: Chord, receiver: NativeWindow | undefined): Promise<void> {
    return this.strike([chord], receiver);
  }

  async hold(key: string, isDown: boolean): Promise<void> {
    if (!this.keyboard) throw noInput();
    await this.keyboard.hold(key, isDown);
  }

  type(text: string, receiver: NativeWindow | undefined): Promise<void> {
    return this.strike(
      [...text].map((key) => ({ modifiers: [], key })),
      receiver,
    );
  }

  async answers({ id }: NativeWindow, progress: Progress): Promise<boolean | undefined> {
    const serial = ++this.pingCount;
    const answered = new Promise<void>((resolve) => this.pings.set(serial, resolve));
    try {
      return (await this.tellWindow(id, "_NET_WM_PING", [serial, Number(id)]))
        ? await progress.finishes(answered)
        : undefined;
    } finally {
      this.pings.delete(serial);
    }
  }

  async releaseInput(): Promise<void> {
    this.keyboard?.letGo();
    await this.keyboard?.giveBack();
    // The server keeps each device's buttons apart, so this does not touch one that the user holds.
    if (this.extensions.xtest)
      for (const button of ["left", "middle", "right"] as const) await this.button(button, false);
  }

  private async strike(chords: Chord[], receiver: NativeWindow | undefined): Promise<void> {
    if (!this.keyboard) throw noInput();
    const patience = (): Progress => new Progress(new AbortController().signal, ANSWER_MS);
    await this.keyboard.strike(
      chords,
      async (guessMs) => (receiver && (await this.answers(receiver, patience()))) ?? sleep(guessMs),
    );
  }

  private async fake(...events: number[][]): Promise<void> {
    const { xtest } = this.extensions;
    if (!xtest) throw noInput();
    for (const event of events) xtest.send("FakeInput", ...event);
    await this.display.flush();
  }

  private async tellManager(id: string, message: string, data: number[]): Promise<void> {
    this.display.send("SendClientMessage", this.display.root, Number(id), await this.display.atom(message), 32, data);
  }

  /** Says whether the window takes part in that protocol. */
  private async tellWindow(id: string, protocol: string, data: number[]): Promise<boolean> {
    const { display } = this;
    const [isTaken] = await display.listed(Number(id), "WM_PROTOCOLS", [protocol]).catch(() => []);
    const [type, atom] = await Promise.all([display.atom("WM_PROTOCOLS"), display.atom(protocol)]);
    if (isTaken) display.send("SendClientMessage", Number(id), Number(id), type, 32, [atom, ...data], 0);
    return isTaken !== undefined;
  }

  private follow(id: number): Promise<void> {
    const { display, extensions } = this;
    const start = async (): Promise<void> => {
      extensions.damage?.send("Create", display.client.AllocID(), id, ANY_DAMAGE);
      if (id === display.root) return;
      display.send("ChangeWindowAttributes", id, { eventMask: EVENT_MASKS.structure | EVENT_MASKS.property });
      extensions.composite?.send("RedirectWindow", id, 0);
      // What was covered is only now asked of the application.
      const patience = new Progress(new AbortController().signal, READING_MS * 3);
      if ((await this.answers({ id: String(id) } as NativeWindow, patience)) === undefined) await sleep(READING_MS);
      do await sleep(READING_MS / 4);
      while (Date.now() - this.lastPaint < READING_MS / 4 && patience.remainingMs > 0);
    };
    const following = this.followed.get(id) ?? start();
    this.followed.set(id, following);
    return following;
  }

  private onEvent({ name, wid, drawable, damage, data }: XEvent): void {
    if (name === "ClientMessage") {
      this.pings.get(data?.[1] ?? 0)?.();
      return;
    }
    if (name === "DestroyNotify") this.followed.delete(wid as number);
    if (name === "DamageNotify") {
      this.lastPaint = Date.now();
      this.extensions.damage?.send("Subtract", damage, 0, 0);
    }
    for (const listener of this.listeners)
      listener(drawable === undefined ? undefined : drawable === this.display.root ? "screen" : String(drawable));
  }
}

function noInput(): HandeyeError {
  return new HandeyeError(
    "this X server lacks the XTEST extension, so it takes no input from programs; switch that on",
  );
}
