import { quote } from "../../core/text.ts";
import { requestName } from "../request-name.ts";
import {
  attribute,
  currentMark,
  currentWatch,
  enter,
  hold,
  isInPageWideListener,
  type Mark,
  record,
  watchOf,
} from "./marks.ts";
import { listenFirst, precede, wrapClass, wrapMethod, wrapSetter } from "./wrap.ts";

const { then } = Promise.prototype;

const { URL } = globalThis;

/** Puts a request that is being made on record, and gives its description. */
function recordRequest(method: unknown, resource: unknown, isPing = false): string {
  const address = resource instanceof Request ? resource.url : String(resource);
  const url = URL.canParse(address, document.baseURI) ? new URL(address, document.baseURI).href : address;
  const verb = String(method ?? (resource instanceof Request ? resource.method : "GET"));
  const word = verb.toUpperCase().replace(/[^A-Z]/g, "");
  const name = requestName(word, url);
  const description = `${word} ${quote(name.slice(word.length + 1).replace(location.origin, ""), 80)}`;
  if ((isPing && isInPageWideListener()) || currentMark().isEavesdropping)
    record("sideEffects", `a listener for the whole page sent the ping ${description}`);
  else record("requests", description);
  attribute(name);
  return description;
}

/** Hands the mark on to the code that awaits `promise`. A derived promise keeps unhandled rejections unhandled. */
function followPromise(promise: unknown, label: string): unknown {
  const mark = currentMark();
  const release = hold(mark, label);
  const resume = (): void => {
    enter(mark);
    release();
  };
  return then.call(
    promise,
    (value) => {
      resume();
      return value;
    },
    (error) => {
      resume();
      throw error;
    },
  );
}

function followFetch(): void {
  wrapMethod(globalThis, "fetch", (proceed, [resource, init]) => {
    const promise = proceed();
    if (!currentWatch()) return followPromise(promise, "");
    return followPromise(promise, `request ${recordRequest((init as RequestInit | undefined)?.method, resource)}`);
  });
  wrapMethod(Navigator.prototype, "sendBeacon", (proceed, [address]) => {
    recordRequest("POST", address, true);
    return proceed();
  });
  wrapSetter<HTMLImageElement>(HTMLImageElement.prototype, "src", (image, address) => {
    if (currentWatch() && !image.isConnected && !image.complete) recordRequest("GET", address, true);
  });
}

function followXhr(): void {
  const calls = new WeakMap<XMLHttpRequest, { method: unknown; address: unknown; mark?: Mark; release?: () => void }>();
  wrapClass<XMLHttpRequest>("XMLHttpRequest", (xhr) => {
    listenFirst(xhr, ["readystatechange", "progress"], () => {
      const call = calls.get(xhr);
      if (call?.mark) enter(call.mark);
      if (xhr.readyState === xhr.DONE) call?.release?.();
    });
  });
  wrapMethod(XMLHttpRequest.prototype, "open", (proceed, [method, address], xhr) => {
    calls.get(xhr)?.release?.();
    calls.set(xhr, { method, address });
    return proceed();
  });
  wrapMethod(XMLHttpRequest.prototype, "send", (proceed, _args, xhr) => {
    const call = calls.get(xhr);
    if (!call) return proceed();
    call.mark = currentMark();
    const request = recordRequest(call.method, call.address);
    const result = proceed();
    if (xhr.readyState !== xhr.DONE) call.release = hold(call.mark, `request ${request}`);
    return result;
  });
}

function followOtherPromises(): void {
  const sources: [object | undefined, string, string[]][] = [
    [Response.prototype, "a response body", ["json", "text", "blob", "arrayBuffer", "bytes", "formData"]],
    [ReadableStreamDefaultReader.prototype, "a streamed response", ["read"]],
    [Blob.prototype, "reading a file", ["text", "arrayBuffer", "bytes"]],
    [globalThis.SubtleCrypto?.prototype, "a computation", ["digest", "encrypt", "decrypt", "sign", "deriveBits"]],
    [globalThis.Clipboard?.prototype, "the clipboard", ["write", "writeText"]],
  ];
  for (const [owner, label, methods] of sources) {
    for (const method of methods) wrapMethod(owner, method, (proceed) => followPromise(proceed(), label));
  }
}

function followCallbacks(): void {
  const carryMark = (proceed: () => unknown, args: unknown[]): unknown => {
    if (typeof args[0] !== "function") return proceed();
    const mark = currentMark();
    // An aborted task never runs, so the wait needs an end of its own.
    const release = hold(mark, "a scheduled task", 1000);
    precede(args, () => {
      enter(mark);
      release();
    });
    return proceed();
  };
  wrapMethod(globalThis.Scheduler?.prototype, "postTask", carryMark);
  wrapMethod(Document.prototype, "startViewTransition", carryMark);
}

/** Work that reports its end by an event on the object that the method returns, or on its own. */
function followEventSources(): void {
  const sources: [object, string[], string, string[]][] = [
    [IDBFactory.prototype, ["open"], "a database", ["success", "error", "blocked"]],
    [IDBDatabase.prototype, ["transaction"], "a database", ["complete", "abort"]],
    [FileReader.prototype, ["readAsText", "readAsDataURL", "readAsArrayBuffer"], "reading a file", ["loadend"]],
  ];
  for (const [owner, methods, label, endings] of sources) {
    for (const method of methods) {
      wrapMethod(owner, method, (proceed, _args, self) => {
        const result = proceed();
        const mark = currentMark();
        if (watchOf(mark)) listenFirst((result ?? self) as EventTarget, endings, hold(mark, label));
        return result;
      });
    }
  }
}

export function followRequests(): void {
  followFetch();
  followXhr();
  followOtherPromises();
  followCallbacks();
  followEventSources();
}
