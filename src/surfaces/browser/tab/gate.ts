/** Holds a tab's loads to its owner's policy, and turns a server's demand for a password into a dialog. */

import type { Protocol } from "devtools-protocol";
import { messageOf } from "../../../core/errors.ts";
import type { Owner } from "../../../core/surface.ts";
import { showUrl } from "../../../core/text.ts";
import { ignoreFailure, type Session } from "../cdp/connection.ts";
import type { Activity } from "./activity.ts";
import { signInDialog } from "./dialog.ts";

type Answer = Protocol.Fetch.AuthChallengeResponse;

const PAGES: Protocol.Fetch.RequestPattern[] = [{ urlPattern: "file:*" }, { resourceType: "Document" }];
/** The browser tells of a demand for a password only for requests that it pauses for us. */
const PAGES_AND_SCRIPTS: Protocol.Fetch.RequestPattern[] = [
  ...PAGES,
  { resourceType: "XHR" },
  { resourceType: "Fetch" },
];
const LARGE_BODY = 1_000_000;

export interface Served {
  status: number;
  headers?: Record<string, string>;
  body?: Buffer;
}

/** Pages that come from us, over the debugging connection, and not from the network. */
export interface Site {
  origins: string[];
  /** Its pages may reach this machine and its network, which a browser otherwise asks its user about. */
  isLocal: boolean;
  /** Is asked about every document, and about all of its origins. Gives nothing for what is left to the network. */
  serve(url: string, frameId: string, isDocument: boolean): Served | "aborted" | undefined;
}

export function refusalOf(owner: Owner, url: string): string | undefined {
  try {
    owner.checkUrl(url);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export class Gate {
  /** The requests that wait for the answer of the open dialog. */
  private asking?: { realm: string; waiting: Map<string, (answer: Answer) => void> };
  /** Realms for which the dialog was cancelled. A page that polls one must not bring it back without end. */
  private readonly declined = new Set<string>();
  private readonly answered = new Set<string>();
  private readonly sessions = new Set<Session>();
  private isSparing = false;
  /** The last address that the tab itself was kept from. */
  refusedPage?: string;

  constructor(
    private readonly activity: Activity,
    private readonly owner: Owner,
    private readonly mainFrameId: string,
    /** The browser itself keeps this tab to its list of hosts. */
    private readonly isFenced: boolean,
    private readonly site?: Site,
  ) {}

  follow(session: Session): Promise<unknown> {
    session.on("Fetch.requestPaused", (event) => ignoreFailure(this.decide(session, event)));
    session.on("Fetch.authRequired", (event) => this.ask(session, event));
    session.on("Network.responseReceivedExtraInfo", ({ statusCode, headers }) => {
      const isDemand = statusCode === 401 && Object.keys(headers).some((name) => /^www-authenticate$/i.test(name));
      if (!isDemand || !this.isSparing) return;
      this.activity.note("a request wants a name and password; repeat the step to be asked for them");
      ignoreFailure(this.spareUploads(false));
    });
    session.on("Page.frameNavigated", ({ frame }) => {
      if (frame.id === this.mainFrameId) ignoreFailure(this.spareUploads(false));
    });
    this.sessions.add(session);
    return this.enable(session);
  }

  /** A paused request is sent to us with its whole body, so a page that sends files is left to itself. */
  async spareUploads(isSparing: boolean): Promise<void> {
    if (isSparing === this.isSparing || (this.owner.settings.allowHosts && !this.isFenced)) return;
    this.isSparing = isSparing;
    await Promise.all(
      [...this.sessions].map((session) => this.enable(session).catch(() => this.sessions.delete(session))),
    );
  }

  private enable(session: Session): Promise<unknown> {
    const usual = this.owner.settings.allowHosts ? [{ urlPattern: "*" }] : PAGES_AND_SCRIPTS;
    const own = this.site?.origins.map((origin) => ({ urlPattern: `${origin}/*` })) ?? [];
    const patterns = [...(this.isSparing ? PAGES : usual), ...own];
    return session.send("Fetch.enable", { patterns, handleAuthRequests: true });
  }

  private decide(session: Session, event: Protocol.Fetch.RequestPausedEvent): Promise<unknown> {
    const { requestId, request, resourceType, frameId } = event;
    if (request.postDataEntries?.some(({ bytes = "" }) => bytes.length > LARGE_BODY))
      ignoreFailure(this.spareUploads(true));
    const served = this.site?.serve(request.url, frameId, resourceType === "Document");
    if (served === "aborted") return session.send("Fetch.failRequest", { requestId, errorReason: "Aborted" });
    if (served) {
      const responseHeaders = Object.entries(served.headers ?? {}).map(([name, value]) => ({ name, value }));
      const body = served.body?.toString("base64") ?? "";
      return session.send("Fetch.fulfillRequest", { requestId, responseCode: served.status, responseHeaders, body });
    }
    // What an extension loads of its own is not the page's doing.
    const refusal = /^(https?|file):/.test(request.url) ? refusalOf(this.owner, request.url) : undefined;
    if (!refusal) return session.send("Fetch.continueRequest", { requestId });
    const isPage = resourceType === "Document" && frameId === this.mainFrameId;
    if (isPage) {
      this.refusedPage = request.url;
      this.activity.changed();
    }
    if (resourceType === "Document") this.activity.blame(frameId, `${showUrl(request.url)} was blocked: ${refusal}`);
    // An aborted navigation leaves the tab where it was, and not on an error page that its owner may not see.
    return session.send("Fetch.failRequest", { requestId, errorReason: isPage ? "Aborted" : "BlockedByClient" });
  }

  private ask(session: Session, { requestId, authChallenge, resourceType }: Protocol.Fetch.AuthRequiredEvent): void {
    const { activity } = this;
    const realm = `${authChallenge.origin} ${authChallenge.realm}`;
    const respond = (authChallengeResponse: Answer): void => {
      this.answered.add(requestId);
      ignoreFailure(session.send("Fetch.continueWithAuth", { requestId, authChallengeResponse }));
    };
    if (activity.dialog?.kind === "signIn" && this.asking?.realm === realm) {
      this.asking.waiting.set(requestId, respond);
      return;
    }
    if (activity.dialog || (this.declined.has(realm) && resourceType !== "Document" && !activity.step)) {
      respond({ response: "CancelAuth" });
      return;
    }

    if (this.answered.has(requestId) && activity.step)
      activity.step.mishap = "the server refused that name or password";
    this.answered.clear();
    const waiting = new Map([[requestId, respond]]);
    this.asking = { realm, waiting };
    activity.openDialog(
      signInDialog(authChallenge, (credentials) => {
        if (!credentials) this.declined.add(realm);
        for (const answer of waiting.values())
          answer(credentials ? { response: "ProvideCredentials", ...credentials } : { response: "CancelAuth" });
      }),
    );
  }
}
