/** The panel's line to the background script, and through that to the hub. */

import type { PanelCalls } from "../../src/core/extension.ts";
import { type FromPanel, PANEL_PORT, type PanelState, type ToPanel } from "../messages.ts";

const RECONNECT_MS = 300;

type Waiter = PromiseWithResolvers<unknown> & { onProgress?(line: string): void };

const news = new EventTarget();
const waiters = new Map<string, Waiter>();
let port: chrome.runtime.Port | undefined;

export let state: PanelState = { line: "dialing", labels: [], port: 0, isOn: true, tabs: [] };

export function on<Type extends ToPanel["type"]>(
  type: Type,
  listener: (message: Extract<ToPanel, { type: Type }>) => void,
): void {
  news.addEventListener(type, (event) => listener((event as CustomEvent).detail));
}

/** Each time that the hub has been reached anew. */
export function onConnected(listener: () => unknown): void {
  news.addEventListener("connected", listener);
}

export function tell(message: FromPanel): void {
  port?.postMessage(message);
}

export function callWithProgress<Name extends keyof PanelCalls>(
  onProgress: Waiter["onProgress"],
  name: Name,
  ...args: Parameters<PanelCalls[Name]>
): Promise<ReturnType<PanelCalls[Name]>> {
  if (state.line !== "connected") return Promise.reject(new Error("Handeye is not connected."));
  const id = crypto.randomUUID();
  const waiter = { ...Promise.withResolvers<unknown>(), onProgress };
  waiters.set(id, waiter);
  tell({ type: "call", id, call: name, args });
  return waiter.promise.finally(() => waiters.delete(id)) as Promise<never>;
}

export function call<Name extends keyof PanelCalls>(
  name: Name,
  ...args: Parameters<PanelCalls[Name]>
): Promise<ReturnType<PanelCalls[Name]>> {
  return callWithProgress(undefined, name, ...args);
}

function receive(message: ToPanel): void {
  const wasConnected = state.line === "connected";
  if (message.type === "state") state = message.state;
  else if (message.type === "progress") waiters.get(message.id)?.onProgress?.(message.line);
  else if (message.type === "answer" && message.error !== undefined)
    waiters.get(message.id)?.reject(new Error(message.error));
  else if (message.type === "answer") waiters.get(message.id)?.resolve(message.result);
  news.dispatchEvent(new CustomEvent(message.type, { detail: message }));
  if (state.line !== "connected")
    for (const { reject } of waiters.values()) reject(new Error("The connection to Handeye has ended."));
  else if (!wasConnected) news.dispatchEvent(new Event("connected"));
}

/** To connect also wakes a background script that the browser has ended. */
export function connect(): void {
  port = chrome.runtime.connect({ name: PANEL_PORT });
  port.onMessage.addListener(receive);
  port.onDisconnect.addListener(() => {
    port = undefined;
    receive({ type: "state", state: { ...state, line: "dialing", label: undefined, labels: [] } });
    setTimeout(connect, RECONNECT_MS);
  });
}
