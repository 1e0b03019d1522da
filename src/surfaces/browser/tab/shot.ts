import type { Protocol } from "devtools-protocol";
import { KEEP_DRAWING } from "../../../core/extension.ts";
import { ignoreFailure, type Session } from "../cdp/connection.ts";

const STALLED_MS = 1000;

/** A picture waits for a frame, which a tab in the background may never draw unless a recording of it begins. */
export async function shoot(session: Session, request: Protocol.Page.CaptureScreenshotRequest): Promise<string> {
  const nudging = setInterval(() => {
    ignoreFailure(session.send("Page.stopScreencast"));
    ignoreFailure(session.send("Page.startScreencast", KEEP_DRAWING));
  }, STALLED_MS).unref();
  return (await session.send("Page.captureScreenshot", request).finally(() => clearInterval(nudging))).data;
}

/** The whole screen, since a cut-out would make the browser resize the page for a moment. */
export const shootScreen = (session: Session): Promise<string> => shoot(session, { optimizeForSpeed: true });
