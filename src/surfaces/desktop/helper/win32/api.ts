/** The Win32 functions that we call. Handles are plain numbers, and structures are typed arrays. */

import type Koffi from "koffi";
import type { Rect } from "../../../../core/geometry.ts";

const DECLARATIONS = {
  "user32.dll": `
    intptr_t GetDesktopWindow()
    intptr_t GetWindow(intptr_t, uint32_t)
    intptr_t GetAncestor(intptr_t, uint32_t)
    intptr_t GetForegroundWindow()
    int SetForegroundWindow(intptr_t)
    int BringWindowToTop(intptr_t)
    int AttachThreadInput(uint32_t, uint32_t, int)
    int ShowWindow(intptr_t, int)
    int IsWindow(intptr_t)
    int IsWindowVisible(intptr_t)
    int IsWindowEnabled(intptr_t)
    int IsIconic(intptr_t)
    int32_t GetWindowLongW(intptr_t, int)
    int GetWindowRect(intptr_t, void *)
    int InternalGetWindowText(intptr_t, void *, int)
    int GetClassNameW(intptr_t, void *, int)
    uint32_t GetWindowThreadProcessId(intptr_t, void *)
    int GetGUIThreadInfo(uint32_t, void *)
    intptr_t WindowFromPoint(int64_t)
    int GetSystemMetrics(int)
    int SetProcessDpiAwarenessContext(intptr_t)
    int SetCursorPos(int, int)
    uint32_t SendInput(uint32_t, void *, int)
    int16_t VkKeyScanW(uint16_t)
    uint32_t MapVirtualKeyW(uint32_t, uint32_t)
    int16_t GetAsyncKeyState(int)
    int PostMessageW(intptr_t, uint32_t, intptr_t, intptr_t)
    intptr_t SendMessageTimeoutW(intptr_t, uint32_t, intptr_t, void *, uint32_t, uint32_t, void *)
    int IsClipboardFormatAvailable(uint32_t)
    int CountClipboardFormats()
    uint32_t GetClipboardSequenceNumber()
    intptr_t GetDC(intptr_t)
    int ReleaseDC(intptr_t, intptr_t)
    int PrintWindow(intptr_t, intptr_t, uint32_t)`,
  "gdi32.dll": `
    intptr_t CreateCompatibleDC(intptr_t)
    intptr_t CreateCompatibleBitmap(intptr_t, int, int)
    intptr_t SelectObject(intptr_t, intptr_t)
    int BitBlt(intptr_t, int, int, int, int, intptr_t, int, int, uint32_t)
    int GetDIBits(intptr_t, intptr_t, uint32_t, uint32_t, void *, void *, uint32_t)
    int DeleteObject(intptr_t)
    int DeleteDC(intptr_t)`,
  "kernel32.dll": `
    uint32_t GetCurrentThreadId()
    intptr_t OpenProcess(uint32_t, int, uint32_t)
    int QueryFullProcessImageNameW(intptr_t, uint32_t, void *, void *)
    int CloseHandle(intptr_t)`,
  "dwmapi.dll": `
    int32_t DwmGetWindowAttribute(intptr_t, uint32_t, void *, uint32_t)`,
} as const;

type NamesIn<Text> = Text extends `${string} ${infer Rest}`
  ? Rest extends `${infer Name}(${string})${infer More}`
    ? (Name extends `${string} ${string}` ? NamesIn<`${Name}()`> : Name) | NamesIn<More>
    : never
  : never;

export type Api = Record<NamesIn<(typeof DECLARATIONS)[keyof typeof DECLARATIONS]>, (...args: unknown[]) => number>;

const GW_HWNDNEXT = 2;
const GW_CHILD = 5;
const ABORT_IF_HUNG = 2;

export class Win32 {
  readonly api: Api;

  constructor(koffi: typeof Koffi) {
    const functions = Object.entries(DECLARATIONS).flatMap(([file, declarations]) => {
      const library = koffi.load(file);
      return declarations
        .trim()
        .split(/\n\s*/)
        .map((declaration) => [/(\w+)\(/.exec(declaration)?.[1], library.func(declaration)]);
    });
    this.api = Object.fromEntries(functions);
  }

  /** From the top to the bottom. */
  childrenOf(window: number): number[] {
    const children = new Set<number>();
    // The order can change while it is read, which may lead in a circle.
    for (
      let child = this.api.GetWindow(window, GW_CHILD);
      child && !children.has(child);
      child = this.api.GetWindow(child, GW_HWNDNEXT)
    )
      children.add(child);
    return [...children];
  }

  rectOf(window: number): Rect {
    const sides = new Int32Array(4);
    this.api.GetWindowRect(window, sides);
    const [x = 0, y = 0, right = 0, bottom = 0] = sides;
    return { x, y, width: right - x, height: bottom - y };
  }

  textOf(window: number, reader: "InternalGetWindowText" | "GetClassNameW"): string {
    const buffer = Buffer.alloc(2048);
    return buffer.toString("utf16le", 0, this.api[reader](window, buffer, buffer.length / 2) * 2);
  }

  /** Gives the answer, or nothing if the window does not answer in time. */
  send(window: number, message: number, word: number, pointer: Buffer | bigint | null, ms: number): number | undefined {
    const answer = new BigInt64Array(1);
    return this.api.SendMessageTimeoutW(window, message, word, pointer, ABORT_IF_HUNG, ms, answer)
      ? Number(answer[0])
      : undefined;
  }
}
