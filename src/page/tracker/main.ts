/** Runs in the page's own world, before its scripts, and follows what descends from our input. */

import { answer, expectSynthetic } from "../bridge.ts";
import { contained, each } from "../builtins/language.ts";
import { followCopies } from "./copies.ts";
import { followErrors, followInput, followLayoutObservers, followScrolling, pageWatchesLayout } from "./events.ts";
import { followHost } from "./host.ts";
import { shareHiddenStructure } from "./listeners.ts";
import {
  CAME_FIRST,
  currentCause,
  currentWatch,
  endWatch,
  enter,
  IS_VIEW,
  later,
  startWatch,
  stepMark,
  watchStatus,
} from "./marks.ts";
import { followMessages } from "./messages.ts";
import { followRequests } from "./requests.ts";
import { followTimers, slowestTimerMs } from "./timers.ts";
import { followTools } from "./tools.ts";
import { restoreWindowListeners } from "./wrap.ts";
import { followDrawing, followWrites } from "./writes.ts";

/** Ends the watch on a document that nobody came to look at. */
const LOADING_WATCH_MS = 30_000;

const sawEveryScript = CAME_FIRST && document.scripts.length === 0;

// A page that ran before us may have put one part out of reach, which must not cost the others.
each(
  [
    followInput,
    followErrors,
    followLayoutObservers,
    followScrolling,
    followTimers,
    followRequests,
    followMessages,
    followWrites,
    followCopies,
    followTools,
    shareHiddenStructure,
  ],
  (follow) => contained(follow)(),
);
if (IS_VIEW) followHost();

answer("watch", (options) => {
  restoreWindowListeners();
  startWatch(options, false);
  followDrawing(options.followsDrawing);
});
answer("unwatch", () => {
  followDrawing(false);
  endWatch();
});
answer("sawEveryScript", () => sawEveryScript);
answer("claimTask", () => enter(stepMark()));
answer("synthetic", expectSynthetic);
answer("cause", currentCause);
answer("status", () => ({ ...watchStatus(), watchesLayout: pageWatchesLayout(), slowestTimerMs: slowestTimerMs() }));

if (CAME_FIRST) {
  startWatch({}, true);
  later(() => currentWatch()?.loading && endWatch(), LOADING_WATCH_MS);
}
