import { UsageError } from "./errors.ts";
import { quote } from "./text.ts";

export type Modifier = "Alt" | "Control" | "Meta" | "Shift";

/** What `ControlOrMeta` stands for. */
const SHORTCUT_MODIFIER: Modifier = process.platform === "darwin" ? "Meta" : "Control";

/** A key and the modifiers held with it. `key` is a W3C key name, or one character. */
export interface Chord {
  modifiers: Modifier[];
  key: string;
}

const MODIFIERS = new Map<string, Modifier>([
  ["alt", "Alt"],
  ["option", "Alt"],
  ["control", "Control"],
  ["ctrl", "Control"],
  ["meta", "Meta"],
  ["cmd", "Meta"],
  ["command", "Meta"],
  ["super", "Meta"],
  ["win", "Meta"],
  ["shift", "Shift"],
  ["controlormeta", SHORTCUT_MODIFIER],
]);

const NAMED_KEYS = [
  ..."Enter Tab Escape Backspace Delete Insert Home End PageUp PageDown ContextMenu".split(" "),
  ..."ArrowUp ArrowDown ArrowLeft ArrowRight Alt Control Meta Shift".split(" "),
  ...Array.from({ length: 12 }, (_, i) => `F${i + 1}`),
];

const KEYS = new Map<string, string>([
  ...NAMED_KEYS.map((name): [string, string] => [name.toLowerCase(), name]),
  ["return", "Enter"],
  ["esc", "Escape"],
  ["del", "Delete"],
  ["space", " "],
  ["plus", "+"],
  ["up", "ArrowUp"],
  ["down", "ArrowDown"],
  ["left", "ArrowLeft"],
  ["right", "ArrowRight"],
]);

export const SELECT_ALL: Chord = { modifiers: [SHORTCUT_MODIFIER], key: "a" };

/** Reads `Enter`, `a` or `ControlOrMeta+Shift+Z`. */
export function parseChord(text: string): Chord {
  const parts = text === " " ? [text] : text.split(/\+(?!\s*$)/).map((part) => part.trim());
  const last = parts.pop() ?? "";
  const key = [...last].length === 1 ? last : KEYS.get(last.toLowerCase());
  const modifiers = parts.map((part) => MODIFIERS.get(part.toLowerCase()));
  if (key === undefined || modifiers.includes(undefined)) {
    throw new UsageError(
      `${quote(text, 40)} is not a key. Give one key, such as Enter, Tab, ArrowDown or ControlOrMeta+A; to enter text, use type.`,
    );
  }
  return { modifiers: [...new Set(modifiers as Modifier[])], key };
}

/** Reads one key, which may be a modifier by any of its names. */
export function parseKey(text: string): string {
  const modifier = MODIFIERS.get(text.toLowerCase());
  const { modifiers, key } = modifier ? { modifiers: [], key: modifier } : parseChord(text);
  if (modifiers.length > 0) throw new UsageError(`${quote(text, 40)} is several keys. Give them one by one.`);
  return key;
}
