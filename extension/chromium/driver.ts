/** Chromium speaks CDP itself, through `chrome.debugger`. */

import { messageOf } from "../../src/core/errors.ts";
import { KEEP_DRAWING } from "../../src/core/extension.ts";
import { isRecord, parseJson } from "../../src/core/json.ts";
import { type Driver, type DriverEvents, ignore, Refusal } from "../background/driver.ts";

/** A closing tab loses its debugger a moment before it is reported as closed. */
const CLOSING_MS = 150;
const INQUIRIES = 10;

const FOREIGN_FRAME =
  "another extension has put a frame of its own in the page, and the browser lets no extension drive such a page. Have the user close that frame (often a password manager's menu) or switch that extension off for this site, then try again";
const CLOSED_PAGE = "it shows a page that the browser keeps extensions out of. Use another tab";

const causeOf = (error: unknown): string | undefined =>
  /chrome-extension:\/\/ URL/.test(messageOf(error))
    ? FOREIGN_FRAME
    : /Cannot (access|attach)|cannot be scripted/.test(messageOf(error))
      ? CLOSED_PAGE
      : undefined;

const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

export function chromiumDriver(events: DriverEvents): Driver {
  let inquiry: Promise<void> | undefined;

  async function explain(error: unknown): Promise<never> {
    // The hub hears first why the debugger has gone.
    if (/Detached while|not attached/.test(messageOf(error))) await sleep(CLOSING_MS * 4).then(() => inquiry);
    const cause = causeOf(error);
    if (cause) throw new Refusal(`That tab cannot be used: ${cause}.`);
    const fault = parseJson(messageOf(error));
    throw isRecord(fault) ? new Error(String(fault.message)) : error;
  }

  chrome.debugger.onEvent.addListener(({ tabId = -1, sessionId }, method, params) => {
    if (method.startsWith("Page.screencast")) return;
    if (method !== "Page.downloadWillBegin") return events.onEvent(tabId, sessionId, method, params);
    const { url, frameId } = params as { url: string; frameId: string };
    events.mayDownload(url, frameId);
  });

  const release = async (tabId: number): Promise<void> => {
    // No later debugger could answer a dialog that is open, or get past it.
    const dismissing = chrome.debugger.sendCommand({ tabId }, "Page.handleJavaScriptDialog", { accept: false });
    await Promise.race([dismissing.catch(ignore), sleep(CLOSING_MS)]);
    await chrome.debugger.detach({ tabId }).catch(ignore);
  };
  const claim = (tabId: number): Promise<void> => chrome.debugger.attach({ tabId }, "1.3");

  /** The browser gives no cause for taking a tab away, but it does for a later attempt, once that cause has loaded. */
  const inquire = async (tabId: number): Promise<void> => {
    let cause: string | undefined;
    for (let attempt = 0; attempt < INQUIRIES && !cause; attempt++) {
      await sleep(CLOSING_MS);
      if (!(await chrome.tabs.get(tabId).catch(ignore))) return;
      cause = await claim(tabId).then(() => chrome.debugger.detach({ tabId }).then(ignore, ignore), causeOf);
    }
    events.onLost(tabId, cause ? `was taken from Handeye: ${cause}` : "was taken from Handeye by the browser");
  };
  chrome.debugger.onDetach.addListener(({ tabId = -1 }, reason) => {
    if (reason === "canceled_by_user") events.onCancelled();
    else inquiry = inquire(tabId);
  });

  return {
    targetIdOf: async (tabId) => (await chrome.debugger.getTargets()).find((target) => target.tabId === tabId)?.id,
    async claim(tabId) {
      const claiming = claim(tabId);
      // At once, since a dialog that opens between these two is never reported, and can never be answered.
      chrome.debugger.sendCommand({ tabId }, "Page.enable").catch(ignore);
      await claiming.catch(explain);
      chrome.debugger.sendCommand({ tabId }, "Page.startScreencast", KEEP_DRAWING).catch(ignore);
    },
    release,
    send: (tabId, sessionId, method, params) =>
      chrome.debugger.sendCommand({ tabId, sessionId }, method, params as Record<string, unknown>).catch(explain),
  };
}
