import type { Protocol } from "devtools-protocol";
import type { Chord, Modifier } from "../../../core/keys.ts";
import type { Session } from "../cdp/connection.ts";

type KeyEvent = Omit<Protocol.Input.DispatchKeyEventRequest, "type">;

const IS_MAC = process.platform === "darwin";

const MODIFIER_BITS = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };

const KEY_CODES: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Shift: 16,
  Control: 17,
  Alt: 18,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Insert: 45,
  Delete: 46,
  Meta: 91,
  ContextMenu: 93,
};

/** The US layout's other keys: the plain and the shifted character, the physical key, its code. */
const SYMBOL_KEYS: [string, string, number][] = [
  ["  ", "Space", 32],
  [";:", "Semicolon", 186],
  ["=+", "Equal", 187],
  [",<", "Comma", 188],
  ["-_", "Minus", 189],
  [".>", "Period", 190],
  ["/?", "Slash", 191],
  ["`~", "Backquote", 192],
  ["[{", "BracketLeft", 219],
  ["\\|", "Backslash", 220],
  ["]}", "BracketRight", 221],
  ["'\"", "Quote", 222],
  ...[...")!@#$%^&*("].map((shifted, digit): [string, string, number] => [
    `${digit}${shifted}`,
    `Digit${digit}`,
    48 + digit,
  ]),
  ...[..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].map((letter): [string, string, number] => [
    letter.toLowerCase() + letter,
    `Key${letter}`,
    letter.charCodeAt(0),
  ]),
];

/** On a Mac these shortcuts belong to the menu bar, which our key events never reach. */
const MAC_COMMANDS: Record<string, string> = { a: "selectAll", c: "copy", v: "paste", x: "cut", z: "undo", Z: "redo" };

function describeKey(key: string, isShifted: boolean): KeyEvent {
  if ([...key].length > 1) {
    const code = key in MODIFIER_BITS ? `${key}Left` : key;
    return {
      key,
      code,
      windowsVirtualKeyCode: KEY_CODES[key] ?? 111 + Number(key.slice(1)),
      text: key === "Enter" ? "\r" : undefined,
    };
  }
  const [characters, code, windowsVirtualKeyCode] = SYMBOL_KEYS.find(([pair]) => pair.includes(key)) ?? [];
  const shown = isShifted ? (characters?.[1] ?? key) : key;
  const needsShift = key !== " " && shown === characters?.[1];
  return { key: shown, code, windowsVirtualKeyCode, text: shown, modifiers: needsShift ? MODIFIER_BITS.Shift : 0 };
}

/** `heldBits` are the modifiers that are down. Gives them as they are afterwards. */
export async function holdKey(session: Session, name: string, isDown: boolean, heldBits: number): Promise<number> {
  const bit = MODIFIER_BITS[name as keyof typeof MODIFIER_BITS] ?? 0;
  const modifiers = isDown ? heldBits | bit : heldBits & ~bit;
  const key = describeKey(name, (modifiers & MODIFIER_BITS.Shift) !== 0);
  const text = isDown && (modifiers & ~MODIFIER_BITS.Shift) === 0 ? key.text : undefined;
  const type = isDown ? (text ? "keyDown" : "rawKeyDown") : "keyUp";
  await session.send("Input.dispatchKeyEvent", { ...key, type, text, modifiers });
  return modifiers;
}

/** Presses and releases. All events go out together, so no key is left down if the call is cut short. */
export function pressChord(session: Session, chord: Chord, heldBits = 0): Promise<unknown> {
  const held = chord.modifiers;
  const bitsOf = (keys: Modifier[]): number =>
    keys.reduce((bits, modifier) => bits | MODIFIER_BITS[modifier], heldBits);
  const isShortcut = (bitsOf(held) & ~MODIFIER_BITS.Shift) !== 0;
  // People write Control+A for the key that is marked A, not for Control+Shift+A.
  const key = describeKey(
    isShortcut && /^[A-Z]$/.test(chord.key) ? chord.key.toLowerCase() : chord.key,
    (bitsOf(held) & MODIFIER_BITS.Shift) !== 0,
  );
  const event: KeyEvent = {
    ...key,
    modifiers: bitsOf(held) | (key.modifiers ?? 0),
    text: isShortcut ? undefined : key.text,
  };
  const command = IS_MAC && held.includes("Meta") ? MAC_COMMANDS[event.key ?? ""] : undefined;

  const send = (type: "keyDown" | "rawKeyDown" | "keyUp", params: KeyEvent): Promise<unknown> =>
    session.send("Input.dispatchKeyEvent", { type, ...params });
  return Promise.all([
    ...held.map((modifier, i) =>
      send("rawKeyDown", { ...describeKey(modifier, false), modifiers: bitsOf(held.slice(0, i + 1)) }),
    ),
    send(event.text ? "keyDown" : "rawKeyDown", { ...event, commands: command ? [command] : undefined }),
    send("keyUp", { ...event, text: undefined }),
    ...held.map((modifier, i) =>
      send("keyUp", { ...describeKey(modifier, false), modifiers: bitsOf(held.slice(i + 1)) }),
    ),
  ]);
}

export function pressKey(session: Session, key: string): Promise<unknown> {
  return pressChord(session, { modifiers: [], key });
}
