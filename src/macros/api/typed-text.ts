/** Text from a page or a file may spell a secret's name or a key. Only what the author has written is taken as one. */

import { quote } from "../../core/text.ts";
import { SECRET_NAME } from "../../engine/secrets.ts";
import type { Session } from "../session.ts";

const PLACEHOLDER = new RegExp(String.raw`\\?\{\{(${SECRET_NAME})\}\}`, "g");
const KEY = /(\$\{KEY_[^{}]+\})/;
const KEY_NAMES: Record<string, string> = {
  ...{ BKSP: "Backspace", PGUP: "PageUp", PAGE_UP: "PageUp", PGDN: "PageDown", PAGE_DOWN: "PageDown" },
  ...{ MENU: "ContextMenu", INS: "Insert", NUM_ENTER: "Enter" },
};

/** The text for a `type` step. Throws for a secret that is not stored. */
export function typedText(session: Session, text: string): string {
  const { secrets } = session.call.client;
  const guarded = text.replace(PLACEHOLDER, (placeholder, name: string) => {
    // A backslash keeps the braces, and is itself kept where they mean nothing.
    const escaped = placeholder.replace("{{", "\\{{");
    if (secrets.prepare(`\\{{${name}}}`).text.startsWith("\\")) return placeholder;
    if (session.isAuthors(placeholder, text)) return placeholder;
    session.warn(`${quote(`{{${name}}}`)} is not the script's own, so it is typed as it is`);
    return escaped;
  });
  secrets.prepare(guarded);
  return guarded;
}

/** Splits text at keys such as `${KEY_CTRL+KEY_A}`. */
export function withKeys(session: Session, text: string): ({ text: string } | { chord: string })[] {
  const pieces: ReturnType<typeof withKeys> = [];
  for (const piece of text.split(KEY).filter(Boolean)) {
    const last = pieces.at(-1);
    if (KEY.test(piece) && session.isAuthors(piece, text)) {
      const keys = piece
        .slice(2, -1)
        .split("+")
        .map((key) => key.replace(/^KEY_/, ""));
      pieces.push({ chord: keys.map((key) => KEY_NAMES[key] ?? key.toLowerCase()).join("+") });
    } else if (last && "text" in last) last.text += piece;
    else pieces.push({ text: piece });
  }
  return pieces;
}
