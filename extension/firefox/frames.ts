/** The frames of one tab: keeps our scripts in their documents, and tells of their navigations as CDP would. */

import { CLOSED_PAGE } from "../../src/core/extension.ts";
import { type DriverEvents, ignore, Refusal } from "../background/driver.ts";
import { DocumentLine } from "./document.ts";
import { History } from "./history.ts";
import type { FromDocument } from "./wire.ts";

const SCRIPTS = [
  { world: "ISOLATED", file: "content.js" },
  { world: "MAIN", file: "page.js" },
] as const;

/** A content script that has run says hello within this time. */
const HELLO_MS = 1000;
/** A registration serves one load, which has begun by then. */
const REGISTERED_MS = 5000;
/** A page that has been loaded is shown within this time. */
const SHOWN_MS = 5000;

/** As `Page.navigate` answers. */
export interface Outcome {
  errorText?: string;
  loaderId?: string;
  isDownload?: boolean;
}

interface Trip {
  url: string;
  hasRequest?: boolean;
  unregister?(): void;
}

export class Frames {
  /** The name by which the hub knows our world. */
  worldName = "";
  readonly history: History;
  /** Hears how the main frame's navigation has ended. */
  onOutcome?: (outcome: Outcome) => void;
  private readonly documents = new Map<number, DocumentLine>();
  private readonly trips = new Map<number, Trip>();
  /** The frames whose new document will run our scripts by itself, each with the way to withdraw those. */
  private readonly prepared = new Map<number, () => void>();
  /** A document may say hello before the browser has told of its start, which is then no new navigation. */
  private readonly aheadOfBrowser = new Map<number, string>();
  private readonly loaders = new Map<number, string>();
  private readonly awaited = new Map<number, PromiseWithResolvers<void>>();

  constructor(
    private readonly tabId: number,
    private readonly targetId: string,
    url: string,
    private readonly events: DriverEvents,
  ) {
    this.history = new History(url);
  }

  nameOf(frameId: number): string {
    return frameId === 0 ? this.targetId : `${this.targetId}/${frameId}`;
  }

  loaderOf(frameId: number): string {
    return this.loaders.get(frameId) ?? "first";
  }

  emit(method: string, params: object): void {
    this.events.onEvent(this.tabId, undefined, method, params);
  }

  get all(): DocumentLine[] {
    return [...this.documents.values()];
  }

  /** Puts our scripts into a document that has none yet. */
  async documentIn(frame: number | string): Promise<DocumentLine> {
    const frameId = typeof frame === "number" ? frame : Number(frame.split("/")[1] ?? 0);
    if (!this.documents.has(frameId) && this.prepared.has(frameId)) await this.hello(frameId);
    if (!this.documents.has(frameId)) await this.inject(frameId).then(() => this.hello(frameId), ignore);
    const document = this.documents.get(frameId);
    if (!document) throw new Refusal(CLOSED_PAGE);
    return document;
  }

  /** Has our scripts run before the page's own. They cannot be registered for one tab, so it is for one load. */
  async prepare(frameId: number, url: string): Promise<void> {
    const { protocol, hostname, pathname } = new URL(url);
    const scripts = SCRIPTS.map(({ world, file }) => ({
      ...{ id: crypto.randomUUID(), js: [file], world, runAt: "document_start" as const },
      ...{ matches: [`${protocol}//${hostname}${pathname}*`], allFrames: frameId !== 0, persistAcrossSessions: false },
    }));
    await chrome.scripting.registerContentScripts(scripts).catch(ignore);
    const ids = scripts.map(({ id }) => id);
    const unregister = (): void => void chrome.scripting.unregisterContentScripts({ ids }).catch(ignore);
    Object.assign(this.trips.get(frameId) ?? {}, { unregister });
    setTimeout(unregister, REGISTERED_MS);
  }

  welcome(port: chrome.runtime.Port): void {
    const { frameId = 0 } = port.sender ?? {};
    const forget = (): void => {
      if (this.documents.get(frameId) === document) this.documents.delete(frameId);
      this.emit("Runtime.executionContextDestroyed", { executionContextUniqueId: document.id });
    };
    const document: DocumentLine = new DocumentLine(port, (message) => this.hear(frameId, document, message), forget);
  }

  isGoingTo(frameId: number, url: string): boolean {
    return this.trips.get(frameId)?.url === url;
  }

  onStart(frameId: number, url: string): void {
    if (this.isGoingTo(frameId, url) || this.aheadOfBrowser.get(frameId) === url) return;
    this.trips.set(frameId, { url });
    this.loaders.set(frameId, crypto.randomUUID());
    this.emit("Page.frameStartedNavigating", {
      frameId: this.nameOf(frameId),
      url,
      navigationType: "differentDocument",
    });
  }

  onCommit(frameId: number, url: string, how: string): void {
    if (this.aheadOfBrowser.get(frameId) === url) this.aheadOfBrowser.delete(frameId);
    else this.onArrival(frameId, url, how);
  }

  /** Both the browser and the new document tell of this, in either order. */
  onArrival(frameId: number, url: string, how: string, errorText?: string): void {
    const trip = this.trips.get(frameId);
    // A new tab's blank page may be reported after it has set out for its first.
    if (!trip || (url === "about:blank" && trip.hasRequest)) return;
    this.trips.delete(frameId);
    if (trip.unregister && !errorText) this.prepared.set(frameId, trip.unregister);
    else this.prepared.delete(frameId);
    for (const [id, document] of this.documents) if (frameId === 0 || id === frameId) document.close();
    if (frameId === 0) this.history.note(url, how);
    const frame = { id: this.nameOf(frameId), url, loaderId: this.loaderOf(frameId) };
    this.emit("Page.frameNavigated", { frame });
    if (frameId === 0) this.onOutcome?.({ loaderId: frame.loaderId, errorText });
  }

  /** From here on the request says how it ends, since Firefox calls a change of process a failure too. */
  onRequest(frameId: number, url: string, isRedirect: boolean): void {
    this.aheadOfBrowser.delete(frameId);
    if (!isRedirect) this.onStart(frameId, url);
    Object.assign(this.trips.get(frameId) ?? {}, { url, hasRequest: true });
    this.events.mayDownload(url, this.nameOf(frameId));
  }

  /** Firefox may ask the user what to do with a file, and says nothing of that. */
  onLoaded(frameId: number, url: string): void {
    const trip = this.trips.get(frameId);
    setTimeout(() => trip?.url === url && this.trips.get(frameId) === trip && this.onStop(frameId), SHOWN_MS);
  }

  onFailure(frameId: number, url: string): void {
    const trip = this.trips.get(frameId);
    if (trip?.url === url && !trip.hasRequest) this.onStop(frameId);
  }

  onDownload(url: string): void {
    for (const [frameId, trip] of this.trips) if (trip.url === url) this.onStop(frameId, true);
  }

  /** The frame has kept its document. */
  onStop(frameId: number, isDownload = false): void {
    this.trips.get(frameId)?.unregister?.();
    if (!this.trips.delete(frameId)) return;
    this.emit("Page.frameStoppedLoading", { frameId: this.nameOf(frameId) });
    if (frameId === 0) this.onOutcome?.({ errorText: "net::ERR_ABORTED", isDownload });
  }

  close(): void {
    for (const document of this.all) document.close();
  }

  private async hello(frameId: number): Promise<void> {
    if (this.documents.has(frameId)) return;
    const arrival = this.awaited.get(frameId) ?? Promise.withResolvers<void>();
    this.awaited.set(frameId, arrival);
    setTimeout(arrival.resolve, HELLO_MS);
    await arrival.promise;
    this.awaited.delete(frameId);
    this.prepared.delete(frameId);
  }

  private async inject(frameId: number): Promise<void> {
    const where = { target: { tabId: this.tabId, frameIds: [frameId] }, injectImmediately: true };
    const rejoin = (): boolean => {
      const { handeyeJoin } = globalThis as { handeyeJoin?: () => void };
      handeyeJoin?.();
      return handeyeJoin !== undefined;
    };
    const [earlier] = await chrome.scripting.executeScript({ ...where, func: rejoin });
    // The content script comes last, since the hub may call as soon as it has said hello.
    for (const { world, file } of earlier?.result ? [] : SCRIPTS.toReversed())
      await chrome.scripting.executeScript({ ...where, world, files: [file] });
  }

  private hear(frameId: number, document: DocumentLine, message: FromDocument): void {
    const name = this.nameOf(frameId);
    if (message.type === "hello") {
      if (message.arrival && this.trips.has(frameId)) this.aheadOfBrowser.set(frameId, message.url);
      if (message.arrival) this.onArrival(frameId, message.url, message.arrival);
      this.prepared.get(frameId)?.();
      this.prepared.delete(frameId);
      this.documents.get(frameId)?.close();
      this.documents.set(frameId, document);
      const context = { name: this.worldName, id: document.id, uniqueId: document.id, auxData: { frameId: name } };
      this.emit("Runtime.executionContextCreated", { context });
      this.awaited.get(frameId)?.resolve();
    } else if (message.type === "moved") {
      this.trips.delete(frameId);
      if (frameId === 0) this.history.note(message.url, message.how);
      this.emit("Page.navigatedWithinDocument", { frameId: name, url: message.url });
      if (frameId === 0) this.onOutcome?.({});
    } else if (message.type === "download") this.events.mayDownload(message.url, name);
    else if (message.type === "open") this.events.openFor(this.tabId, message.url);
    else if (message.type === "event") this.emit(message.method, { ...message.params, frameId: name });
  }
}
