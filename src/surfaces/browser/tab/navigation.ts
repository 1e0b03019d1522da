import { Cancelled, DeadlinePassed, HandeyeError } from "../../../core/errors.ts";
import { seconds } from "../../../core/progress.ts";
import type { Action } from "../../../core/surface.ts";
import { showUrl } from "../../../core/text.ts";
import { CdpError, ignoreFailure } from "../cdp/connection.ts";
import { explainNetworkError } from "./network.ts";
import { Interrupted } from "./patience.ts";
import type { StepRun } from "./step-run.ts";

type Navigation = Extract<Action, { do: "goto" | "back" | "forward" | "reload" }>;

/** Asks for the navigation, and resolves once the browser knows what comes of it. */
async function request(run: StepRun, action: Navigation): Promise<void> {
  const { session, activity, frames } = run.parts;
  const { log } = run;
  if (action.do === "goto") {
    const { errorText, isDownload, loaderId } = await session
      .send("Page.navigate", { url: action.url })
      .catch((error) => {
        throw error instanceof CdpError
          ? new HandeyeError(`the browser refused ${showUrl(action.url)}: ${error.message}`)
          : error;
      });
    if (isDownload) await activity.until(() => log.effects.some(({ kind }) => kind === "download"), run.progress);
    else if (errorText === "net::ERR_ABORTED") log.mishap ??= `${showUrl(action.url)} sent no page to show`;
    else if (loaderId) await activity.until(() => log.arrivals.has(frames.mainId), run.progress);
    if (errorText && !isDownload) log.mishap ??= explainNetworkError(action.url, errorText);
    return;
  }

  const moves = activity.moves;
  if (action.do === "reload") await session.send("Page.reload");
  else {
    const { entries, currentIndex } = await session.send("Page.getNavigationHistory");
    const index = currentIndex + (action.do === "back" ? -1 : 1);
    const entry = entries[index];
    // A new tab starts on a blank page that the user never asked for.
    if (!entry || (index === 0 && entry.url === "about:blank"))
      throw new HandeyeError(`there is no page to go ${action.do} to; use goto`);
    run.parts.owner.checkUrl(entry.url);
    await session.send("Page.navigateToHistoryEntry", { entryId: entry.id });
  }
  await activity.until(() => activity.moves > moves, run.progress);
}

export async function navigate(run: StepRun, action: Navigation): Promise<void> {
  const { session, activity, frames, patience } = run.parts;
  // A stuck script, or a navigation that still waits for its server, would hold up this one too.
  // An extension may not end a script, so there the page must have come round by itself.
  if (patience.isFrozen && run.parts.isRelayed) await run.prepare(patience.ping());
  else if (patience.isFrozen) ignoreFailure(session.send("Runtime.terminateExecution"));
  else if (activity.navigating.has(frames.mainId)) await run.prepare(session.send("Page.stopLoading"));
  // Within one document, it is the page's own router that does the work.
  const staysInDocument =
    action.do === "goto"
      ? action.url.includes("#") && action.url.split("#")[0] === activity.url.split("#")[0]
      : action.do !== "reload";
  if (staysInDocument && !patience.isFrozen) {
    const main = await run.prepare(frames.main());
    await run.watch(main, "key", () => main.call("begin", "key", false));
  }

  try {
    await patience.answer(request(run, action), run.progress.allow(run.progress.patienceMs));
  } catch (error) {
    if (error instanceof Interrupted && !activity.ended) return;
    if (error instanceof DeadlinePassed || error instanceof Cancelled) {
      ignoreFailure(session.send("Page.stopLoading"));
      activity.navigating.clear();
    }
    if (!(error instanceof DeadlinePassed)) throw error;
    const page = action.do === "goto" ? showUrl(action.url) : "the page";
    throw new DeadlinePassed(
      `${page} did not answer in ${seconds(run.progress.patienceMs)}; check the server, or raise HANDEYE_TIMEOUT_MS`,
    );
  }
  await run.settle();
}
