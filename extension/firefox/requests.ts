/** Tells of one tab's requests as CDP would, and holds back those that the hub wants to decide on. */

import type { Protocol } from "devtools-protocol";
import type { Frames } from "./frames.ts";
import { DIALOG_PATH } from "./wire.ts";

const TYPES: Record<string, string> = {
  main_frame: "Document",
  sub_frame: "Document",
  xmlhttprequest: "Fetch",
  script: "Script",
  stylesheet: "Stylesheet",
  image: "Image",
  imageset: "Image",
  font: "Font",
  media: "Media",
  beacon: "Ping",
  websocket: "WebSocket",
};
const ABORTED = /ABORT|CANCELLED/;
const LARGEST_BODY = 1_000_000;
const BODIES_KEPT = 50;

const headersOf = (list: RequestDetails["requestHeaders"] = []): Protocol.Network.Headers =>
  Object.fromEntries(list.map(({ name, value = "" }) => [name, value]));

function sentBodyOf({ formData, raw }: NonNullable<RequestDetails["requestBody"]>): string | undefined {
  const fields = Object.entries(formData ?? {}).flatMap(([name, values]) => values.map((value) => [name, value]));
  const bytes = raw?.[0]?.bytes;
  if (formData) return String(new URLSearchParams(fields));
  return bytes && bytes.byteLength <= LARGEST_BODY ? new TextDecoder().decode(bytes) : undefined;
}

export class Requests {
  /** The hub has a list of hosts, and so is asked about every request. */
  holdsAll = false;
  /** The page is the answer to a form. */
  wasPosted = false;
  private readonly held = new Map<string, (answer: RequestAnswer) => void>();
  private readonly refused = new Set<string>();
  private readonly bodies = new Map<string, ArrayBuffer[]>();
  private readonly redirects = new Map<string, object>();
  private readonly listeners: [RequestEventName, RequestListener][] = [];

  constructor(
    tabId: number,
    private readonly frames: Frames,
  ) {
    const on = (name: RequestEventName, listener: RequestListener, extra?: string[]): void => {
      browser.webRequest[name].addListener(listener, { urls: ["<all_urls>"], tabId }, ...(extra ? [extra] : []));
      this.listeners.push([name, listener]);
    };
    on("onBeforeRequest", (request) => this.onStart(request), ["blocking", "requestBody"]);
    on(
      "onSendHeaders",
      (request) => this.tell("requestWillBeSentExtraInfo", request, { headers: headersOf(request.requestHeaders) }),
      ["requestHeaders"],
    );
    on("onAuthRequired", (request) => this.onAuth(request), ["blocking"]);
    on("onHeadersReceived", (request) => this.onHeaders(request), ["blocking", "responseHeaders"]);
    on(
      "onBeforeRedirect",
      ({ requestId, statusCode: status, responseHeaders }) =>
        void this.redirects.set(requestId, { status, headers: headersOf(responseHeaders) }),
      ["responseHeaders"],
    );
    on("onCompleted", (request) => {
      if (TYPES[request.type] === "Document") frames.onLoaded(request.frameId, request.url);
      return this.tell("loadingFinished", request);
    });
    on("onErrorOccurred", (request) => this.onError(request));
  }

  answer(requestId: string, answer: RequestAnswer): void {
    if (answer.cancel && this.held.has(requestId)) this.refused.add(requestId);
    this.held.get(requestId)?.(answer);
    this.held.delete(requestId);
  }

  async bodyOf(requestId: string): Promise<Protocol.Network.GetResponseBodyResponse> {
    const chunks = this.bodies.get(requestId);
    if (!chunks) throw new Error("not kept");
    const bytes = (await new Blob(chunks).bytes()) as Uint8Array & { toBase64(): string };
    return { body: bytes.toBase64(), base64Encoded: true };
  }

  close(): void {
    for (const [name, listener] of this.listeners) browser.webRequest[name].removeListener(listener);
    for (const requestId of this.held.keys()) this.answer(requestId, { cancel: true });
  }

  private tell(event: string, { requestId, timeStamp, url }: RequestDetails, more?: object): undefined {
    if (!url.includes(DIALOG_PATH))
      this.frames.emit(`Network.${event}`, { requestId, timestamp: timeStamp / 1000, ...more });
  }

  private hold(requestId: string): Promise<RequestAnswer> {
    return new Promise((resolve) => this.held.set(requestId, resolve));
  }

  private onStart(details: RequestDetails): Promise<RequestAnswer> | undefined {
    const { frames } = this;
    const { requestId, url, method, requestBody } = details;
    const [, dialog] = url.split(DIALOG_PATH);
    if (dialog) {
      frames.emit("Page.javascriptDialogOpening", JSON.parse(decodeURIComponent(dialog)));
      return this.hold(DIALOG_PATH);
    }
    if (details.type === "main_frame") this.wasPosted = method === "POST";
    const type = TYPES[details.type] ?? "Other";
    const frameId = frames.nameOf(details.frameId);
    const redirectResponse = this.redirects.get(requestId);
    this.redirects.delete(requestId);
    if (type === "Document") frames.onRequest(details.frameId, url, redirectResponse !== undefined);
    const request = { url, method, headers: {}, postData: requestBody && sentBodyOf(requestBody) };
    this.tell("requestWillBeSent", details, {
      request,
      type,
      frameId,
      redirectResponse,
      loaderId: frames.loaderOf(details.frameId),
    });
    if (type !== "Document" && !this.holdsAll) return undefined;
    frames.emit("Fetch.requestPaused", {
      requestId,
      frameId,
      resourceType: type,
      request: { url: url.replace(/^ws/, "http") },
    });
    return this.hold(requestId);
  }

  private onAuth({ requestId, url, realm, isProxy, type }: RequestDetails): Promise<RequestAnswer> {
    const authChallenge = { origin: new URL(url).origin, realm, source: isProxy ? "Proxy" : "Server" };
    this.frames.emit("Fetch.authRequired", { requestId, authChallenge, resourceType: TYPES[type] });
    return this.hold(requestId);
  }

  private async onHeaders(details: RequestDetails): Promise<undefined> {
    const { requestId, statusCode: status, type, frameId, url } = details;
    const headers = headersOf(details.responseHeaders);
    const names = Object.keys(headers).map((name) => name.toLowerCase());
    if (status >= 300 && status < 400 && names.includes("location")) return;
    // A demand for a password is followed by another answer.
    if (!(status === 401 && names.includes("www-authenticate")))
      this.tell("responseReceived", details, { response: { status, headers } });
    if (type === "xmlhttprequest") this.keepBody(requestId);
    if (TYPES[type] !== "Document") return;
    this.frames.onRequest(frameId, url, true);
    if (status === 204 || status === 205) this.frames.onStop(frameId);
    else await this.frames.prepare(frameId, url);
  }

  private onError(details: RequestDetails): undefined {
    const { error, type, frameId, url } = details;
    const isRefused = this.refused.delete(details.requestId) && TYPES[type] !== "Document";
    const canceled = !isRefused && ABORTED.test(error);
    const errorText = error.replace(/^NS_ERROR_/, "ERR_");
    this.tell("loadingFailed", details, { errorText, canceled });
    if (TYPES[type] !== "Document") return;
    if (!this.frames.isGoingTo(frameId, url)) return;
    if (canceled) this.frames.onStop(frameId);
    else this.frames.onArrival(frameId, url, "push", errorText);
  }

  private keepBody(requestId: string): void {
    const filter = browser.webRequest.filterResponseData(requestId);
    const chunks: ArrayBuffer[] = [];
    let size = 0;
    this.bodies.set(requestId, chunks);
    if (this.bodies.size > BODIES_KEPT) this.bodies.delete(this.bodies.keys().next().value as string);
    filter.onstop = () => filter.disconnect();
    filter.ondata = ({ data }) => {
      chunks.push(data);
      filter.write(data);
      size += data.byteLength;
      if (size > LARGEST_BODY && this.bodies.delete(requestId)) filter.disconnect();
    };
  }
}
