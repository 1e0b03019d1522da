/** Answers, for one tab, the CDP commands that the hub sends. */

import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping.js";
import { messageOf } from "../../src/core/errors.ts";
import { type DriverEvents, ignore, Refusal } from "../background/driver.ts";
import { DocumentGone, type DocumentLine } from "./document.ts";
import { Frames, type Outcome } from "./frames.ts";
import { Requests } from "./requests.ts";
import { DIALOG_PATH, type Onward } from "./wire.ts";

type Commands = {
  [Method in keyof ProtocolMapping.Commands]?: (
    params: NonNullable<ProtocolMapping.Commands[Method]["paramsType"][0]>,
  ) => unknown;
};

/** What they switch on is on, or is not to be had. */
const NEEDLESS = /\.enable$|addBinding|setAutoAttach|setFocusEmulation|setIntercept|getMetrics|Durable/;
/** Firefox treats a warmed tab as visible for 2 s. */
const WARM_MS = 1000;

/** Runs in the page's world. */
async function evaluateInPage(expression: string): Promise<{ value?: unknown; thrown?: string }> {
  try {
    // biome-ignore lint/security/noGlobalEval: this is `uiv.evaluate`, with no more rights than the page has
    return { value: await globalThis.eval(expression) };
  } catch (error) {
    return { thrown: `${error}` };
  }
}

export class FirefoxTab {
  readonly frames: Frames;
  private readonly requests: Requests;
  private inputs: Promise<unknown> = Promise.resolve();
  private warmedAt = 0;

  constructor(
    private readonly tabId: number,
    targetId: string,
    url: string,
    events: DriverEvents,
  ) {
    this.frames = new Frames(tabId, targetId, url, events);
    this.requests = new Requests(tabId, this.frames);
  }

  async send(method: string, params: object | undefined): Promise<unknown> {
    // Without this, a tab that is not in front has no scroll events, transitions or layout observers.
    if (Date.now() - this.warmedAt > WARM_MS) {
      this.warmedAt = Date.now();
      void browser.tabs.warmup(this.tabId).catch(ignore);
    }
    const command = this.commands[method as keyof Commands] as ((params: unknown) => unknown) | undefined;
    if (command) return command(params ?? {});
    if (!NEEDLESS.test(method)) throw new Error("Not allowed in Firefox");
  }

  close(): void {
    this.requests.close();
    this.frames.close();
  }

  private readonly commands: Commands = {
    "Page.addScriptToEvaluateOnNewDocument": ({ worldName }) => {
      this.frames.worldName = worldName ?? this.frames.worldName;
    },
    "Page.createIsolatedWorld": ({ frameId }) => this.frames.documentIn(frameId).then(ignore),
    "Page.searchInResource": () => ({ result: [] }),
    "Page.getFrameTree": async () => ({ frameTree: { frame: { url: (await chrome.tabs.get(this.tabId)).url } } }),
    "Runtime.callFunctionOn": async ({ uniqueContextId, functionDeclaration, arguments: args = [] }) => {
      const document = this.frames.all.find(({ id }) => id === uniqueContextId);
      if (!document) throw new DocumentGone();
      return document.call("run", functionDeclaration, args).then(
        (result) => ({ result: { ...result, objectId: result.objectId && `${document.id} ${result.objectId}` } }),
        (error) =>
          error instanceof DocumentGone ? Promise.reject(error) : { exceptionDetails: { text: messageOf(error) } },
      );
    },
    "Runtime.evaluate": ({ expression }) => this.evaluate(expression),
    "Runtime.releaseObject": ({ objectId }) => this.ownerOf(objectId).call("release", objectId),
    "DOM.resolveNode": ({ backendNodeId, executionContextId }) => ({
      object: { objectId: `${executionContextId} ${backendNodeId}` },
    }),
    "DOM.describeNode": async ({ objectId = "" }) => {
      const frameId = await this.ownerOf(objectId).call("frameIn", objectId);
      return { node: { frameId: frameId > 0 ? this.frames.nameOf(frameId) : undefined } };
    },

    "Input.dispatchMouseEvent": (input) => this.input((document, at) => document.call("mouse", { ...input, ...at })),
    "Input.dispatchKeyEvent": (input) => this.input((document) => document.call("key", input)),
    "Input.insertText": (input) => this.input((document) => document.call("insertText", input)),
    "Page.handleJavaScriptDialog": (answer) => {
      for (const document of this.frames.all) document.post({ type: "dialog", ...answer });
      this.frames.emit("Page.javascriptDialogClosed", { result: answer.accept });
      // The answer must be there before the script goes on.
      const pings = this.frames.all.map((document) => document.call("ping"));
      return Promise.allSettled(pings).then(() => this.requests.answer(DIALOG_PATH, { cancel: true }));
    },

    "Page.navigate": ({ url }) => this.navigate(url),
    "Page.reload": () => {
      if (this.requests.wasPosted)
        throw new Refusal("Firefox would ask the user before it sends the form again; use goto");
      return chrome.tabs.reload(this.tabId);
    },
    "Page.stopLoading": async () => (await this.frames.documentIn(0)).call("stop"),
    "Page.getNavigationHistory": () => this.frames.history.describe(),
    "Page.navigateToHistoryEntry": ({ entryId }) =>
      this.frames.history.aimAt(entryId) < 0 ? chrome.tabs.goBack(this.tabId) : chrome.tabs.goForward(this.tabId),

    "Page.getLayoutMetrics": () => ({ cssVisualViewport: {} }),
    "Page.captureScreenshot": async ({ format = "png", quality, clip }) => {
      const { scale = 1, ...rect } = clip ?? {};
      const options = { format, quality, rect: clip && rect, scale: scale * devicePixelRatio };
      return { data: (await browser.tabs.captureTab(this.tabId, options)).split(",")[1] };
    },

    "Fetch.enable": ({ patterns = [] }) => {
      this.requests.holdsAll = patterns.some(({ urlPattern }) => urlPattern === "*");
    },
    "Fetch.continueRequest": ({ requestId }) => this.requests.answer(requestId, {}),
    "Fetch.failRequest": ({ requestId }) => this.requests.answer(requestId, { cancel: true }),
    "Fetch.continueWithAuth": ({ requestId, authChallengeResponse: { username, password = "" } }) =>
      this.requests.answer(
        requestId,
        username === undefined ? { cancel: true } : { authCredentials: { username, password } },
      ),
    "Network.getResponseBody": ({ requestId }) => this.requests.bodyOf(requestId),
  };

  /** An object's id begins with that of its document. */
  private ownerOf(objectId: string): DocumentLine {
    const document = this.frames.all.find(({ id }) => objectId.startsWith(id));
    if (!document) throw new DocumentGone();
    return document;
  }

  /** One event at a time, each from the top down to the frame that it is meant for. */
  private input(give: (document: DocumentLine, at: Onward) => Promise<Onward | undefined>): Promise<unknown> {
    const deliver = async (): Promise<void> => {
      for (let next: Onward | undefined = { frameId: 0 }; next; )
        next = await give(await this.frames.documentIn(next.frameId), next);
    };
    // A page that is left in mid-event has heard it.
    const delivery = this.inputs
      .then(deliver)
      .catch((error) => (error instanceof DocumentGone ? undefined : Promise.reject(error)));
    this.inputs = delivery.catch(ignore);
    return delivery;
  }

  private async evaluate(expression: string): Promise<unknown> {
    // The hub asks this to learn whether the page is frozen.
    if (expression === "0")
      return (await this.frames.documentIn(0)).call("ping").then(() => ({ result: { value: 0 } }));
    const target = { tabId: this.tabId };
    const [frame] = await chrome.scripting.executeScript({
      target,
      world: "MAIN",
      func: evaluateInPage,
      args: [expression],
    });
    if (!frame?.result) throw new Error("its result cannot be copied");
    const { value, thrown } = frame.result;
    return thrown === undefined ? { result: { value } } : { exceptionDetails: { exception: { description: thrown } } };
  }

  private async navigate(url: string): Promise<Outcome> {
    const ending = Promise.withResolvers<Outcome>();
    this.frames.onStop(0);
    this.frames.onOutcome = ending.resolve;
    await chrome.tabs.update(this.tabId, { url }).catch(() => {
      throw new Refusal("Firefox lets no extension open that kind of address; serve the page over http");
    });
    return ending.promise;
  }
}
