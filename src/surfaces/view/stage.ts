/** The page that holds a view's frame, and the way that messages take to it. All of it goes over CDP. */

import { buildAllowAttribute } from "@modelcontextprotocol/ext-apps/app-bridge";
import { type JsonObject, parseJson } from "../../core/json.ts";
import type { Progress } from "../../core/progress.ts";
import { showUrl } from "../../core/text.ts";
import type { ViewRequest } from "../../core/views.ts";
import { HOST_ORIGIN, VIEW_ORIGIN } from "../../page/view-origins.ts";
import { ignoreFailure, type Session } from "../browser/cdp/connection.ts";
import type { Served, Site } from "../browser/tab/gate.ts";
import type { Tab } from "../browser/tab/tab.ts";
import type { World } from "../browser/tab/world.ts";
import { PALETTES } from "./context.ts";
import { cspOf, type ViewResource } from "./resource.ts";

/** Put here by the build. */
declare const OPENAI_BUNDLE: string;

/** Both the isolated world that hears the view, and its way to us. A frame inside the view reaches neither. */
const RELAY = "handeyeRelay";
const RELAY_SCRIPT = `window === top && addEventListener("message", ({ source, origin, data }) =>
  source === frames[0] && origin === "${VIEW_ORIGIN}" && ${RELAY}(JSON.stringify(data) ?? ""))`;
const FLUSH = `new Promise((done) => { addEventListener("message", ({ source }) => source === window && done()); postMessage(0) })`;

/** As a literal, `__proto__` would not stay a key. */
const asExpression = (data: unknown): string => `JSON.parse(${JSON.stringify(JSON.stringify(data))})`;

function hostPage({ permissions }: ViewResource, theme: ViewRequest["theme"]): Buffer {
  const allow = ["tools", buildAllowAttribute(permissions)].filter(Boolean).join("; ");
  return Buffer.from(`<!doctype html><link rel="icon" href="data:,"><style>
    html { color-scheme: ${theme}; background: ${PALETTES[theme].background[0]} }
    iframe { position: fixed; inset: 0; width: 100%; height: 100%; border: 0 }
  </style><iframe sandbox="allow-scripts allow-same-origin allow-forms" allow="${allow}" src="${VIEW_ORIGIN}/"></iframe>`);
}

export interface Size {
  width: number;
  height: number;
}

export class Stage implements Site {
  readonly origins = [HOST_ORIGIN, VIEW_ORIGIN];
  onMessage?: (message: unknown) => void;
  private tab?: Tab;
  private resource?: ViewResource;
  private viewFrameId?: string;
  private hasArrived = false;

  constructor(
    private readonly request: ViewRequest,
    readonly isLocal: boolean,
  ) {}

  private get session(): Session {
    return (this.tab as Tab).session;
  }

  serve(url: string, frameId: string, isDocument: boolean): Served | "aborted" | undefined {
    const { resource } = this;
    const page = (body: Buffer, headers = {}): Served => ({
      ...{ status: 200, body },
      headers: { "content-type": "text/html; charset=utf-8", ...headers },
    });
    if (resource && isDocument && url === `${HOST_ORIGIN}/` && !this.viewFrameId)
      return page(hostPage(resource, this.request.theme));
    if (resource && isDocument && url === `${VIEW_ORIGIN}/` && frameId === (this.viewFrameId ?? frameId)) {
      this.viewFrameId = frameId;
      return page(resource.html, { "content-security-policy": cspOf(resource) });
    }
    if (isDocument && frameId === this.viewFrameId) {
      this.tab?.activity.note(`the view tried to go to ${showUrl(url)}, which is not followed`);
      return "aborted";
    }
    return this.origins.includes(new URL(url).origin) ? { status: 404 } : undefined;
  }

  /** What can be done before the view is known. */
  prepare(tab: Tab, size: Size): Promise<unknown> {
    this.tab = tab;
    const { session } = tab;
    session.on("Runtime.bindingCalled", ({ name, payload }) => name === RELAY && this.onMessage?.(parseJson(payload)));
    session.on("Page.frameNavigated", ({ frame }) => {
      this.hasArrived ||= frame.id === this.viewFrameId;
    });
    return Promise.all([
      session.send("Runtime.addBinding", { name: RELAY, executionContextName: RELAY }),
      session.send("Page.addScriptToEvaluateOnNewDocument", { source: RELAY_SCRIPT, worldName: RELAY }),
      session.send("Emulation.setEmulatedMedia", {
        features: [{ name: "prefers-color-scheme", value: this.request.theme }],
      }),
      session.send("Emulation.setScrollbarsHidden", { hidden: true }),
      this.resize(size),
    ]);
  }

  /** Asked before the tool is called, since that may have effects. */
  async isSelector(css: string): Promise<boolean> {
    const expression = `void document.querySelector(${asExpression(css)})`;
    return !(await this.session.send("Runtime.evaluate", { expression })).exceptionDetails;
  }

  /** `openAi` are the values of `window.openai`. */
  async load(resource: ViewResource, openAi: JsonObject | undefined): Promise<void> {
    this.resource = resource;
    const source =
      openAi && `location.origin === "${VIEW_ORIGIN}" && ((GLOBALS) => {${OPENAI_BUNDLE}})(${asExpression(openAi)})`;
    if (source) await this.session.send("Page.addScriptToEvaluateOnNewDocument", { source });
    await this.session.send("Page.navigate", { url: `${HOST_ORIGIN}/` });
  }

  /** The view's document, once it is there. */
  async document(progress: Progress): Promise<World> {
    const tab = this.tab as Tab;
    await tab.activity.until(() => this.hasArrived, progress);
    return tab.documentIn(this.viewFrameId ?? "");
  }

  async post(message: unknown): Promise<void> {
    await this.session.send("Runtime.evaluate", {
      expression: `frames[0].postMessage(${asExpression(message)}, "${VIEW_ORIGIN}")`,
    });
  }

  /** Returns once we have heard all that the view has sent so far. */
  async flush(): Promise<void> {
    await this.session.send("Runtime.evaluate", { expression: FLUSH, awaitPromise: true });
  }

  /** Keys then go to the view, as after a click into it. */
  focus(): void {
    ignoreFailure(this.session.send("Runtime.evaluate", { expression: "frames[0].focus()" }));
  }

  async resize(size: Size): Promise<void> {
    const deviceScaleFactor = this.request.scale ?? 1;
    await this.session.send("Emulation.setDeviceMetricsOverride", { ...size, deviceScaleFactor, mobile: false });
  }
}
