import { randomBytes } from "node:crypto";

/** The bundles of `src/page`, put here by the build. */
declare const TRACKER_BUNDLE: string;
declare const AGENT_BUNDLE: string;

export interface PageScripts {
  /** Names both the isolated world and the events between the two scripts. */
  channel: string;
  tracker: string;
  agent: string;
}

export function pageScripts(): PageScripts {
  const channel = randomBytes(9).toString("base64url");
  const wrap = (bundle: string): string => `((CHANNEL) => {${bundle}})(${JSON.stringify(channel)})`;
  return { channel, tracker: wrap(TRACKER_BUNDLE), agent: `globalThis.handeye || ${wrap(AGENT_BUNDLE)}` };
}
