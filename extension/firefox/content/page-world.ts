/** Answers the shims in the page's own world. A page could ask the same, so nothing here gives it more than it has. */

import { answer, ask, onDiscovery } from "../../../src/page/bridge.ts";
import type { Logged } from "../questions.ts";
import { DIALOG_PATH } from "../wire.ts";
import { offerChooser, openWindow } from "./defaults.ts";
import { announceFocus } from "./focus.ts";
import { emit, isAgentsDoing, isDriven, setAlarm, takeDialogAnswer } from "./port.ts";

let mayOpenWindow = false;

/** As after real input, the page may open one window. */
export function allowWindow(): void {
  mayOpenWindow = true;
}

/** Nothing but a synchronous request can hold a script still. The background script ends it with the answer. */
function holdStill(): void {
  const request = new XMLHttpRequest();
  try {
    request.open("GET", `${/^https?:/.test(origin) ? origin : "https://handeye.invalid"}${DIALOG_PATH}`, false);
    request.send();
  } catch {
    // It is always cancelled.
  }
}

function log({ level, texts, url, line = 1 }: Logged): void {
  const args = texts.map((value) => ({ type: "string", value }));
  if (!level.startsWith("Uncaught")) emit("Runtime.consoleAPICalled", { type: level, args });
  else
    emit("Runtime.exceptionThrown", {
      exceptionDetails: { text: level, exception: args[0], url, lineNumber: line - 1 },
    });
}

export function servePageWorld(): void {
  answer("dialog", ({ type, message, defaultPrompt }) => {
    if (!isAgentsDoing()) return undefined;
    takeDialogAnswer();
    emit("Page.javascriptDialogOpening", { type, message, defaultPrompt, url: location.href });
    if (type === "alert") return { accept: true };
    holdStill();
    const given = takeDialogAnswer();
    if (!given) emit("Page.javascriptDialogClosed", { result: false });
    return given;
  });
  answer("blockedWindow", (url) => {
    if (mayOpenWindow && isAgentsDoing()) openWindow(url);
    mayOpenWindow = false;
  });
  answer("sleep", ({ id, ms }) => {
    setAlarm(ms, () => ask("woken", id));
    return isDriven();
  });
  answer("focusMoved", announceFocus);
  answer("logged", log);
  onDiscovery("chooser", (input) => offerChooser(input as Element));
}
