import { HandeyeError } from "../../../../core/errors.ts";
import type { Point } from "../../../../core/geometry.ts";
import type { Chord } from "../../../../core/keys.ts";
import type { MouseButton, WheelDirection } from "../platform.ts";
import type { Win32 } from "./api.ts";

const INPUT_SIZE = 40;
const KEY = { extended: 1, up: 2, unicode: 4 };
const BUTTON_FLAGS = { left: [0x2, 0x4], right: [0x8, 0x10], middle: [0x20, 0x40] } as const;
const BUTTON_KEYS = { left: 1, right: 2, middle: 4 };
const WHEEL = { vertical: 0x800, horizontal: 0x1000, notch: 120 };
const [SHIFT, CONTROL, ALT] = [0x10, 0x11, 0x12];

const VIRTUAL_KEYS: Record<string, number> = {
  ...{ Backspace: 8, Tab: 9, Enter: 13, Escape: 27, Shift: SHIFT, Control: CONTROL, Alt: ALT },
  ...{ PageUp: 33, PageDown: 34, End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 },
  ...{ Insert: 45, Delete: 46, Meta: 91, ContextMenu: 93 },
  ...Object.fromEntries(Array.from({ length: 12 }, (_, i) => [`F${i + 1}`, 112 + i])),
};

function mouseInput(flags: number, data = 0): Buffer {
  const input = Buffer.alloc(INPUT_SIZE);
  input.writeInt32LE(data, 16);
  input.writeUInt32LE(flags, 20);
  return input;
}

function keyInput(virtualKey: number, scan: number, flags: number): Buffer {
  const input = Buffer.alloc(INPUT_SIZE);
  input.writeUInt32LE(1, 0);
  input.writeUInt16LE(virtualKey, 8);
  input.writeUInt16LE(scan, 10);
  input.writeUInt32LE(flags, 12);
  return input;
}

export class Win32Devices {
  private readonly held = new Set<string>();

  constructor(protected readonly win32: Win32) {}

  async move({ x, y }: Point): Promise<void> {
    if (!this.win32.api.SetCursorPos(Math.round(x), Math.round(y))) throw blocked();
  }

  async button(button: MouseButton, isDown: boolean): Promise<void> {
    this.send([mouseInput(BUTTON_FLAGS[button][isDown ? 0 : 1])]);
  }

  async wheel(direction: WheelDirection, notches: number): Promise<void> {
    const flag = direction === "up" || direction === "down" ? WHEEL.vertical : WHEEL.horizontal;
    this.send(
      Array(notches).fill(mouseInput(flag, direction === "up" || direction === "right" ? WHEEL.notch : -WHEEL.notch)),
    );
  }

  async press({ modifiers, key }: Chord): Promise<void> {
    const isCharacter = VIRTUAL_KEYS[key] === undefined;
    if (isCharacter && modifiers.length + this.held.size === 0) return this.type(key);
    const found = this.codeOf(key);
    const needed = [SHIFT, CONTROL, ALT].filter((_, bit) => found & (0x100 << bit));
    const keys = [...new Set([...modifiers.map((name) => VIRTUAL_KEYS[name] as number), ...needed]), found & 0xff];
    this.send([
      ...keys.map((code) => this.stroke(code, 0)),
      ...keys.toReversed().map((code) => this.stroke(code, KEY.up)),
    ]);
  }

  async hold(key: string, isDown: boolean): Promise<void> {
    this.send([this.stroke(this.codeOf(key) & 0xff, isDown ? 0 : KEY.up)]);
    this.held[isDown ? "add" : "delete"](key);
  }

  async type(text: string): Promise<void> {
    this.send(
      text.split("").flatMap((unit) => [0, KEY.up].map((flag) => keyInput(0, unit.charCodeAt(0), KEY.unicode | flag))),
    );
  }

  async releaseInput(): Promise<void> {
    for (const key of this.held) await this.hold(key, false);
    for (const button of ["left", "right", "middle"] as const)
      if (this.win32.api.GetAsyncKeyState(BUTTON_KEYS[button]) < 0) await this.button(button, false);
  }

  /** Its second byte says which modifiers the key needs. */
  private codeOf(key: string): number {
    // Letters and digits have their own codes on every layout, also on one that does not write them.
    const found = /^[a-z\d]$/i.test(key)
      ? key.toUpperCase().charCodeAt(0)
      : (VIRTUAL_KEYS[key] ?? this.win32.api.VkKeyScanW(key.charCodeAt(0)));
    if (found < 0) throw new HandeyeError("the keyboard layout has no such key; switch the layout");
    return found;
  }

  private stroke(code: number, flags: number): Buffer {
    const isExtended = (code >= 33 && code <= 46) || code === 91 || code === 93;
    return keyInput(code, this.win32.api.MapVirtualKeyW(code, 0), flags | (isExtended ? KEY.extended : 0));
  }

  private send(inputs: Buffer[]): void {
    if (this.win32.api.SendInput(inputs.length, Buffer.concat(inputs), INPUT_SIZE) === 0) throw blocked();
  }
}

function blocked(): HandeyeError {
  return new HandeyeError(
    "Windows blocks the input: the screen is locked, or the window runs as administrator; have the user see to that",
  );
}
