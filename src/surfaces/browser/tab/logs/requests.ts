import type { Protocol } from "devtools-protocol";
import { type Body, BoundedLog, type Exchange, type RequestEntry } from "../../../../core/logs.ts";
import { shorten } from "../../../../core/text.ts";
import { ignoreFailure, type Session } from "../../cdp/connection.ts";

type Headers = Protocol.Network.Headers;

/** The browser keeps bodies for us, within these sizes. */
const BUFFERS = { maxTotalBufferSize: 20_000_000, maxResourceBufferSize: 4_000_000 };
const SENT_BODY_KEPT = 20_000;
const URL_KEPT = 2000;
const EARLY_HEADERS_KEPT = 200;

export interface LoggedRequest extends RequestEntry {
  session: Session;
  requestId: string;
  startedAt: number;
  requestHeaders: Headers;
  responseHeaders: Headers;
  /** `true` for one that was too large to come with the event. */
  sentBody?: string | true;
  isRedirect?: boolean;
}

type WireHeaders = Pick<LoggedRequest, "requestHeaders" | "responseHeaders">;

const lowerCased = (headers: Headers): Headers =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), String(value)]));

function asBody({ body, base64Encoded }: { body: string; base64Encoded?: boolean }): Body | undefined {
  if (!body) return undefined;
  if (!base64Encoded) return { text: body };
  const bytes = Buffer.from(body, "base64");
  const text = bytes.toString();
  return /[\0\ufffd]/.test(text) ? { absence: `${bytes.length} bytes that are not text` } : { text };
}

/** The requests of a tab, with what it takes to fetch their bodies later. */
export class RequestLog extends BoundedLog<LoggedRequest> {
  private readonly latest = new Map<string, LoggedRequest>();
  /** The headers as they were on the wire come in events of their own, which may be the first to arrive. */
  private readonly early = new Map<string, WireHeaders>();
  private count = 0;

  constructor(private readonly hooks: Record<"onStart" | "onFailure", (request: LoggedRequest) => void>) {
    super();
  }

  follow(session: Session): Promise<unknown> {
    session.on("Network.requestWillBeSent", ({ requestId, request, type = "Other", timestamp, redirectResponse }) => {
      const earlier = this.latest.get(requestId);
      if (earlier && redirectResponse) {
        this.answer(earlier, redirectResponse);
        this.end(requestId, timestamp);
        earlier.isRedirect = true;
      }
      if (request.url.startsWith("data:")) return;
      const entry = this.start(session, requestId, request.method, request.url, type.toLowerCase(), timestamp);
      entry.requestHeaders = { ...lowerCased(request.headers), ...entry.requestHeaders };
      entry.sentBody = request.postData ?? (request.hasPostData || undefined);
    });
    session.on("Network.requestWillBeSentExtraInfo", ({ requestId, headers }) => {
      Object.assign(this.headersOf(requestId).requestHeaders, lowerCased(headers));
    });
    session.on("Network.responseReceivedExtraInfo", ({ requestId, headers, statusCode }) => {
      if (statusCode < 300 || statusCode >= 400)
        Object.assign(this.headersOf(requestId).responseHeaders, lowerCased(headers));
    });
    session.on("Network.responseReceived", ({ requestId, response }) => {
      const entry = this.latest.get(requestId);
      if (entry) this.answer(Object.assign(entry, { session }), response);
    });
    session.on("Network.loadingFinished", ({ requestId, timestamp }) => this.end(requestId, timestamp));
    session.on(
      "Network.loadingFailed",
      ({ requestId, timestamp, errorText, canceled, corsErrorStatus, blockedReason }) => {
        const entry = this.latest.get(requestId);
        this.end(requestId, timestamp);
        // The browser drops the body of an answer that nobody reads, and calls that a cancellation.
        if (!entry || (canceled && entry.status)) return;
        const rule = corsErrorStatus
          ? `CORS, ${corsErrorStatus.corsError}`
          : blockedReason === "csp"
            ? "the page's CSP"
            : "";
        entry.failure ??= canceled ? "cancelled" : rule ? `blocked by ${rule}` : errorText.replace(/^net::|\..*/g, "");
        if (!canceled && !entry.status) this.hooks.onFailure(entry);
      },
    );
    this.followSockets(session);
    // Without this, a body is lost when the tab goes on to another site. Older browsers lack it.
    ignoreFailure(session.send("Network.configureDurableMessages", BUFFERS));
    return session.send("Network.enable", { ...BUFFERS, maxPostDataSize: SENT_BODY_KEPT });
  }

  async exchange(number: number): Promise<Exchange | undefined> {
    const entry = this.entries.find((candidate) => candidate.number === number);
    if (!entry) return undefined;
    const { session, requestId, sentBody, requestHeaders, responseHeaders, status, ms } = entry;
    const lost = (): Body => ({ absence: "the browser has not kept it" });
    const fetchSent = (): Promise<Body | undefined> =>
      session
        .send("Network.getRequestPostData", { requestId })
        .then(({ postData, base64Encoded }) => asBody({ body: postData, base64Encoded }), lost);
    const hasBody = status !== undefined && status > 101 && !entry.isRedirect;
    const fetchAnswer = (): Body | Promise<Body | undefined> =>
      ms === undefined
        ? { absence: "it has not ended" }
        : session.send("Network.getResponseBody", { requestId }).then(asBody, lost);
    return {
      ...summaryOf(entry),
      requestHeaders,
      requestBody: sentBody === true ? await fetchSent() : asBody({ body: sentBody ?? "" }),
      responseHeaders,
      responseBody: hasBody ? await fetchAnswer() : undefined,
    };
  }

  private headersOf(requestId: string): WireHeaders {
    const known = this.latest.get(requestId) ?? this.early.get(requestId);
    if (known) return known;
    if (this.early.size >= EARLY_HEADERS_KEPT) this.early.clear();
    const headers = { requestHeaders: {}, responseHeaders: {} };
    this.early.set(requestId, headers);
    return headers;
  }

  private followSockets(session: Session): void {
    const now = (): number => Date.now() / 1000;
    session.on(
      "Network.webSocketCreated",
      ({ requestId, url }) => void this.start(session, requestId, "GET", url, "websocket", now()),
    );
    session.on("Network.webSocketHandshakeResponseReceived", ({ requestId, response }) => {
      const entry = this.latest.get(requestId);
      if (!entry) return;
      entry.requestHeaders = lowerCased(response.requestHeaders ?? {});
      this.answer(entry, response);
      this.end(requestId, now());
    });
    session.on("Network.webSocketFrameError", ({ requestId, errorMessage }) => {
      const entry = this.latest.get(requestId);
      if (!entry || entry.status) return;
      entry.failure = /ERR_\w+/.exec(errorMessage)?.[0] ?? "no connection";
      this.hooks.onFailure(entry);
    });
  }

  private start(
    session: Session,
    requestId: string,
    method: string,
    url: string,
    type: string,
    startedAt: number,
  ): LoggedRequest {
    const entry: LoggedRequest = {
      number: ++this.count,
      method: shorten(method, 20),
      url: shorten(url, URL_KEPT),
      type,
      session,
      requestId,
      startedAt,
      ...(this.early.get(requestId) ?? { requestHeaders: {}, responseHeaders: {} }),
    };
    this.early.delete(requestId);
    this.latest.set(requestId, entry);
    const oldest = this.add(entry);
    if (oldest && !oldest.isRedirect) this.latest.delete(oldest.requestId);
    this.hooks.onStart(entry);
    return entry;
  }

  private answer(entry: LoggedRequest, { status, headers }: { status: number; headers: Headers }): void {
    entry.status = status;
    entry.responseHeaders = { ...lowerCased(headers), ...entry.responseHeaders };
    if (status >= 400) this.hooks.onFailure(entry);
  }

  private end(requestId: string, timestamp: number): void {
    const entry = this.latest.get(requestId);
    if (entry) entry.ms = Math.max(0, Math.round((timestamp - entry.startedAt) * 1000));
  }
}

export function summaryOf({ number, method, url, type, status, failure, ms }: RequestEntry): RequestEntry {
  return { number, method, url, type, status, failure, ms };
}
