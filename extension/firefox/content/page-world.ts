/** Answers the shims in the page's own world. A page could ask the same, so nothing here gives it more than it has. */

import { quote, shorten } from "../../../src/core/text.ts";
import { answer, ask, onDiscovery } from "../../../src/page/bridge.ts";
import type { Logged } from "../questions.ts";
import { DIALOG_PATH } from "../wire.ts";
import { holdsForm, offerChooser, openWindow } from "./defaults.ts";
import { announceFocus } from "./focus.ts";
import { blame, emit, isAgentsDoing, isDriven, setAlarm, takeDialogAnswer } from "./port.ts";

const LONGEST_MESSAGE = 5000;

let mayOpenWindow = false;

/** As after real input, the page may open one window. */
export function allowWindow(): void {
  mayOpenWindow = true;
}

/** Nothing but a synchronous request can hold a script still. The background script ends it with the answer. */
function holdStill(dialog: object): void {
  const request = new XMLHttpRequest();
  try {
    request.open(
      "GET",
      `${/^https?:/.test(origin) ? origin : "https://handeye.invalid"}${DIALOG_PATH}${encodeURIComponent(JSON.stringify(dialog))}`,
      false,
    );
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
    const dialog = { type, message: shorten(message, LONGEST_MESSAGE), defaultPrompt, url: location.href };
    if (type === "alert") {
      emit("Page.javascriptDialogOpening", dialog);
      return { accept: true };
    }
    takeDialogAnswer();
    holdStill(dialog);
    const given = takeDialogAnswer();
    if (!given)
      blame(
        `it asked ${quote(message, 200)}, which was cancelled, since the page's CSP lets Firefox hold no dialog; have the user do this step`,
      );
    return given ?? { accept: false };
  });
  answer("blockedWindow", (url) => {
    if (mayOpenWindow && isAgentsDoing()) openWindow(url);
    mayOpenWindow = false;
  });
  answer("sleep", ({ id, ms }) => {
    setAlarm(ms, () => ask("woken", id));
    return isDriven();
  });
  answer("isAgentsDoing", isAgentsDoing);
  answer("holdsForm", holdsForm);
  answer("focusMoved", announceFocus);
  answer("logged", log);
  onDiscovery("chooser", (input) => offerChooser(input as Element));
}
