/** The browser keeps an object of the page alive for as long as we have a handle of it. */

import type { Protocol } from "devtools-protocol";
import { ignoreFailure, type Session } from "../cdp/connection.ts";

type Remote = Protocol.Runtime.RemoteObject | undefined;

export function release(session: Session, ...objects: Remote[]): void {
  for (const objectId of new Set(objects.map((object) => object?.objectId)))
    if (objectId) ignoreFailure(session.send("Runtime.releaseObject", { objectId }));
}

/**
 * Lets go of what comes with console messages, exceptions and log entries; the events themselves hold all that we show.
 * The browser stores its last thousand messages with or without us. To discard those would reset `console.count`.
 */
export function releaseLogged(session: Session): void {
  let isReleasing = false;
  let isDue = false;
  // A page may log thousands of objects in one go, so one command serves all that came during the last.
  const releaseAll = async (): Promise<void> => {
    isReleasing = true;
    while (isDue) {
      isDue = false;
      await session.send("Runtime.releaseObjectGroup", { objectGroup: "console" }).catch(() => {});
    }
    isReleasing = false;
  };
  const onLogged = (objects: Remote[] = []): void => {
    isDue ||= objects.some((object) => object?.objectId);
    if (!isReleasing) void releaseAll();
  };
  session.on("Runtime.consoleAPICalled", ({ args }) => onLogged(args));
  session.on("Runtime.exceptionThrown", ({ exceptionDetails }) => onLogged([exceptionDetails.exception]));
  session.on("Log.entryAdded", ({ entry }) => onLogged(entry.args));
}
