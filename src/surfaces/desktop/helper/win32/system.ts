/** Windows, input and captures on Windows. This has run only under Wine. */

import path from "node:path";
import { HandeyeError } from "../../../../core/errors.ts";
import { holdsPoint, overlaps, type Point, type Rect } from "../../../../core/geometry.ts";
import type { Progress } from "../../../../core/progress.ts";
import type { Raster } from "../../../../core/surface.ts";
import { fromBgrx } from "../../../../sight/raster.ts";
import type { ClipboardFacts, NativeWindow, WindowSystem } from "../platform.ts";
import type { Win32 } from "./api.ts";
import { clickByMessage, controlsIn } from "./controls.ts";
import { Win32Devices } from "./devices.ts";

const PER_MONITOR_V2 = -4;
const [GW_OWNER, GA_ROOT, GWL_EXSTYLE, SW_RESTORE, DWMWA_CLOAKED] = [4, 2, -20, 9, 14];
const [WM_NULL, WM_CLOSE] = [0, 0x10];
const [WS_EX_TRANSPARENT, WS_EX_TOOLWINDOW] = [0x20, 0x80];
const VIRTUAL_SCREEN = [76, 77, 78, 79];
const QUERY_LIMITED = 0x1000;
const RENDER_FULL_CONTENT = 2;
const COPY_WITH_LAYERS = 0x40cc0020;
/** CF_TEXT, CF_OEMTEXT, CF_UNICODETEXT and CF_LOCALE, all of which Windows offers for any plain text. */
const TEXT_FORMATS = [1, 7, 13, 16];
const MENU_CLASSES = /^(#32768|ComboLBox)$/;
const UNLISTED_CLASSES = /^(Progman|WorkerW|Shell_(Secondary)?TrayWnd|tooltips_class32|SysShadow)$/;

export class Win32System extends Win32Devices implements WindowSystem {
  readonly name = "Win32";

  constructor(win32: Win32) {
    super(win32);
    // Without this, Windows would give us scaled coordinates that differ from monitor to monitor.
    win32.api.SetProcessDpiAwarenessContext(PER_MONITOR_V2);
  }

  async windows(): Promise<NativeWindow[]> {
    const { win32 } = this;
    const shown = win32.childrenOf(win32.api.GetDesktopWindow()).filter((handle) => win32.api.IsWindowVisible(handle));
    return shown.flatMap((handle) => this.describe(handle) ?? []).reverse();
  }

  async screen(): Promise<Rect> {
    const [x = 0, y = 0, width = 0, height = 0] = VIRTUAL_SCREEN.map((metric) =>
      this.win32.api.GetSystemMetrics(metric),
    );
    return { x, y, width, height };
  }

  async clipboard(): Promise<ClipboardFacts> {
    const { api } = this.win32;
    const count = api.CountClipboardFormats();
    const ofText = TEXT_FORMATS.filter((format) => api.IsClipboardFormatAvailable(format)).length;
    const version = String(api.GetClipboardSequenceNumber());
    return { holds: count === 0 ? "nothing" : count === ofText ? "text" : "more", version };
  }

  async focusedWindow(): Promise<string> {
    return String(this.win32.api.GetForegroundWindow());
  }

  async windowAt({ x, y }: Point): Promise<string> {
    const { api } = this.win32;
    const [packed] = new BigInt64Array(Int32Array.of(Math.round(x), Math.round(y)).buffer);
    return String(api.GetAncestor(api.WindowFromPoint(packed), GA_ROOT));
  }

  async activate({ id, isHidden }: NativeWindow): Promise<void> {
    const { api } = this.win32;
    const handle = Number(id);
    if (isHidden) api.ShowWindow(handle, SW_RESTORE);
    // Only the thread that has the input may give the foreground away, so we join it for a moment.
    const threads = [api.GetCurrentThreadId(), api.GetWindowThreadProcessId(api.GetForegroundWindow(), null)];
    const isJoined = api.AttachThreadInput(...threads, 1);
    api.SetForegroundWindow(handle);
    api.BringWindowToTop(handle);
    if (isJoined) api.AttachThreadInput(...threads, 0);
  }

  async close({ id }: NativeWindow): Promise<void> {
    this.win32.api.PostMessageW(Number(id), WM_CLOSE, 0, 0);
  }

  async answers({ id }: NativeWindow, progress: Progress): Promise<boolean | undefined> {
    const { win32 } = this;
    return win32.api.IsWindow(Number(id))
      ? win32.send(Number(id), WM_NULL, 0, null, Math.max(1, progress.remainingMs)) !== undefined
      : undefined;
  }

  async postClick({ id }: NativeWindow, point: Point): Promise<boolean> {
    const control = controlsIn(this.win32, Number(id)).findLast((handle) =>
      holdsPoint(this.win32.rectOf(handle), point),
    );
    return control !== undefined && clickByMessage(this.win32, control);
  }

  async capture(window: NativeWindow | undefined): Promise<Raster> {
    const { api } = this.win32;
    const area = window?.bounds ?? (await this.screen());
    const own = window && this.draw(area, (canvas) => api.PrintWindow(Number(window.id), canvas, RENDER_FULL_CONTENT));
    // Some windows print as one flat colour although the call succeeds.
    if (own && new Uint32Array(own.data.buffer).some((pixel, _, all) => pixel !== all[0])) return own;
    const windows = await this.windows();
    const above = windows.slice(windows.findIndex(({ id }) => id === window?.id) + 1);
    if (window && above.some((other) => other.pid !== window.pid && !other.isHidden && overlaps(other.bounds, area)))
      throw new HandeyeError("this window gives no picture while another covers it; use open to bring it forward");
    return this.draw(area, (canvas, screen) =>
      api.BitBlt(canvas, 0, 0, area.width, area.height, screen, area.x, area.y, COPY_WITH_LAYERS),
    );
  }

  private draw({ width, height }: Rect, paint: (canvas: number, screen: number) => void): Raster {
    const { api } = this.win32;
    const screen = api.GetDC(0);
    const canvas = api.CreateCompatibleDC(screen);
    const bitmap = api.CreateCompatibleBitmap(screen, width, height);
    const pixels = new Uint8Array(width * height * 4);
    const original = api.SelectObject(canvas, bitmap);
    paint(canvas, screen);
    api.SelectObject(canvas, original);
    // A negative height asks for the top row first. The fourth word is one plane of 32 bits.
    const header = Int32Array.of(40, width, -height, 1 | (32 << 16), 0, 0, 0, 0, 0, 0, 0, 0, 0);
    api.GetDIBits(canvas, bitmap, 0, height, pixels, header, 0);
    api.DeleteObject(bitmap);
    api.DeleteDC(canvas);
    api.ReleaseDC(0, screen);
    return fromBgrx(width, height, pixels);
  }

  private describe(handle: number): NativeWindow | undefined {
    const { win32 } = this;
    const { api } = win32;
    const [title, className] = [win32.textOf(handle, "InternalGetWindowText"), win32.textOf(handle, "GetClassNameW")];
    const [bounds, owner, style] = [
      win32.rectOf(handle),
      api.GetWindow(handle, GW_OWNER),
      api.GetWindowLongW(handle, GWL_EXSTYLE),
    ];
    const [cloaked, pid] = [new Uint32Array(1), new Uint32Array(1)];
    api.DwmGetWindowAttribute(handle, DWMWA_CLOAKED, cloaked, 4);
    if (
      cloaked[0] ||
      UNLISTED_CLASSES.test(className) ||
      style & WS_EX_TRANSPARENT ||
      Math.min(bounds.width, bounds.height) < 8
    )
      return undefined;
    api.GetWindowThreadProcessId(handle, pid);
    const isMenu = MENU_CLASSES.test(className);
    const isOwned = owner !== 0 && api.IsWindowVisible(owner) !== 0;
    return {
      id: String(handle),
      pid: pid[0],
      title,
      app: className === "ConsoleWindowClass" ? "Console" : this.programOf(pid[0] as number),
      bounds,
      kind: isMenu || (!title && (isOwned || style & WS_EX_TOOLWINDOW)) ? "popup" : isOwned ? "dialog" : "main",
      owner: isOwned ? String(owner) : undefined,
      isModal: isOwned && !api.IsWindowEnabled(owner),
      isMenu,
      isHidden: api.IsIconic(handle) !== 0,
    };
  }

  private programOf(pid: number): string {
    const { api } = this.win32;
    const process = api.OpenProcess(QUERY_LIMITED, 0, pid);
    const [name, length] = [Buffer.alloc(2048), Uint32Array.of(1024)];
    const isKnown = process && api.QueryFullProcessImageNameW(process, 0, name, length);
    if (process) api.CloseHandle(process);
    return isKnown ? path.win32.parse(name.toString("utf16le", 0, (length[0] as number) * 2)).name : "";
  }
}
