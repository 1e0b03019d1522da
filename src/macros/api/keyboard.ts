/** The keyboard, in a tab and on the desktop. */

import * as z from "zod";
import { isPasteKey } from "../../core/clipboard.ts";
import { HandeyeError } from "../../core/errors.ts";
import { type Chord, type Modifier, parseChord, parseKey } from "../../core/keys.ts";
import type { Judgement } from "../../core/step.ts";
import { quote } from "../../core/text.ts";
import { checkPaste } from "../../engine/clipboard.ts";
import { checkDesktopInput } from "../../engine/desktop-policy.ts";
import { judgeEffects } from "../../engine/judge.ts";
import type { Target } from "../../engine/target.ts";
import type { Session } from "../session.ts";
import type { Scope } from "../stage.ts";
import { sleep } from "./basics.ts";
import { type Api, type ApiCall, define, element, name, options, text } from "./call.ts";
import { withBorrowedClipboard } from "./clipboard.ts";
import { click } from "./pointer.ts";
import { typedText, withKeys } from "./typed-text.ts";

const MODIFIERS = new Set(["Alt", "Control", "Meta", "Shift"]);
const milliseconds = z.number().min(0).max(60_000);

const heldModifiers = (session: Session, target: Target): Modifier[] =>
  [...session.heldOn(target).keys].filter((key): key is Modifier => MODIFIERS.has(key));

/** The desktop sees a key together with all that are held, in whichever order they came. */
async function checkWithHeld(session: Session, target: Target, { modifiers, key }: Chord): Promise<void> {
  const held = [...session.shared.held.values()].flatMap(({ keys }) => [...keys]);
  const all = [...modifiers, ...[...held, key].filter((each): each is Modifier => MODIFIERS.has(each))];
  for (const other of [key, ...held])
    checkDesktopInput(
      target.surface.describe(),
      { do: "press", chord: { modifiers: all, key: other } },
      session.call.settings,
    );
  // A step checks its own chord. It does not know of the keys that are held.
  if (held.length > 0 && [key, ...held].some((other) => isPasteKey({ modifiers: all, key: other })))
    await checkPaste(target, session.call);
}

async function press(session: Session, target: Target, keys: string): Promise<Judgement> {
  await checkWithHeld(session, target, parseChord(keys));
  return session.judge(`press ${quote(keys, 40)}`, await session.attempt(target, { do: "press", text: keys }));
}

async function hold(session: Session, target: Target, key: string, isDown: boolean): Promise<Judgement> {
  if (isDown) session.stage.requireChosen(target);
  if (isDown) await checkWithHeld(session, target, { modifiers: [], key });
  session.heldOn(target).keys[isDown ? "add" : "delete"](key);
  const outcome = await session.attempt(target, { do: "press" }, async (attempt) =>
    judgeEffects(await attempt.perform({ do: "key", name: key, isDown })),
  );
  return session.judge(`key ${isDown ? "down" : "up"} ${quote(key)}`, outcome, true);
}

export async function type(session: Session, target: Target, given: string): Promise<Judgement> {
  let judgement: Judgement = { verdict: "no_change" };
  for (const piece of withKeys(session, given)) {
    if ("chord" in piece) judgement = await press(session, target, piece.chord);
    else if (heldModifiers(session, target).length > 0)
      for (const key of piece.text) judgement = await press(session, target, key);
    else
      judgement = session.judge(
        "type",
        await session.attempt(target, { do: "type", text: typedText(session, piece.text) }),
      );
  }
  return judgement;
}

function keyboardIn(scope: Scope): Api {
  const holding = (isDown: boolean): ApiCall =>
    define([name], async (session, key) => hold(session, await session.stage.in(scope), parseKey(key), isDown));
  const calls = {
    type: define([text, options({})], async (session, given) => type(session, await session.stage.in(scope), given)),
    press: define([name, options({ delay: milliseconds })], async (session, keys, { delay }) => {
      const target = await session.stage.in(scope);
      if (!delay) return press(session, target, keys);
      const { modifiers, key } = parseChord(keys);
      const order = [...modifiers, modifiers.length > 0 && key.length === 1 ? key.toLowerCase() : key];
      const judgements: Judgement[] = [];
      for (const each of order) judgements.push(await hold(session, target, each, true));
      await sleep(session, delay);
      for (const each of order.reverse()) judgements.push(await hold(session, target, each, false));
      return judgements.find(({ verdict }) => verdict === "changed") ?? judgements[0];
    }),
  };
  const named = Object.entries(calls).flatMap(([call, run]) => [
    [`${scope}.${call}`, run],
    [`${scope}.keyboard.${call}`, run],
  ]);
  return {
    ...Object.fromEntries(named),
    [`${scope}.keyboard.down`]: holding(true),
    [`${scope}.keyboard.up`]: holding(false),
  };
}

export const KEYBOARD: Api = {
  ...keyboardIn("browser"),
  ...keyboardIn("desktop"),
  "desktop.keyboard.insertText": define(
    [text, options({ chord: name, settle: milliseconds, focus: element })],
    async (session, given, { chord = "ControlOrMeta+V", settle = 1000, focus }) => {
      if (session.call.client.secrets.prepare(typedText(session, given)).unlock)
        throw new HandeyeError("a secret is never put on the clipboard; type it in a page");
      if (focus) await click(session, focus, "desktop", {});
      const target = await session.stage.window();
      // A malformed chord is refused before the clipboard is touched.
      parseChord(chord);
      const pasted = await withBorrowedClipboard(session, given, async () => {
        // A remote desktop fetches the clipboard in its own time, and gives no sign of it.
        await sleep(session, settle);
        const judgement = await press(session, target, chord);
        await sleep(session, settle);
        return judgement;
      });
      if (pasted) return pasted;
      session.say("note: the clipboard holds more than plain text, which a paste would lose, so the text is typed");
      return session.judge("type", await session.attempt(target, { do: "type", text: typedText(session, given) }));
    },
  ),
};
