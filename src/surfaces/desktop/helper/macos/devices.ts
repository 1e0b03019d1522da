/**
 * The mouse and keyboard of macOS. It has run only against a stand-in for Quartz.
 * xa11y is not used for them: it presses buttons at (0,0), and sends a shortcut by its key's place on a US keyboard.
 */

import { HandeyeError } from "../../../../core/errors.ts";
import type { Point } from "../../../../core/geometry.ts";
import type { Chord } from "../../../../core/keys.ts";
import { quote } from "../../../../core/text.ts";
import type { MouseButton, WheelDirection } from "../platform.ts";
import type { QuartzInput } from "./quartz-input.ts";

const MOVED = 5;
const BUTTONS = {
  left: { button: 0, down: 1, up: 2, dragged: 6 },
  right: { button: 1, down: 3, up: 4, dragged: 7 },
  middle: { button: 2, down: 25, up: 26, dragged: 27 },
};
const FLAGS: Record<string, number> = { Shift: 0x20000, Control: 0x40000, Alt: 0x80000, Meta: 0x100000 };
const FUNCTION_KEYS = [122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111];
/** The keys that are in the same place on every layout. */
const FIXED_KEYS: Record<string, number> = {
  ...{ Enter: 36, Tab: 48, " ": 49, Backspace: 51, Escape: 53, Meta: 55, Shift: 56, Alt: 58, Control: 59 },
  ...{ ContextMenu: 110, Insert: 114, Home: 115, PageUp: 116, Delete: 117, End: 119, PageDown: 121 },
  ...{ ArrowLeft: 123, ArrowRight: 124, ArrowDown: 125, ArrowUp: 126 },
  ...Object.fromEntries(FUNCTION_KEYS.map((code, at) => [`F${at + 1}`, code])),
};
/** The codes of the main block end here. The keypad has digits too, which shortcuts do not take. */
const LAST_MAIN_KEY = 50;
const LEVELS = [[], ["Shift"], ["Alt"], ["Shift", "Alt"]];

const flagsOf = (keys: Iterable<string>): number => [...keys].reduce((flags, key) => flags | (FLAGS[key] ?? 0), 0);

export class MacDevices {
  private at: Point = { x: 0, y: 0 };
  private readonly heldButtons = new Set<MouseButton>();
  /** With the code that each went down under. */
  private readonly heldKeys = new Map<string, number>();

  /** `input` throws where the system does not allow input. */
  constructor(
    private readonly input: () => QuartzInput,
    readonly type: (text: string) => Promise<void>,
  ) {}

  async move(point: Point): Promise<void> {
    this.at = point;
    const [held] = this.heldButtons;
    // While a button is down, applications follow only "dragged" events.
    if (held) this.post(BUTTONS[held].dragged, held, 1);
    else this.post(MOVED, "left", 0);
  }

  async button(button: MouseButton, isDown: boolean, clicks = 1): Promise<void> {
    this.post(BUTTONS[button][isDown ? "down" : "up"], button, clicks);
    this.heldButtons[isDown ? "add" : "delete"](button);
  }

  /** macOS counts clicks in the event itself. */
  async doubleClick(): Promise<void> {
    for (const clicks of [1, 2]) for (const isDown of [true, false]) await this.button("left", isDown, clicks);
  }

  async wheel(direction: WheelDirection, notches: number): Promise<void> {
    const lines = direction === "up" || direction === "left" ? notches : -notches;
    if (direction === "up" || direction === "down") this.input().wheel(lines, 0);
    else this.input().wheel(0, lines);
  }

  async press({ modifiers, key }: Chord): Promise<void> {
    const { code, level } = this.keyFor(key, [...modifiers, ...this.heldKeys.keys()]);
    const added = [...new Set([...modifiers, ...level])].filter((modifier) => !this.heldKeys.has(modifier));
    for (const modifier of added) await this.hold(modifier, true);
    for (const isDown of [true, false]) this.setKey(key, code, isDown);
    for (const modifier of added.reverse()) await this.hold(modifier, false);
  }

  async hold(key: string, isDown: boolean): Promise<void> {
    this.setKey(key, this.heldKeys.get(key) ?? this.keyFor(key, [...this.heldKeys.keys()]).code, isDown);
  }

  async releaseInput(): Promise<void> {
    for (const key of this.heldKeys.keys()) await this.hold(key, false);
    for (const button of this.heldButtons) await this.button(button, false);
  }

  private post(type: number, button: MouseButton, clicks: number): void {
    const flags = flagsOf(this.heldKeys.keys());
    this.input().mouse({ type, at: this.at, button: BUTTONS[button].button, clicks, flags });
  }

  private setKey(key: string, code: number, isDown: boolean): void {
    const input = this.input();
    if (isDown) this.heldKeys.set(key, code);
    else this.heldKeys.delete(key);
    input.key(code, isDown, flagsOf(this.heldKeys.keys()));
  }

  /** The key that gives a character on the user's layout, and the modifiers that it needs for that. */
  private keyFor(key: string, modifiers: string[]): { code: number; level: string[] } {
    const fixed = FIXED_KEYS[key];
    if (fixed !== undefined) return { code: fixed, level: [] };
    // Some layouts, such as Russian and "Dvorak - QWERTY ⌘", give other letters while Command is down.
    const command = modifiers.filter((modifier) => modifier === "Meta");
    const tables = LEVELS.map((level) => ({ level, layouts: this.input().layouts(flagsOf([...command, ...level])) }));
    for (const layout of [0, 1])
      for (const { level, layouts } of tables) {
        const code = layouts[layout]?.indexOf(key) ?? -1;
        if (code >= 0 && code <= LAST_MAIN_KEY) return { code, level };
      }
    throw new HandeyeError(`the keyboard layout has no key for ${quote(key)}; to enter it as text, use type`);
  }
}
