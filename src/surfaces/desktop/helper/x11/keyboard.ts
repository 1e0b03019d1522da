/** Types any text on any layout: what the layout lacks is put on keys that it leaves unused. */

import { HandeyeError } from "../../../../core/errors.ts";
import type { Chord } from "../../../../core/keys.ts";
import type { Display, Requester } from "./display.ts";
import { CORE_KEYBOARD, NO_KEYSYM, putOnKeys } from "./keymap.ts";

const [KEY_PRESS, KEY_RELEASE] = [2, 3];
/** The lowest code, which has no meaning. Yet pressed, it chooses an entry of a GTK 4 menu. */
const NO_KEY = 8;
const CAPS_LOCK = 2;
const UNICODE = 0x1000000;
/** Long after the last application has read them, borrowed keys are given back. */
const GIVE_BACK_MS = 2000;

const READING_MS = { keys: 150, layout: 10 };

/** Returns once the application has read all events so far or, if it never says so, after `guessMs`. */
type UntilRead = (guessMs: number) => Promise<unknown>;

const KEYSYMS: Record<string, number> = {
  ...{
    Backspace: 0xff08,
    Tab: 0xff09,
    Enter: 0xff0d,
    Escape: 0xff1b,
    Delete: 0xffff,
    Insert: 0xff63,
    ContextMenu: 0xff67,
  },
  ...{ Home: 0xff50, ArrowLeft: 0xff51, ArrowUp: 0xff52, ArrowRight: 0xff53, ArrowDown: 0xff54 },
  ...{ PageUp: 0xff55, PageDown: 0xff56, End: 0xff57 },
  ...{ Shift: 0xffe1, Control: 0xffe3, Alt: 0xffe9, Meta: 0xffeb },
  ...Object.fromEntries(Array.from({ length: 12 }, (_, i) => [`F${i + 1}`, 0xffbe + i])),
};

function keysymOf(key: string): number {
  const code = key.codePointAt(0) as number;
  return KEYSYMS[key] ?? (code < 0x100 ? code : UNICODE + code);
}

export class Keyboard {
  private readonly borrowed = new Set<number>();
  private readonly held = new Set<number>();
  private giveBackTimer?: NodeJS.Timeout;
  private givenBack?: Promise<void>;

  constructor(
    private readonly display: Display,
    private readonly xtest: Requester,
    private readonly xkb: Requester | undefined,
  ) {}

  async strike(chords: Chord[], untilRead: UntilRead): Promise<void> {
    clearTimeout(this.giveBackTimer);
    await this.givenBack;
    // The server takes the layout of whichever keyboard was used last, so ours is used once, to release a key that is up.
    this.send(KEY_RELEASE, NO_KEY);
    const layout = await this.readLayout();
    const state = await this.xkb?.ask<{ lockedMods: number; lockedGroup: number }>("GetState", CORE_KEYBOARD);
    const isShifted = state && (state.lockedGroup !== 0 || (state.lockedMods & CAPS_LOCK) !== 0);
    const lock = (mods: number, group: number): void =>
      this.xkb?.send("LatchLockState", CORE_KEYBOARD, CAPS_LOCK, mods & CAPS_LOCK, true, group, 0, 0, false, 0);
    if (isShifted) lock(0, 0);
    try {
      for (let rest = chords; rest.length > 0; ) {
        const isLacking = rest.some((chord) => this.lacks(chord, layout));
        const count = await this.provideFor(rest, layout, untilRead);
        // Chromium hears of a new layout on another connection than of keys, so a key could overtake it.
        if (isLacking) await untilRead(READING_MS.layout);
        for (const chord of rest.slice(0, count)) this.sendChord(chord, layout);
        rest = rest.slice(count);
      }
    } finally {
      if (isShifted) lock(state.lockedMods, state.lockedGroup);
      this.giveBackTimer = setTimeout(() => this.giveBack(), GIVE_BACK_MS);
      await this.display.flush();
    }
  }

  async hold(key: string, isDown: boolean): Promise<void> {
    this.send(KEY_RELEASE, NO_KEY);
    const code = this.find(keysymOf(key), await this.readLayout())?.code;
    if (code === undefined) throw new HandeyeError("the keyboard layout has no such key to hold; switch the layout");
    this.send(isDown ? KEY_PRESS : KEY_RELEASE, code);
    this.held[isDown ? "add" : "delete"](code);
    await this.display.flush();
  }

  letGo(): void {
    for (const code of this.held) this.send(KEY_RELEASE, code);
    this.held.clear();
  }

  async giveBack(): Promise<void> {
    const blanks = new Map([...this.borrowed].map((code) => [code, NO_KEYSYM]));
    this.borrowed.clear();
    // Keys that stay borrowed must not keep later text from being typed.
    if (this.xkb && blanks.size > 0) this.givenBack = putOnKeys(this.display, this.xkb.opcode, blanks).catch(() => {});
    await this.givenBack;
  }

  private async readLayout(): Promise<Map<number, number[]>> {
    const { min_keycode: first, max_keycode: last } = this.display.setup;
    const rows = await this.display.ask<number[][]>("GetKeyboardMapping", first, last - first + 1);
    return new Map(rows.map((row, i) => [first + i, row]));
  }

  private unusedIn(layout: Map<number, number[]>): number[] {
    return [...layout]
      .flatMap(([code, row]) => (code > NO_KEY && row.every((keysym) => keysym === NO_KEYSYM) ? code : []))
      .reverse();
  }

  private find(keysym: number, layout: Map<number, number[]>): { code: number; needsShift: boolean } | undefined {
    for (const level of [0, 1])
      for (const [code, row] of layout) if (row[level] === keysym) return { code, needsShift: level === 1 };
    return undefined;
  }

  private lacks({ key }: Chord, layout: Map<number, number[]>): boolean {
    return !this.find(keysymOf(key), layout);
  }

  /** Borrows keys for as many of the chords as it can, and says how many those are. */
  private async provideFor(chords: Chord[], layout: Map<number, number[]>, untilRead: UntilRead): Promise<number> {
    let unused = this.xkb ? this.unusedIn(layout) : [];
    if (unused.length === 0 && this.lacks(chords[0] as Chord, layout)) {
      await untilRead(READING_MS.keys);
      unused = [...this.borrowed];
      for (const code of unused) layout.set(code, [NO_KEYSYM, NO_KEYSYM]);
      if (unused.length === 0)
        throw new HandeyeError(
          "the keyboard layout lacks that character, and has no unused key to put it on; switch the layout",
        );
    }
    const taken = new Map<number, number>();
    let count = 0;
    for (const chord of chords) {
      if (this.lacks(chord, layout)) {
        const [code, keysym] = [unused.shift(), keysymOf(chord.key)];
        if (code === undefined) break;
        taken.set(code, keysym);
        this.borrowed.add(code);
        layout.set(code, [keysym, keysym]);
      }
      count++;
    }
    if (this.xkb && taken.size > 0) await putOnKeys(this.display, this.xkb.opcode, taken);
    return count;
  }

  private sendChord({ modifiers, key }: Chord, layout: Map<number, number[]>): void {
    const { code, needsShift } = this.find(keysymOf(key), layout) as { code: number; needsShift: boolean };
    const held = [...new Set([...modifiers, ...(needsShift ? ["Shift"] : [])])]
      .flatMap((name) => this.find(keysymOf(name), layout)?.code ?? [])
      .filter((modifier) => !this.held.has(modifier));
    for (const down of [...held, code]) this.send(KEY_PRESS, down);
    for (const up of [code, ...held.reverse()]) this.send(KEY_RELEASE, up);
  }

  private send(type: number, code: number): void {
    this.xtest.send("FakeInput", type, code, 0, this.display.root, 0, 0);
  }
}
