/** The host's side of MCP Apps, on the official bridge. */

import {
  type ContentBlock,
  isJSONRPCErrorResponse,
  isJSONRPCRequest,
  ProtocolError,
  ProtocolErrorCode,
  parseJSONRPCMessage,
  type Tool,
  type Transport,
} from "@modelcontextprotocol/client";
import { AppBridge } from "@modelcontextprotocol/ext-apps/app-bridge";
import { briefJson, showName } from "../../core/json.ts";
import { quote, showUrl } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import type { ViewRequest } from "../../core/views.ts";
import { type ServerConnection, textIn } from "../../servers/connection.ts";
import { isVisibleTo } from "../../servers/view-meta.ts";
import { ignoreFailure } from "../browser/cdp/connection.ts";
import { hostContext, type ToolCall } from "./context.ts";
import type { ViewResource } from "./resource.ts";
import type { Size, Stage } from "./stage.ts";

const NOTES_KEPT = 12;
const SHOWN = 200;

const brief = (data: unknown): string => briefJson(data ?? {}, SHOWN);

const wordsOf = (content: ContentBlock[] = []): string =>
  quote(content.map((block) => (block.type === "text" ? block.text : `(${block.type})`)).join(" "), 500);

export class Host {
  hasShakenHands = false;
  /** It has begun its handshake. */
  hasSpoken = false;
  reported: Partial<Size> = {};
  /** The view's requests that its server has not answered. */
  readonly underWay = new Set<Promise<unknown>>();
  onChange = (): void => {};
  private readonly bridge: AppBridge;
  /** With how often each came, since a view may poll. */
  private readonly notes = new Map<string, number>();
  private hasDropped = false;

  constructor(
    private readonly connection: ServerConnection,
    private tools: Tool[],
    request: ViewRequest,
    { csp, permissions, notes }: ViewResource,
    call: ToolCall,
  ) {
    const modalities = { text: {}, image: {}, structuredContent: {} };
    const capabilities = {
      ...{ openLinks: {}, downloadFile: {}, serverTools: {}, serverResources: {}, logging: {} },
      ...{ message: modalities, updateModelContext: modalities, sandbox: { csp, permissions } },
    };
    // With no client, nothing reaches the server but by the handlers below.
    const bridge = new AppBridge(null, { name: "handeye", version: VERSION }, capabilities, {
      hostContext: hostContext(request, call),
    });
    this.bridge = bridge;
    for (const note of notes) this.note(note);
    // A view may shake hands again, as after a shim of its own has done so first.
    bridge.oninitialized = (): void => {
      ignoreFailure(bridge.sendToolInput({ arguments: call.args }));
      ignoreFailure(bridge.sendToolResult(call.result));
      this.hasShakenHands = true;
      this.onChange();
    };
    bridge.onsizechange = (size): void => {
      this.reported = { ...this.reported, ...size };
      this.onChange();
    };
    this.relayToServer();
    this.noteTheRest();
  }

  connect(stage: Stage): Promise<void> {
    const methods = new Map<unknown, string>();
    const transport: Transport = {
      start: async () => {},
      close: async () => transport.onclose?.(),
      send: async (message) => {
        const method = "id" in message ? methods.get(message.id) : undefined;
        if ("id" in message && !("method" in message)) methods.delete(message.id);
        if (method && isJSONRPCErrorResponse(message) && !/^(tools\/call|resources\/read)$/.test(method))
          this.note(`the view's request ${quote(method, 60)} was refused: ${quote(message.error.message, SHOWN)}`);
        await stage.post(message);
      },
    };
    stage.onMessage = (data): void => {
      try {
        const message = parseJSONRPCMessage(data);
        if (isJSONRPCRequest(message)) methods.set(message.id, message.method);
        this.hasSpoken ||= "method" in message && message.method === "ui/initialize";
        transport.onmessage?.(message);
      } catch {
        this.note(`the view sent ${brief(data)}, which is no JSON-RPC message`);
      }
    };
    return this.bridge.connect(transport);
  }

  takeNotes(): string[] {
    const notes = [...this.notes].map(([note, count]) => (count > 1 ? `${note} (${count} times)` : note));
    if (this.hasDropped) notes.push("the view did more, which is left out");
    this.notes.clear();
    this.hasDropped = false;
    return notes;
  }

  async sayGoodbye(ms: number): Promise<void> {
    if (this.hasShakenHands) await this.bridge.teardownResource({}, { timeout: ms }).catch(() => {});
  }

  close(): Promise<unknown> {
    return Promise.allSettled([this.bridge.close(), this.connection.close()]);
  }

  /** The latest are kept, since they are those of the step. Logs give way first. */
  private note(text: string): void {
    const count = (this.notes.get(text) ?? 0) + 1;
    this.notes.delete(text);
    this.notes.set(text, count);
    if (this.notes.size <= NOTES_KEPT) return;
    const all = [...this.notes.keys()];
    this.notes.delete(all.find((each) => each.startsWith("the view logged")) ?? (all[0] as string));
    this.hasDropped = true;
  }

  private async relay<T>(what: string, work: Promise<T>, describe: (result: T) => string = () => "ok"): Promise<T> {
    this.underWay.add(work);
    try {
      const result = await work;
      this.note(`the view ${what}: ${describe(result)}`);
      return result;
    } catch (error) {
      this.note(`the view ${what}: failed, ${quote((error as Error).message, SHOWN)}`);
      // An error of the transport's may name the server's address.
      throw error instanceof ProtocolError ? error : new Error("The server cannot be reached.");
    } finally {
      this.underWay.delete(work);
    }
  }

  private relayToServer(): void {
    const { bridge } = this;
    const { client } = this.connection;
    const requireVisible = async (name: string): Promise<void> => {
      if (!this.tools.some((tool) => tool.name === name)) this.tools = (await client.listTools()).tools;
      const tool = this.tools.find((each) => each.name === name);
      if (tool && isVisibleTo(tool, "app")) return;
      const cause = tool ? "its visibility lacks app" : "the server lists no such tool";
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Refused by the host: ${cause}.`);
    };
    bridge.oncalltool = ({ name, arguments: args }, { mcpReq: { signal } }) =>
      this.relay(
        `called ${showName(name)} ${brief(args)}`,
        requireVisible(name).then(() => client.callTool({ name, arguments: args }, { signal })),
        (result) => (result.isError ? `error ${quote(textIn(result), SHOWN)}` : "ok"),
      );
    bridge.onreadresource = ({ uri }, { mcpReq: { signal } }) =>
      this.relay(`read ${quote(uri, SHOWN)}`, client.readResource({ uri }, { signal }));
    bridge.onlistresources = () => this.relay("listed the resources", client.listResources());
    bridge.onlistresourcetemplates = () => this.relay("listed the resource templates", client.listResourceTemplates());
  }

  private noteTheRest(): void {
    const { bridge } = this;
    const noted = (what: string): Record<string, never> => {
      this.note(`the view ${what}`);
      return {};
    };
    bridge.onmessage = async ({ content }) => noted(`sent the message ${wordsOf(content)}`);
    bridge.onopenlink = async ({ url }) => noted(`asked to open ${quote(showUrl(url))}, which is not followed`);
    bridge.ondownloadfile = async ({ contents }) =>
      noted(`offered ${contents.length === 1 ? "a file" : "files"} to download, which is not saved`);
    bridge.onupdatemodelcontext = async ({ content, structuredContent }) =>
      noted(`set the model's context to ${content ? wordsOf(content) : brief(structuredContent)}`);
    bridge.onloggingmessage = ({ level, data }): void => void noted(`logged ${brief(data)} as ${level}`);
    bridge.onrequestteardown = (): void => void noted("asked to be closed");
    bridge.onrequestdisplaymode = async ({ mode }) => ({
      ...noted(`asked for the mode ${mode}, and stays inline`),
      mode: "inline",
    });
  }
}
