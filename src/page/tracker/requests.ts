import { nodes, prototypeOf } from "../builtins/dom.ts";
import {
  contained,
  each,
  get,
  inherits,
  promises,
  strings,
  takeGetters,
  toText,
  WeakTable,
} from "../builtins/language.ts";
import { quote } from "../builtins/quote.ts";
import { absoluteUrl } from "../builtins/urls.ts";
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

const REQUEST = prototypeOf("Request");
const IMAGE = prototypeOf("HTMLImageElement");
const XHR = prototypeOf("XMLHttpRequest");
const XHR_DONE = 4;
const requests = takeGetters(REQUEST, "method", "url");
const images = takeGetters(IMAGE, "complete");
const xhrs = takeGetters(XHR, "readyState");
const { origin: ORIGIN } = location;

/** A method stands unquoted in a reply, so only its letters are kept. */
function wordOf(method: unknown): string {
  const verb = strings.toUpperCase(toText(method));
  let word = "";
  for (let i = 0; i < verb.length; i++) {
    const char = verb[i] as string;
    if (char >= "A" && char <= "Z") word += char;
  }
  return word;
}

/** Puts a request that is being made on record, and gives its description. */
function recordRequest(method: unknown, resource: unknown, isPing = false): string {
  const request = inherits(resource, REQUEST) ? resource : undefined;
  const address = request ? requests.url(request) : toText(resource);
  const word = wordOf(method ?? (request ? requests.method(request) : "GET"));
  const name = requestName(word, absoluteUrl(address) ?? address);
  const place = strings.slice(name, word.length + 1);
  const isOwn = strings.startsWith(place, `${ORIGIN}/`);
  const description = `${word} ${quote(isOwn ? strings.slice(place, ORIGIN.length) : place, 80)}`;
  if ((isPing && isInPageWideListener()) || currentMark().isEavesdropping)
    record("sideEffects", `a listener for the whole page sent the ping ${description}`);
  else record("requests", description);
  attribute(name);
  return description;
}

/** Hands the mark on to the code that awaits `promise`. A derived promise keeps unhandled rejections unhandled. */
function followPromise(promise: unknown, label: string): unknown {
  const mark = currentMark();
  const resume = contained(() => {
    enter(mark);
    release();
  });
  const derived = promises.then(
    promise as Promise<unknown>,
    (value) => {
      resume();
      return value;
    },
    (error) => {
      resume();
      throw error;
    },
  );
  const release = hold(mark, label);
  return derived;
}

function followFetch(): void {
  wrapMethod(window, "fetch", (proceed, args) => {
    const promise = proceed();
    if (!currentWatch()) return followPromise(promise, "");
    const method: unknown = typeof args[1] === "object" && args[1] ? get(args[1], "method") : undefined;
    return followPromise(promise, `request ${recordRequest(method, args[0])}`);
  });
  wrapMethod(prototypeOf("Navigator"), "sendBeacon", (proceed, args) => {
    const isQueued = proceed();
    recordRequest("POST", args[0], true);
    return isQueued;
  });
  wrapSetter(IMAGE, "src", (image, address) => {
    if (currentWatch() && !nodes.isConnected(image) && !images.complete(image)) recordRequest("GET", address, true);
  });
}

function followXhr(): void {
  const calls = new WeakTable<
    XMLHttpRequest,
    { method: unknown; address: unknown; mark?: Mark; release?: () => void }
  >();
  wrapClass<XMLHttpRequest>("XMLHttpRequest", (xhr) => {
    listenFirst(xhr, ["readystatechange", "progress"], () => {
      const call = calls.get(xhr);
      if (call?.mark) enter(call.mark);
      if (xhrs.readyState(xhr) === XHR_DONE) call?.release?.();
    });
  });
  wrapMethod(XHR, "open", (proceed, args, xhr) => {
    calls.get(xhr)?.release?.();
    calls.set(xhr, { method: args[0], address: args[1], mark: undefined, release: undefined });
    return proceed();
  });
  wrapMethod(XHR, "send", (proceed, _args, xhr) => {
    const call = calls.get(xhr);
    if (!call) return proceed();
    call.mark = currentMark();
    const request = recordRequest(call.method, call.address);
    const result = proceed();
    if (xhrs.readyState(xhr) !== XHR_DONE) call.release = hold(call.mark, `request ${request}`);
    return result;
  });
}

function followOtherPromises(): void {
  const follow = (className: string, label: string, methods: string[]): void =>
    each(methods, (method) => wrapMethod(prototypeOf(className), method, (proceed) => followPromise(proceed(), label)));
  follow("Response", "a response body", ["json", "text", "blob", "arrayBuffer", "bytes", "formData"]);
  follow("ReadableStreamDefaultReader", "a streamed response", ["read"]);
  follow("Blob", "reading a file", ["text", "arrayBuffer", "bytes"]);
  follow("SubtleCrypto", "a computation", ["digest", "encrypt", "decrypt", "sign", "deriveBits"]);
  follow("Clipboard", "the clipboard", ["write", "writeText"]);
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
  wrapMethod(prototypeOf("Scheduler"), "postTask", carryMark);
  wrapMethod(prototypeOf("Document"), "startViewTransition", carryMark);
}

/** Work that reports its end by an event on the object that the method returns, or on its own. */
function followEventSources(): void {
  const follow = (className: string, methods: string[], label: string, endings: string[]): void =>
    each(methods, (method) =>
      wrapMethod(prototypeOf(className), method, (proceed, _args, self) => {
        const result = proceed();
        const mark = currentMark();
        if (watchOf(mark)) listenFirst((result ?? self) as EventTarget, endings, hold(mark, label));
        return result;
      }),
    );
  follow("IDBFactory", ["open"], "a database", ["success", "error", "blocked"]);
  follow("IDBDatabase", ["transaction"], "a database", ["complete", "abort"]);
  follow("FileReader", ["readAsText", "readAsDataURL", "readAsArrayBuffer"], "reading a file", ["loadend"]);
}

export function followRequests(): void {
  followFetch();
  followXhr();
  followOtherPromises();
  followCallbacks();
  followEventSources();
}
