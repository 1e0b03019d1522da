/** An agent may paste or read only what it has copied itself, since the clipboard is the user's. */

import { HandeyeError } from "./errors.ts";
import type { Chord } from "./keys.ts";

export interface ClipboardContent {
  /** `more` is anything beyond plain text, such as formatting, files or a picture. */
  holds: "nothing" | "text" | "more";
  text: string;
  /** Differs after each copy, where the platform tells. */
  version?: string;
}

/** What a client has last copied. */
export interface OwnCopy {
  /** A page may replace the selection by a text of its own, so there can be several. */
  texts: string[];
  version?: string;
}

/** Goes with the actions of a client that may not paste what is the user's. */
export interface ClipboardGuard {
  own?: OwnCopy;
}

/** A browser copies text as it is laid out, with other white space and capitals than its selection reports. */
const comparable = (text: string): string => text.replace(/\s+/g, "").toLowerCase();

export function isOwnCopy({ holds, text, version }: ClipboardContent, own: OwnCopy | undefined): boolean {
  if (holds === "nothing") return true;
  if (text === "" && holds === "more") return version !== undefined && version === own?.version;
  return own?.texts.some((copied) => comparable(copied) === comparable(text)) ?? false;
}

/** What a step has copied, from readings before and after it. A copy with nothing selected leaves the user's content. */
export function copyBetween(old: ClipboardContent | undefined, now: ClipboardContent | undefined): OwnCopy | undefined {
  if (!old || !now || (now.version === old.version && now.text === old.text)) return undefined;
  return { texts: [now.text], version: now.version };
}

export function usersClipboardError(): HandeyeError {
  return new HandeyeError(
    "the clipboard holds something that you have not copied, and that is the user's; copy first, or type the text. The user can allow it with HANDEYE_DESKTOP=full",
  );
}

const isShortcut = ({ modifiers }: Chord): boolean => modifiers.includes("Control") || modifiers.includes("Meta");

export function isPasteKey(chord: Chord): boolean {
  const { modifiers, key } = chord;
  // On Windows a letter is sent as its key on the layout, and the Russian "м" is on the V key. This has not run there.
  const mayBeV = /^[vV]$|^(?!\p{Script=Latin})\p{L}$/u.test(key);
  return (isShortcut(chord) && mayBeV) || (key === "Insert" && modifiers.includes("Shift"));
}

/** In Qt this pastes what the user has last selected, whatever the clipboard holds. */
export function isSelectionPasteKey({ modifiers, key }: Chord): boolean {
  return key === "Insert" && modifiers.includes("Control") && modifiers.includes("Shift");
}

export function isCopyKey(chord: Chord): boolean {
  const { modifiers, key } = chord;
  return (
    (isShortcut(chord) && /^[cx]$/i.test(key)) ||
    (key === "Insert" && modifiers.includes("Control")) ||
    (key === "Delete" && modifiers.includes("Shift"))
  );
}
