/** `window.openai`, for a view on OpenAI's Apps SDK. It speaks MCP Apps' messages to the host, but makes no handshake. */

/** Given when the script is injected. */
declare const GLOBALS: Record<string, unknown>;

const waiting = new Map<unknown, { resolve(result: unknown): void; reject(error: Error): void }>();
let lastId = 0;

const notify = (method: string, params: object): void => parent.postMessage({ jsonrpc: "2.0", method, params }, "*");

function request(method: string, params: object): Promise<unknown> {
  const id = `openai-${++lastId}`;
  parent.postMessage({ jsonrpc: "2.0", id, method, params }, "*");
  return new Promise((resolve, reject) => waiting.set(id, { resolve, reject }));
}

addEventListener("message", ({ source, data }) => {
  const asker = source === parent ? waiting.get(data?.id) : undefined;
  if (!asker) return;
  waiting.delete(data.id);
  if (data.error) asker.reject(new Error(data.error.message));
  else asker.resolve(data.result);
});

function setGlobals(globals: Record<string, unknown>): void {
  Object.assign(openai, globals);
  dispatchEvent(new CustomEvent("openai:set_globals", { detail: { globals } }));
}

/** The host refuses these, and notes that they were asked for. */
const unsupported = ["requestModal", "uploadFile", "getFileDownloadUrl"].map((name) => [
  name,
  () => request(`openai/${name}`, {}),
]);

const openai = {
  ...GLOBALS,
  ...Object.fromEntries(unsupported),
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

Object.assign(window, { openai });
// Some views draw only when they hear this.
addEventListener("load", () => setGlobals(GLOBALS));

export {};
