/** The desktop's clipboard or, where the browser is hidden and so has one of its own, that one. */

import { HandeyeError, unlessCancelled } from "../../core/errors.ts";
import { runStep } from "../../engine/acting.ts";
import type { Session } from "../session.ts";
import { scopeOf, scriptingOf } from "../stage.ts";
import { type Api, define, text } from "./call.ts";

function isBrowsers({ stage, call }: Session): boolean {
  return (
    !stage.devices ||
    (call.settings.headless === true &&
      !call.settings.browser &&
      stage.latest !== undefined &&
      scopeOf(stage.latest) === "browser")
  );
}

/** Copies or pastes in a tab of its own, so that no site needs the permission. */
async function throughTab({ call }: Session, content: string, key: "C" | "V"): Promise<string> {
  if (call.settings.browser?.startsWith("firefox"))
    throw new HandeyeError("Firefox keeps its clipboard from us, and there is no desktop's to use; see list_targets");
  const tab = await call.client.create("tab", call);
  try {
    const turn = { ...call, progress: call.progress.allow(call.progress.patienceMs) };
    const evaluate = (code: string): Promise<unknown> => scriptingOf(tab).evaluate(code, turn.progress);
    await evaluate(
      `document.body.innerHTML = "<textarea id=board></textarea>"; board.focus(); board.oncopy = (event) => { event.clipboardData.setData("text/plain", ${JSON.stringify(content)}); event.preventDefault() }; 0`,
    );
    const { result } = await runStep(tab, { do: "press", text: `ControlOrMeta+${key}` }, turn);
    if (result.verdict === "failed")
      throw new HandeyeError(`the browser's clipboard cannot be reached: ${result.detail}`);
    return (await evaluate("board.value")) as string;
  } finally {
    await call.client.discard(tab);
  }
}

/** Puts back the text that the desktop's clipboard held, also after a failure or a cancel. */
export async function withBorrowedClipboard<T>(session: Session, content: string, use: () => Promise<T>): Promise<T> {
  const { devices } = session.stage;
  const { progress } = session.call;
  if (await devices?.clipboardIsPicture(progress))
    throw new HandeyeError(
      'the clipboard holds a picture, which a paste would lose. Use uiv.desktop.type, or give the picture up first: uiv.clipboard.write("")',
    );
  // A clipboard that is empty may refuse to be read.
  const earlier = await devices?.readClipboard(progress).catch(unlessCancelled);
  try {
    await devices?.writeClipboard(content, progress);
    return await use();
  } finally {
    await devices?.writeClipboard(earlier ?? "", progress.afresh(progress.patienceMs));
  }
}

export async function readClipboard(session: Session): Promise<string | undefined> {
  return isBrowsers(session)
    ? throughTab(session, "", "V")
    : session.stage.devices?.readClipboard(session.call.progress);
}

export async function writeClipboard(session: Session, content: string): Promise<void> {
  if (isBrowsers(session)) await throughTab(session, content, "C");
  else await session.stage.devices?.writeClipboard(content, session.call.progress);
}

export const CLIPBOARD: Api = {
  "clipboard.read": define([], readClipboard),
  "clipboard.write": define([text], writeClipboard),
};
