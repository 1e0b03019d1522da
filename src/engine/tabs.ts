/** The tab that a URL is loaded in. */

import type { Call } from "./client.ts";
import type { Target } from "./target.ts";

/** The current tab is reused only if we opened it: a tab that was the user's is never sent elsewhere unasked. */
export async function tabFor(call: Call, wantsNew?: boolean): Promise<{ target: Target; isNew: boolean }> {
  const { current } = call.client;
  const isReusable =
    current &&
    !wantsNew &&
    !current.surface.ended &&
    !current.taken &&
    current.surface.describe().kind === "tab" &&
    current.isPlacedBy(call.settings);
  return isReusable
    ? { target: current, isNew: false }
    : { target: await call.client.create("tab", call), isNew: true };
}
