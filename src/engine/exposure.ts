/** Code in a page can read what is typed there, and hand it out in a form that no redaction knows. */

import { HandeyeError } from "../core/errors.ts";
import type { Progress } from "../core/progress.ts";
import type { Scripting } from "../core/scripting.ts";
import type { Target } from "./target.ts";

const FIELDS = {
  selector: { by: "css", value: "input, textarea, [contenteditable]" },
  includesHidden: true,
  isBrief: true,
  // Any one of them may hold it.
  limit: Number.MAX_SAFE_INTEGER,
} as const;

/** Throws while the page holds something that an agent may not read. */
export async function requireNoSecret({ surface }: Target, what: string, progress: Progress): Promise<void> {
  const fields = (await surface.scripting?.locate(FIELDS, progress)) ?? [];
  if (fields.some(({ node }) => node.concealed))
    throw new HandeyeError(
      `a field of this page holds a password or secret, which ${what} in an agent's script could read; do that before or after the sign-in`,
    );
}

/** Gives the code to put before the agent's, which keeps that from running in a page that has come meanwhile. */
export async function admitAgentCode(target: Target, scripting: Scripting, progress: Progress): Promise<string> {
  // A blank page has the first from its opener, and no script can replace the second.
  const [origin, place] = await scripting.origins(progress);
  const secret = target.secrets.oneFor(origin) ?? target.secrets.oneFor(place);
  if (secret)
    throw new HandeyeError(
      `this site is given {{${secret}}}, which uiv.evaluate in an agent's script could read from it; use uiv.$ or uiv.snapshot, or have the user move the macro out of "AI Generated"`,
    );
  await requireNoSecret(target, "uiv.evaluate", progress);
  target.scriptedDocument = (await scripting.viewport(progress)).document;
  return `if (location.origin !== ${JSON.stringify(place)}) throw "it has just been left; call again";`;
}

export async function admitSecret({ surface, scriptedDocument }: Target, progress: Progress): Promise<void> {
  if (scriptedDocument === undefined) return;
  // The browser's own dialog allows no look at the page, and is out of its reach.
  const now = await surface.scripting?.viewport(progress).catch(() => undefined);
  if (now?.document === scriptedDocument)
    throw new HandeyeError(
      "an agent's uiv.evaluate has run in this page, and could read the secret; load the page again first",
    );
}
