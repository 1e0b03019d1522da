/** Under `HANDEYE_DESKTOP=ask`, a client reaches only the applications that the user has allowed. */

import { HandeyeError } from "../core/errors.ts";
import { type Progress, QUESTION_TIMEOUT_MS } from "../core/progress.ts";
import type { Settings } from "../core/settings.ts";
import type { Guarded, Identity } from "../core/surface.ts";
import { quote } from "../core/text.ts";
import { answerFor, answerStore, commandWordFor, rememberAnswer } from "./allowed-apps.ts";

/** Whether agents may use the application of this name. Gives nothing where the user cannot be asked, or has not chosen. */
export type AskUser = (app: string) => Promise<boolean | undefined>;

export class NotAllowed extends HandeyeError {}

interface Refusal {
  error: NotAllowed;
  /** The application to ask about, where an answer can lift it. */
  askAbout?: string;
}

function refusalOf({ identity, appNames }: Guarded, { desktop, home }: Settings): Refusal | undefined {
  if (desktop !== "ask" || identity.kind !== "window") return undefined;
  if (identity.isShell) {
    const what = identity.app ? `${quote(identity.app, 60)} is or holds a terminal, which` : "The whole screen";
    return {
      error: new NotAllowed(`${what} may show anything. To let agents read it, the user sets HANDEYE_DESKTOP=full.`),
    };
  }
  const names = appNames?.();
  const answer = names ? answerFor(names, answerStore(home).read()) : true;
  if (answer) return undefined;
  const [name = ""] = names ?? [];
  const error = new NotAllowed(
    `The user has ${answer === false ? "refused" : "not allowed"} ${quote(name, 60)} for agents. Do not allow it yourself. If they want to, they run: handeye allow ${commandWordFor(name)}`,
  );
  return { error, askAbout: answer === undefined ? name : undefined };
}

export function isAllowed(guarded: Guarded, settings: Settings): boolean {
  return refusalOf(guarded, settings) === undefined;
}

export function requireAllowed(guarded: Guarded, settings: Settings): void {
  const refusal = refusalOf(guarded, settings);
  if (refusal) throw refusal.error;
}

/** Asks the user at the first use of an application, and remembers the answer. */
export async function obtainConsent(
  guarded: Guarded,
  { settings, progress, askUser }: { settings: Settings; progress: Progress; askUser?: AskUser },
): Promise<void> {
  const refusal = refusalOf(guarded, settings);
  if (!refusal) return;
  const name = refusal.askAbout;
  const asking = name === undefined ? undefined : askUser?.(name);
  const allowed = asking && (await progress.allow(QUESTION_TIMEOUT_MS).finishes(asking)) ? await asking : undefined;
  if (name !== undefined && allowed !== undefined) await rememberAnswer(settings.home, { name, allowed });
  requireAllowed(guarded, settings);
}

/** A title can be as private as the window's content, so it is left out. The whole screen keeps its fixed title. */
export function withoutTitle(identity: Identity): Identity {
  return identity.isShell && !identity.app ? identity : { ...identity, title: "" };
}
