/** Code in a page can read what is typed there, and hand it out in a form that no redaction knows. */

import { HandeyeError } from "../core/errors.ts";
import type { Progress } from "../core/progress.ts";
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

export async function admitAgentCode(target: Target, progress: Progress): Promise<void> {
  await requireNoSecret(target, "uiv.evaluate", progress);
  target.scriptedDocument = (await target.surface.scripting?.viewport(progress))?.document;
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
