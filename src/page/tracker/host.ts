/** In an MCP App, a request to the host is followed as one to a server is. */

import { messages, prototypeOf, windows } from "../builtins/dom.ts";
import {
  apply,
  arrays,
  bare,
  contained,
  defineProperty,
  get,
  newTable,
  proxyOf,
  strings,
  TO_STRING_TAG,
  takeMethods,
  toJson,
} from "../builtins/language.ts";
import { quote } from "../builtins/quote.ts";
import { afterTask, BACKGROUND, currentMark, enter, hold, type Mark, record, stepMark } from "./marks.ts";
import { listenOnWindow, wrapAccessor, wrapMethod } from "./wrap.ts";

const NO_EFFECT = [
  "ping",
  "ui/initialize",
  "ui/notifications/initialized",
  "ui/notifications/size-changed",
  "notifications/cancelled",
];
const SWALLOWS = "Uncaught error in notification handler";
/** Stands for the id of the one message that the host owes unasked. The other ids are kept as JSON, which this is not. */
const TOOL_RESULT = "tool result";

interface Message {
  id?: unknown;
  method?: unknown;
  params?: { name?: unknown; uri?: unknown };
}

const { error: report } = globalThis.console;
const PROMISE = globalThis.Promise.prototype;
const functions = takeMethods(globalThis.Function.prototype, "toString");

let undoRevealing: (() => void) | undefined;

/** The official SDK catches what a view's handler throws, and by default tells nobody. This holds for one task. */
function revealSwallowedErrors(): void {
  undoRevealing ??= wrapMethod(PROMISE, "then", (proceed, args) => {
    const onError = args[1];
    if (typeof onError === "function" && strings.includes(functions.toString(onError), SWALLOWS))
      args[1] = (error: unknown): unknown => {
        report("Uncaught", error);
        return onError(error);
      };
    return proceed();
  });
  afterTask(() => {
    undoRevealing?.();
    undoRevealing = undefined;
  });
}

export function followHost(): void {
  const host = windows.parent(window);
  const post: Window["postMessage"] = get(host, "postMessage");
  const owed = newTable<{ mark: Mark; release(): void }>();
  const expect = (key: string, label: string): void => {
    const mark = currentMark();
    owed[key]?.release();
    owed[key] = { mark, release: hold(mark, label) };
  };
  const onSent = contained((message: unknown) => {
    const { id, method, params }: Message = message ?? {};
    if (method === "ui/notifications/initialized") expect(TOOL_RESULT, "the tool's result");
    if (typeof method !== "string") return;
    const subject = params?.name ?? params?.uri;
    const label = quote(typeof subject === "string" ? `${method} ${subject}` : method, 100);
    if (!arrays.includes(NO_EFFECT, method)) record("requests", label);
    if (id !== undefined) expect(toJson(id), `request ${label}`);
  });
  function postMessage(...args: unknown[]): void {
    apply(post, host, args);
    onSent(args[0]);
  }

  // The methods of another origin's window cannot be wrapped, so the view gets a stand-in wherever it would see that.
  const read = (_empty: object, key: PropertyKey): unknown => {
    if (key === "postMessage") return postMessage;
    if (key === TO_STRING_TAG) return "Window";
    try {
      return get(host, key);
    } catch {
      // In a chat the parent is a proxy frame of the view's own origin, which Vue, for one, looks into.
      return undefined;
    }
  };
  const standIn = proxyOf({}, { get: read });
  defineProperty(window, "parent", bare({ value: standIn, writable: true, enumerable: true, configurable: true }));
  wrapAccessor(prototypeOf("MessageEvent"), "source", "get", () => (proceed) => {
    const source = proceed();
    return source === host ? standIn : source;
  });

  listenOnWindow(["message"], (event) => {
    if (messages.source(event as MessageEvent) !== host) return;
    const { id, method }: Message = messages.data(event as MessageEvent) ?? {};
    const key = method === "ui/notifications/tool-result" ? TOOL_RESULT : method === undefined ? toJson(id) : "";
    const asked = owed[key];
    delete owed[key];
    const isOfTool = typeof method === "string" && strings.startsWith(method, "ui/notifications/tool-");
    enter(isOfTool ? stepMark() : (asked?.mark ?? BACKGROUND));
    asked?.release();
    if (method !== undefined) revealSwallowedErrors();
  });
}
