/** The document's line to the background script. */

import { messageOf } from "../../../src/core/errors.ts";
import { MISHAP_EVENT } from "../../../src/core/extension.ts";
import { type DialogAnswer, DOCUMENT_PORT, type DocumentCalls, type FromDocument, type ToDocument } from "../wire.ts";

/** What follows our input within this time may be its doing. */
const AFTER_INPUT_MS = 10_000;

let port: chrome.runtime.Port | undefined;
let lastAlarm = 0;
let inputAt = Number.NEGATIVE_INFINITY;
let dialogAnswer: DialogAnswer | undefined;
const alarms = new Map<number, () => void>();

export const isDriven = (): boolean => port !== undefined;

export function noteInput(): void {
  inputAt = performance.now();
}

/** Only real input activates a page, and what the user sets off is left to the user. */
export function isAgentsDoing(): boolean {
  const isRecent = performance.now() - inputAt < AFTER_INPUT_MS;
  // A tab that we keep warm is not hidden, and a new document has had no input yet.
  const isUnwatched = document.hidden || (performance.now() < AFTER_INPUT_MS && window === top && !document.hasFocus());
  return isDriven() && !navigator.userActivation.isActive && (isRecent || isUnwatched);
}

export function tell(message: FromDocument): void {
  port?.postMessage(message);
}

export function emit(method: string, params: object): void {
  tell({ type: "event", method, params });
}

/** Makes this the running step's verdict. */
export function blame(text: string): void {
  emit(MISHAP_EVENT, { text });
}

export function setAlarm(ms: number, ring: () => void): void {
  if (!port) return;
  alarms.set(++lastAlarm, ring);
  tell({ type: "sleep", id: lastAlarm, ms });
}

export function takeDialogAnswer(): DialogAnswer | undefined {
  const taken = dialogAnswer;
  dialogAnswer = undefined;
  return taken;
}

export function disconnect(): void {
  port?.disconnect();
  port = undefined;
  alarms.clear();
}

export function connect(calls: DocumentCalls, arrival: string | undefined, onEnd: () => void): void {
  if (port) return;
  port = chrome.runtime.connect({ name: DOCUMENT_PORT });
  port.onDisconnect.addListener(() => {
    disconnect();
    onEnd();
  });
  port.onMessage.addListener(async (message: ToDocument) => {
    if (message.type === "dialog") dialogAnswer = message;
    else if (message.type === "woken") {
      alarms.get(message.id)?.();
      alarms.delete(message.id);
    } else {
      const { id, name, args } = message;
      try {
        tell({ type: "result", id, value: await (calls[name] as (...args: unknown[]) => unknown)(...args) });
      } catch (error) {
        tell({ type: "result", id, error: messageOf(error) });
      }
    }
  });
  tell({ type: "hello", url: location.href, arrival });
}
