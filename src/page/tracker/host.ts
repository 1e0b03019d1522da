/** In an MCP App, a request to the host is followed as one to a server is. */

import { quote } from "../../core/text.ts";
import { afterTask, BACKGROUND, currentMark, enter, hold, type Mark, record, stepMark } from "./marks.ts";
import { listenOnWindow, wrapMethod } from "./wrap.ts";

const NO_EFFECT = /^(ping|ui\/initialize|ui\/notifications\/(initialized|size-changed)|notifications\/cancelled)$/;
const SWALLOWS = "Uncaught error in notification handler";
/** Stands for the id of the one message that the host owes unasked. */
const TOOL_RESULT = Symbol();

interface Message {
  id?: unknown;
  method?: unknown;
  params?: { name?: unknown; uri?: unknown };
}

const { error: report } = console;

let undoRevealing: (() => void) | undefined;

/** The official SDK catches what a view's handler throws, and by default tells nobody. This holds for one task. */
function revealSwallowedErrors(): void {
  undoRevealing ??= wrapMethod(Promise.prototype, "then", (proceed, args) => {
    const [, onError] = args;
    if (typeof onError === "function" && String(onError).includes(SWALLOWS))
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
  const host = window.parent;
  const owed = new Map<unknown, { mark: Mark; release(): void }>();
  const expect = (id: unknown, label: string): void => {
    const mark = currentMark();
    owed.get(id)?.release();
    owed.set(id, { mark, release: hold(mark, label) });
  };
  function postMessage(...args: Parameters<Window["postMessage"]>): void {
    host.postMessage(...args);
    const { id, method, params }: Message = args[0] ?? {};
    if (method === "ui/notifications/initialized") expect(TOOL_RESULT, "the tool's result");
    if (typeof method !== "string") return;
    const subject = params?.name ?? params?.uri;
    const label = quote(typeof subject === "string" ? `${method} ${subject}` : method, 100);
    if (!NO_EFFECT.test(method)) record("requests", label);
    if (id !== undefined) expect(id, `request ${label}`);
  }

  // The methods of another origin's window cannot be wrapped, so the view gets a stand-in wherever it would see that.
  const read = (_empty: object, key: PropertyKey): unknown => {
    if (key === "postMessage") return postMessage;
    if (key === Symbol.toStringTag) return "Window";
    try {
      return Reflect.get(host, key);
    } catch {
      // In a chat the parent is a proxy frame of the view's own origin, which Vue, for one, looks into.
      return undefined;
    }
  };
  const standIn = new Proxy({}, { get: read });
  Object.defineProperty(window, "parent", { value: standIn, writable: true, enumerable: true, configurable: true });
  const sourceOf = Object.getOwnPropertyDescriptor(MessageEvent.prototype, "source")?.get as () => unknown;
  Object.defineProperty(MessageEvent.prototype, "source", {
    get(): unknown {
      const source = sourceOf.call(this);
      return source === host ? standIn : source;
    },
  });

  listenOnWindow(["message"], (event) => {
    if (sourceOf.call(event) !== host) return;
    const { id, method }: Message = (event as MessageEvent).data ?? {};
    const key = method === "ui/notifications/tool-result" ? TOOL_RESULT : method === undefined ? id : undefined;
    const asked = owed.get(key);
    owed.delete(key);
    enter(String(method).startsWith("ui/notifications/tool-") ? stepMark() : (asked?.mark ?? BACKGROUND));
    asked?.release();
    if (method !== undefined) revealSwallowedErrors();
  });
}
