/** Under `HANDEYE_DESKTOP=ask`, a client reaches only the applications that the user has allowed. */

import { HandeyeError } from "../core/errors.ts";
import type { Progress } from "../core/progress.ts";
import type { Settings } from "../core/settings.ts";
import type { Guarded, Identity } from "../core/surface.ts";
import { quote } from "../core/text.ts";
import { answerFor, answerStore, commandWordFor, rememberAnswer } from "./allowed-apps.ts";

/** A client may drop a question without a word. MCP's own SDK gives a person as long. */
const ANSWER_MS = 600_000;

/** Whether agents may use the application of this name. Gives nothing where the user cannot be asked, or has not chosen. */
export type AskUser = (app: string) => Promise<boolean | undefined>;

export class NotAllowed extends HandeyeError {}

interface Obstacle {
  error: NotAllowed;
  /** The application to ask about, where an answer can lift it. */
  askAbout?: string;
}

function obstacleTo({ identity, appNames }: Guarded, { desktop, home }: Settings): Obstacle | undefined {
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
  return obstacleTo(guarded, settings) === undefined;
}

export function requireAllowed(guarded: Guarded, settings: Settings): void {
  const obstacle = obstacleTo(guarded, settings);
  if (obstacle) throw obstacle.error;
}

/** Asks the user at the first use of an application, and remembers the answer. */
export async function obtainConsent(
  guarded: Guarded,
  { settings, progress, askUser }: { settings: Settings; progress: Progress; askUser?: AskUser },
): Promise<void> {
  const obstacle = obstacleTo(guarded, settings);
  if (!obstacle) return;
  const name = obstacle.askAbout;
  const asking = name === undefined ? undefined : askUser?.(name);
  const allowed = asking && (await progress.allow(ANSWER_MS).finishes(asking)) ? await asking : undefined;
  if (name !== undefined && allowed !== undefined) await rememberAnswer(settings.home, { name, allowed });
  requireAllowed(guarded, settings);
}

/** A title may tell as much as the window does, so one that is not allowed is listed by its application alone. */
export function withoutTitle(identity: Identity): Identity {
  return identity.isShell && !identity.app ? identity : { ...identity, title: "" };
}
