/** WebMCP: the tools that the documents of a tab have registered. */

import type { Protocol } from "devtools-protocol";
import type { DeclaredAction } from "../../../core/declared.ts";
import { isRecord, type JsonObject } from "../../../core/json.ts";
import { ignoreFailure, type Session } from "../cdp/connection.ts";
import { release } from "./handles.ts";

type Response = Protocol.WebMCP.ToolRespondedEvent;

const MOST_TOOLS = 1000;

export interface WebTool extends DeclaredAction {
  registered: Protocol.WebMCP.Tool;
  session: Session;
}

export interface Invocation {
  /** Gives nothing if its document goes without a word. */
  response: Promise<Response | undefined>;
  cancel(): void;
}

export class WebTools {
  private tools: Pick<WebTool, "registered" | "session">[] = [];
  private readonly origins = new Map<string, string>();
  /** The frames that have used each name since the page was loaded, so that a name never passes to another frame. */
  private readonly holders = new Map<string, string[]>();
  /** A response can come before we have heard the id of its invocation. */
  private early?: Map<string, Response>;
  private readonly waiting = new Map<string, { frameId: string; end(response?: Response): void }>();

  constructor(
    private readonly mainFrameId: string,
    private readonly isAlive: (frameId: string) => boolean,
  ) {}

  get all(): WebTool[] {
    return this.tools.filter(({ registered }) => this.isAlive(registered.frameId)).map((tool) => this.describe(tool));
  }

  follow(session: Session): Promise<unknown> {
    const drop = (isGone: (tool: Protocol.WebMCP.Tool, owner: Session) => boolean): void => {
      this.tools = this.tools.filter((tool) => !isGone(tool.registered, tool.session));
    };
    const isSame = (a: Protocol.WebMCP.RemovedTool, b: Protocol.WebMCP.RemovedTool): boolean =>
      a.name === b.name && a.frameId === b.frameId;
    session.on("WebMCP.toolsAdded", ({ tools }) => {
      drop((old) => tools.some((tool) => isSame(tool, old)));
      for (const { stackTrace: _, ...registered } of tools.slice(0, MOST_TOOLS - this.tools.length)) {
        this.tools.push({ registered, session });
        const holders = this.holders.get(registered.name) ?? [];
        if (!holders.includes(registered.frameId)) this.holders.set(registered.name, [...holders, registered.frameId]);
      }
    });
    session.on("WebMCP.toolsRemoved", ({ tools }) => drop((old) => tools.some((tool) => isSame(tool, old))));
    session.on("WebMCP.toolResponded", (response) => {
      release(session, response.exception);
      if (!this.early?.has(response.invocationId)) this.early?.set(response.invocationId, response);
      this.waiting.get(response.invocationId)?.end(response);
    });
    // The browser says nothing of the tools of a document that it leaves.
    session.on("Page.frameNavigated", ({ frame, type }) => {
      const isMain = frame.id === this.mainFrameId;
      drop(({ frameId }) => isMain || frameId === frame.id);
      if (isMain) this.holders.clear();
      if (isMain) this.origins.clear();
      this.abandon((frameId) => isMain || frameId === frame.id);
      if (type !== "BackForwardCacheRestore") return;
      ignoreFailure(session.send("WebMCP.disable"));
      ignoreFailure(session.send("WebMCP.enable"));
    });
    session.on("Page.frameDetached", (event) => {
      drop(({ frameId }, owner) => frameId === event.frameId && owner === session);
      this.abandon((frameId) => frameId === event.frameId);
    });
    session.on("Runtime.executionContextCreated", ({ context }) => {
      if (context.auxData?.isDefault) this.origins.set(context.auxData.frameId, context.origin);
    });
    // An older browser lacks the domain.
    return session.send("WebMCP.enable").catch(() => {});
  }

  async invoke({ registered: { frameId, name, toolId }, session }: WebTool, input: JsonObject): Promise<Invocation> {
    const early = new Map<string, Response>();
    this.early = early;
    const { invocationId } = await session
      .send("WebMCP.invokeTool", { frameId, input, ...(toolId ? { toolId } : { toolName: name }) })
      .finally(() => {
        if (this.early === early) this.early = undefined;
      });
    const response = new Promise<Response | undefined>((resolve) => {
      const end = (outcome?: Response): void => {
        this.waiting.delete(invocationId);
        resolve(outcome);
      };
      this.waiting.set(invocationId, { frameId, end });
      if (early.has(invocationId)) end(early.get(invocationId));
    });
    return { response, cancel: () => ignoreFailure(session.send("WebMCP.cancelInvocation", { invocationId })) };
  }

  private abandon(isGone: (frameId: string) => boolean): void {
    for (const { frameId, end } of this.waiting.values()) if (isGone(frameId)) end();
  }

  private describe({ registered, session }: Pick<WebTool, "registered" | "session">): WebTool {
    const { name, description, inputSchema, annotations = {}, frameId, backendNodeId } = registered;
    const holders = this.holders.get(name) ?? [];
    const isInFrame = frameId !== this.mainFrameId;
    const others = holders.filter((holder) => holder !== this.mainFrameId);
    return {
      ...{ registered, session },
      name: isInFrame && holders.length > 1 ? `${name}@${others.indexOf(frameId) + 1}` : name,
      summary: description,
      schema: isRecord(inputSchema) ? inputSchema : {},
      isReadOnly: annotations.readOnly,
      confirmer: annotations.consequential ? "caller" : undefined,
      onlyFillsForm: backendNodeId !== undefined && !annotations.autosubmit,
      frame: isInFrame ? (this.origins.get(frameId) ?? "") : undefined,
    };
  }
}
