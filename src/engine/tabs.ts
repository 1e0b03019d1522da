/** The tab that a URL is loaded in. */

import type { Call } from "./client.ts";
import type { Target } from "./target.ts";

interface ChosenTab {
  target: Target;
  isNew: boolean;
}

/** The current tab is reused only if we opened it: a tab that was the user's is never sent elsewhere unasked. */
export async function tabFor(call: Call, wantsNew?: boolean): Promise<ChosenTab> {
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

/** Makes that tab the current target. For a URL that did not load, `undo` closes a new one and turns back. */
export async function turnToTab(call: Call, wantsNew?: boolean): Promise<ChosenTab & { undo(): Promise<void> }> {
  const { client } = call;
  const previous = client.current;
  const chosen = await tabFor(call, wantsNew);
  client.current = chosen.target;
  const undo = async (): Promise<void> => {
    if (chosen.isNew) await client.discard(chosen.target);
    client.current = previous;
  };
  return { ...chosen, undo };
}
