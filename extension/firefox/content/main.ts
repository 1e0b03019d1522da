/** The content script: the agent, and what stands in for the browser's debugger around it. */

import "../../../src/page/agent/main.ts";
import { PASSWORD_BINDING } from "../../../src/page/bindings.ts";
import { keepTimersRunning } from "../timers.ts";
import type { DocumentCalls } from "../wire.ts";
import { followDefaults } from "./defaults.ts";
import { announceFocus, followFocus } from "./focus.ts";
import { insertText, key } from "./keyboard.ts";
import { mouse } from "./mouse.ts";
import { allowWindow, servePageWorld } from "./page-world.ts";
import { connect, disconnect, emit, isDriven, noteInput, setAlarm } from "./port.ts";
import { agent, objectOf, release, run } from "./remote.ts";

function asInput<Input, Result>(send: (input: Input) => Promise<Result>): (input: Input) => Promise<Result> {
  return async (input) => {
    noteInput();
    allowWindow();
    announceFocus();
    return send(input).finally(announceFocus);
  };
}

const calls: DocumentCalls = {
  ping() {},
  run,
  release,
  frameIn: (objectId) => browser.runtime.getFrameId(objectOf(objectId)),
  mouse: asInput(mouse),
  key: asInput(key),
  insertText: asInput(insertText),
  stop: () => window.stop(),
};

// The guard of a step that was cut off must not swallow the user's own input.
const join = (arrival?: string): void => connect(calls, arrival, () => void agent().call("end", []));

Object.assign(globalThis, {
  handeyeJoin: join,
  [PASSWORD_BINDING]: (payload: string) => emit("Runtime.bindingCalled", { name: PASSWORD_BINDING, payload }),
});
keepTimersRunning(globalThis, setAlarm);
servePageWorld();
followFocus();
followDefaults();

let wasDriven = false;
addEventListener("pagehide", ({ isTrusted }) => {
  if (!isTrusted) return;
  wasDriven = isDriven();
  disconnect();
});
addEventListener("pageshow", ({ persisted }) => persisted && wasDriven && join("traverse"));
join(document.readyState === "loading" ? (navigation.activation?.navigationType ?? "push") : undefined);
