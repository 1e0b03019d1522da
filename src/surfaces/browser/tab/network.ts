import { STATUS_CODES } from "node:http";
import type { Progress } from "../../../core/progress.ts";
import { showUrl } from "../../../core/text.ts";
import type { Session } from "../cdp/connection.ts";
import type { Activity } from "./activity.ts";

/** Idle means this long without a request, so that a gap between two does not count. */
const QUIET_MS = 500;

const NETWORK_ERRORS: [RegExp, string][] = [
  [/NAME_NOT_RESOLVED|NAME_RESOLUTION|UNKNOWN_HOST/, "the host name is unknown; check its spelling"],
  [/CONNECTION_REFUSED/, "nothing listens there; check the port, and that the server runs"],
  [/INTERNET_DISCONNECTED|UNREACHABLE|TIMED_OUT/, "the host cannot be reached; check the address and the network"],
  [/CERT_|SSL_/, "no secure connection could be made; check the certificate, or whether the server wants http"],
  [/FILE_NOT_FOUND/, "there is no such file; check the path"],
  [/UNSAFE_PORT|PORT_ACCESS/, "browsers refuse this port; use another"],
  [/TOO_MANY_REDIRECTS|REDIRECT_LOOP/, "it redirects without end; check the address"],
  [/INVALID_AUTH_CREDENTIALS/, "the server wants a name and password; load it again to be asked"],
];

export function explainNetworkError(url: string, errorText: string): string {
  const advice =
    NETWORK_ERRORS.find(([pattern]) => pattern.test(errorText))?.[1] ?? "check the address, then try again";
  return `${showUrl(url)} did not load, ${errorText.replace("net::", "")}: ${advice}`;
}

interface Request {
  url: string;
  frameId?: string;
  loaderId: string;
  isDocument: boolean;
  /** It is drawn or run, unlike what a script fetches for itself. */
  isPart: boolean;
  status?: number;
  finish?(): void;
}

/** Follows the requests that a step or a wait depends on. */
export class Network {
  private readonly inFlight = new Map<string, Request>();
  private lastBusy = 0;

  constructor(
    private readonly activity: Activity,
    private readonly mainFrameId: string,
  ) {}

  follow(session: Session): void {
    session.on("Network.requestWillBeSent", ({ requestId, request: { url }, type, frameId, loaderId }) => {
      // These stay open by design, or are answered to a worker where we would not hear it.
      if (type === "EventSource" || type === "Media" || loaderId === "") return;
      const request: Request = {
        ...this.inFlight.get(requestId),
        url,
        frameId,
        loaderId,
        isDocument: type === "Document",
        isPart: /^(Document|Stylesheet|Image|Font|Script)$/.test(type ?? ""),
      };
      this.inFlight.set(requestId, request);
      // Code that a step loads on demand is part of that step, and `import()` cannot be followed in the page.
      const { step } = this.activity;
      if (
        (type === "Script" || type === "Stylesheet") &&
        !request.finish &&
        step?.frames.has(frameId ?? "") &&
        !step.hasNewDocument
      ) {
        this.activity.track(
          new Promise<void>((resolve) => Object.assign(request, { finish: resolve })),
          `loading ${showUrl(url)}`,
        );
      }
    });
    session.on("Network.responseReceived", ({ requestId, response: { status } }) => {
      const request = this.inFlight.get(requestId);
      if (!request?.isDocument) return;
      request.status = status;
      const meaning = `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();
      const advice =
        status === 401 || status === 403
          ? "sign in first"
          : status >= 500
            ? "the server failed, so try again later"
            : "check the address";
      if (status >= 400) this.activity.blame(request.frameId, `${showUrl(request.url)} answered ${meaning}; ${advice}`);
      // The browser stays on the page, so nothing else shows that the request was made.
      else if (status === 204 || status === 205)
        this.activity.step?.effects.push({ kind: "request", detail: `the server answered ${meaning}` });
    });
    session.on("Network.loadingFinished", ({ requestId }) => this.finish(requestId));
    session.on("Network.loadingFailed", ({ requestId, errorText, canceled }) => {
      const request = this.inFlight.get(requestId);
      if (request?.isDocument && !canceled && !request.status && !errorText.includes("BLOCKED_BY_CLIENT"))
        this.activity.blame(request.frameId, explainNetworkError(request.url, errorText));
      this.finish(requestId);
    });
    // What an old document left open is not always reported as ended.
    session.on("Page.frameNavigated", ({ frame }) => {
      const isOld = (request: Request): boolean =>
        (frame.id === this.mainFrameId || request.frameId === frame.id) && request.loaderId !== frame.loaderId;
      for (const [requestId, request] of this.inFlight) if (isOld(request)) this.finish(requestId);
    });
    session.on("Page.frameDetached", ({ frameId }) => {
      for (const [requestId, request] of this.inFlight) if (request.frameId === frameId) this.finish(requestId);
    });
  }

  /** Says whether there were any to wait for. */
  async untilPartsLoaded(progress: Progress): Promise<boolean> {
    const parts = [...this.inFlight].flatMap(([requestId, { isPart }]) => (isPart ? requestId : []));
    await this.activity.until(() => parts.every((requestId) => !this.inFlight.has(requestId)), progress);
    return parts.length > 0;
  }

  async idle(progress: Progress): Promise<string[]> {
    const start = Date.now();
    while (progress.remainingMs > 0 && !this.activity.isInterrupted) {
      const quietLeft = Math.max(start, this.lastBusy) + QUIET_MS - Date.now();
      if (this.inFlight.size > 0) await this.activity.until(() => this.inFlight.size === 0, progress);
      else if (quietLeft > 0) await this.activity.until(() => false, progress.atMost(quietLeft));
      else return [];
    }
    const open = [...this.inFlight.values()].slice(0, 3).map(({ url }) => `a request to ${showUrl(url)}`);
    return this.activity.isInterrupted ? [] : open.length > 0 ? open : [`requests less than ${QUIET_MS} ms apart`];
  }

  private finish(requestId: string): void {
    this.inFlight.get(requestId)?.finish?.();
    if (!this.inFlight.delete(requestId)) return;
    this.lastBusy = Date.now();
    this.activity.changed();
  }
}
