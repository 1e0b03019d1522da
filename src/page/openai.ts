/** `window.openai`, for a view on OpenAI's Apps SDK. It speaks MCP Apps' messages to the host, but makes no handshake. */

import { dispatch, listen, newCustomEvent, prototypeOf } from "./builtins/dom.ts";
import { apply, each, keys, newTable, set, takeGetters } from "./builtins/language.ts";

/** Given when the script is injected. */
declare const GLOBALS: Record<string, unknown>;

// The tracker has run, so these are its stand-in for the host, and the getter that gives that.
const { parent: host, Error: NativeError, Promise: NativePromise } = globalThis;
const { postMessage } = host;
const messages = takeGetters(prototypeOf("MessageEvent"), "data", "source");

const waiting = newTable<{ resolve(result: unknown): void; reject(error: Error): void }>();
let lastId = 0;

const send = (message: object): void => apply(postMessage, host, [{ jsonrpc: "2.0", ...message }, "*"]);

const notify = (method: string, params: object): void => send({ method, params });

function request(method: string, params: object): Promise<unknown> {
  const id = `openai-${++lastId}`;
  send({ id, method, params });
  return new NativePromise((resolve, reject) => {
    waiting[id] = { resolve, reject };
  });
}

listen(window, "message", (event) => {
  const data = messages.data(event as MessageEvent);
  const asker = messages.source(event as MessageEvent) === host ? waiting[data?.id] : undefined;
  if (!asker) return;
  delete waiting[data.id];
  if (data.error) asker.reject(new NativeError(data.error.message));
  else asker.resolve(data.result);
});

function setGlobals(globals: Record<string, unknown>): void {
  each(keys(globals), (name) => set(openai, name, globals[name]));
  dispatch(window, newCustomEvent("openai:set_globals", { globals }));
}

/** The host refuses these, and notes that they were asked for. */
const unsupported = (name: string) => (): Promise<unknown> => request(`openai/${name}`, {});

const openai = {
  ...GLOBALS,
  requestModal: unsupported("requestModal"),
  uploadFile: unsupported("uploadFile"),
  getFileDownloadUrl: unsupported("getFileDownloadUrl"),
  callTool: (name: string, args: object = {}) => request("tools/call", { name, arguments: args }),
  sendFollowUpMessage: ({ prompt }: { prompt: string }) =>
    request("ui/message", { role: "user", content: [{ type: "text", text: prompt }] }),
  openExternal: ({ href }: { href: string }) => request("ui/open-link", { url: href }),
  requestDisplayMode: ({ mode }: { mode: string }) => request("ui/request-display-mode", { mode }),
  setWidgetState: async (widgetState: unknown) => setGlobals({ widgetState }),
  notifyIntrinsicHeight: (height: number) => notify("ui/notifications/size-changed", { height }),
  requestClose: async () => notify("ui/notifications/request-teardown", {}),
  setOpenInAppUrl(): void {},
};

set(window, "openai", openai);
// Some views draw only when they hear this.
listen(window, "load", () => setGlobals(GLOBALS));
