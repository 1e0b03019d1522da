/** The desktop's clipboard or, where the browser is hidden and so has one of its own, that one. */

import { isOwnCopy, usersClipboardError } from "../../core/clipboard.ts";
import { mayUseUsersClipboard, readBrowserClipboard, writeBrowserClipboard } from "../../engine/clipboard.ts";
import type { Session } from "../session.ts";
import { scopeOf } from "../stage.ts";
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

/**
 * Lends the desktop's clipboard to `use`, and puts its text back also after a failure or a cancel.
 * Gives nothing where it holds more than plain text, which could not be put back.
 */
export async function withBorrowedClipboard<T>(
  session: Session,
  content: string,
  use: () => Promise<T>,
): Promise<T | undefined> {
  const { devices } = session.stage;
  const { client, progress } = session.call;
  const earlier = await devices?.readClipboard(progress);
  if (!devices || !earlier || earlier.holds === "more") return undefined;
  const { ownCopy } = client;
  try {
    await devices.writeClipboard(content, progress);
    client.ownCopy = { texts: [content] };
    return await use();
  } finally {
    client.ownCopy = ownCopy;
    const tidying = progress.afresh(progress.patienceMs);
    const now = await devices.readClipboard(tidying).catch(() => undefined);
    // The user may have copied something new meanwhile.
    if (!now || isOwnCopy(now, { texts: [content] })) await devices.writeClipboard(earlier.text, tidying);
  }
}

export async function readClipboard(session: Session): Promise<string | undefined> {
  const { call, stage } = session;
  const content = isBrowsers(session)
    ? await readBrowserClipboard(call)
    : await stage.devices?.readClipboard(call.progress);
  if (content?.text && !mayUseUsersClipboard(call) && !isOwnCopy(content, call.client.ownCopy))
    throw usersClipboardError();
  return content?.text;
}

export async function writeClipboard(session: Session, content: string): Promise<void> {
  const { call, stage } = session;
  if (isBrowsers(session)) await writeBrowserClipboard(call, content);
  else await stage.devices?.writeClipboard(content, call.progress);
  // The user's macro may write back the user's own text, which must not become the agent's to paste.
  if (session.isAgents) call.client.ownCopy = { texts: [content] };
}

export const CLIPBOARD: Api = {
  "clipboard.read": define([], readClipboard),
  "clipboard.write": define([text], writeClipboard),
};
