/** Windows and captures on macOS. None of this has ever run. */

import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import type { Element } from "@crowecawcaw/xa11y";
import type Koffi from "koffi";
import { HandeyeError } from "../../../../core/errors.ts";
import { boundsOf, holdsPoint, type Point, type Rect } from "../../../../core/geometry.ts";
import type { Raster } from "../../../../core/surface.ts";
import { decodePng } from "../../../../sight/raster.ts";
import { holdingOf } from "../clipboard.ts";
import { takeMatch } from "../placing.ts";
import type { ClipboardFacts, NativeWindow, WindowSystem } from "../platform.ts";
import { type Library, MAC_ACCESSIBILITY } from "../xa11y/library.ts";
import type { Xa11yTree } from "../xa11y/tree.ts";
import { MacDevices } from "./devices.ts";
import { bindQuartzInput } from "./quartz-input.ts";

const SCREEN_RECORDING =
  "macOS has not granted Screen Recording. Switch it on for the application that runs Handeye, in System Settings > Privacy & Security > Screen & System Audio Recording, and restart that";
const ON_SCREEN_WITHOUT_DESKTOP = 1 | 16;
const UTF8 = 0x08000100;
const FLOAT64 = 6;
const READ_PASTEBOARD =
  'ObjC.import("AppKit"); const board = $.NSPasteboard.generalPasteboard; JSON.stringify([String(board.changeCount), ObjC.deepUnwrap(board.types) || []])';
const PLAIN_TEXT = /plain-text$|^NSStringPboardType$/;
const LAYERS = { normal: 0, modal: 8, menu: 101 };

function bindQuartz(koffi: typeof Koffi) {
  const services = koffi.load("/System/Library/Frameworks/ApplicationServices.framework/ApplicationServices");
  const foundation = koffi.load("/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation");
  const rect = koffi.struct({ x: "double", y: "double", width: "double", height: "double" });
  return {
    isTrusted: services.func("bool AXIsProcessTrusted()"),
    mayCapture: services.func("bool CGPreflightScreenCaptureAccess()"),
    windowList: services.func("void *CGWindowListCopyWindowInfo(uint32_t, uint32_t)"),
    displayList: services.func("int CGGetActiveDisplayList(uint32_t, void *, void *)"),
    displayBounds: services.func("CGDisplayBounds", rect, ["uint32_t"]),
    count: foundation.func("long CFArrayGetCount(void *)"),
    item: foundation.func("void *CFArrayGetValueAtIndex(void *, long)"),
    value: foundation.func("void *CFDictionaryGetValue(void *, void *)"),
    string: foundation.func("void *CFStringCreateWithCString(void *, const char *, uint32_t)"),
    readString: foundation.func("bool CFStringGetCString(void *, void *, long, uint32_t)"),
    readNumber: foundation.func("bool CFNumberGetValue(void *, long, void *)"),
    release: foundation.func("void CFRelease(void *)"),
  };
}

export class MacSystem extends MacDevices implements WindowSystem {
  readonly name = "macOS";
  private readonly quartz: ReturnType<typeof bindQuartz>;
  private readonly keys = new Map<string, unknown>();

  constructor(
    koffi: typeof Koffi,
    library: Library,
    private readonly tree: Xa11yTree,
  ) {
    const quartz = bindQuartz(koffi);
    const input = bindQuartzInput(koffi);
    // Without the permission, macOS drops input and says nothing.
    const ifTrusted = <T>(value: T): T => {
      if (!quartz.isTrusted()) throw new HandeyeError(MAC_ACCESSIBILITY);
      return value;
    };
    super(
      () => ifTrusted(input),
      (text) => ifTrusted(library).inputSim().typeText(text),
    );
    this.quartz = quartz;
  }

  requireAccessibility(): void {
    if (!this.quartz.isTrusted()) throw new HandeyeError(MAC_ACCESSIBILITY);
  }

  async windows(): Promise<NativeWindow[]> {
    const { quartz } = this;
    const list = quartz.windowList(ON_SCREEN_WITHOUT_DESKTOP, 0);
    if (!list) throw new HandeyeError("there is no graphical session; run Handeye as the user who is logged in");
    const windows = Array.from({ length: Number(quartz.count(list)) }, (_, i) => this.describe(quartz.item(list, i)));
    quartz.release(list);
    return windows.filter((window) => window !== undefined).reverse();
  }

  async screen(): Promise<Rect> {
    const [ids, count] = [new Uint32Array(16), new Uint32Array(1)];
    this.quartz.displayList(ids.length, ids, count);
    return boundsOf([...ids.subarray(0, count[0])].map((id) => this.quartz.displayBounds(id)));
  }

  async clipboard(): Promise<ClipboardFacts> {
    const { stdout } = await promisify(execFile)("osascript", ["-l", "JavaScript", "-e", READ_PASTEBOARD]);
    const [version, types]: [string, string[]] = JSON.parse(stdout);
    return { holds: holdingOf(types, PLAIN_TEXT), version };
  }

  async focusedWindow(): Promise<string | undefined> {
    return (await this.windows()).findLast(({ kind }) => kind !== "popup")?.id;
  }

  async windowAt(point: Point): Promise<string | undefined> {
    return (await this.windows()).findLast(({ bounds }) => holdsPoint(bounds, point))?.id;
  }

  async activate(window: NativeWindow): Promise<void> {
    await (await this.elementOf(window)).activate();
  }

  async close(window: NativeWindow): Promise<void> {
    await (await this.elementOf(window)).close();
  }

  async capture(window: NativeWindow | undefined): Promise<Raster> {
    if (!this.quartz.mayCapture()) throw new HandeyeError(SCREEN_RECORDING);
    const { x, y, width, height } = await this.screen();
    const folder = await mkdtemp(path.join(tmpdir(), "handeye-"));
    const file = path.join(folder, "capture.png");
    try {
      await promisify(execFile)("/usr/sbin/screencapture", [
        "-x",
        "-o",
        window ? `-l${window.id}` : `-R${[x, y, width, height]}`,
        file,
      ]);
      return decodePng(await readFile(file));
    } catch {
      throw new HandeyeError("the window has no picture now: it has closed or is minimised; use open to bring it back");
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  private async elementOf(window: NativeWindow): Promise<Element> {
    this.requireAccessibility();
    const top = takeMatch(await this.tree.topsOf(window.pid), window);
    if (!top) throw new HandeyeError("the application does not let its window be controlled; have the user click it");
    return top.element;
  }

  private describe(info: unknown): NativeWindow | undefined {
    const { quartz, keys } = this;
    const get = (from: unknown, name: string): unknown => {
      if (!keys.has(name)) keys.set(name, quartz.string(null, name, UTF8));
      return from && quartz.value(from, keys.get(name));
    };
    const number = (from: unknown, name: string): number => {
      const [value, into] = [get(from, name), new Float64Array(1)];
      return value && quartz.readNumber(value, FLOAT64, into) ? (into[0] as number) : 0;
    };
    const text = (name: string): string => {
      const [value, into] = [get(info, name), Buffer.alloc(4096)];
      return value && quartz.readString(value, into, into.length, UTF8)
        ? into.toString("utf8", 0, into.indexOf(0))
        : "";
    };
    const [layer, place] = [number(info, "kCGWindowLayer"), get(info, "kCGWindowBounds")];
    if (!Object.values(LAYERS).includes(layer) || number(info, "kCGWindowAlpha") === 0) return undefined;
    const app = text("kCGWindowOwnerName");
    return {
      id: String(number(info, "kCGWindowNumber")),
      pid: number(info, "kCGWindowOwnerPID"),
      // Titles are withheld without the permission for Screen Recording.
      title: text("kCGWindowName") || app,
      app,
      bounds: {
        x: number(place, "X"),
        y: number(place, "Y"),
        width: number(place, "Width"),
        height: number(place, "Height"),
      },
      kind: layer === LAYERS.menu ? "popup" : layer === LAYERS.modal ? "dialog" : "main",
      isModal: layer === LAYERS.modal,
      isMenu: layer === LAYERS.menu,
    };
  }
}
