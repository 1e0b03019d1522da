/** A line to one MCP server, of either era. Import this on demand: the SDK is large. */

import {
  type CallToolResult,
  Client,
  type OAuthClientProvider,
  ProtocolError,
  ProtocolErrorCode,
  type Tool,
  type Transport,
} from "@modelcontextprotocol/client";
import { argumentsFromWords } from "../core/argument-words.ts";
import { signatureOf } from "../core/declared.ts";
import { HandeyeError, messageOf, UsageError } from "../core/errors.ts";
import { type JsonObject, showName } from "../core/json.ts";
import { type Progress, seconds } from "../core/progress.ts";
import type { Settings } from "../core/settings.ts";
import { quote } from "../core/text.ts";
import { VERSION } from "../core/version.ts";
import { ServerFailure } from "../core/views.ts";
import { faultIn } from "../schemas/arguments.ts";
import { failureOf, nameOf, statusOf } from "./failures.ts";
import { oauthProvider, savedGrant } from "./oauth.ts";
import type { SavedServer } from "./store.ts";
import { type HttpTransport, httpTransport, stdioTransport } from "./transports.ts";

/** Without this, a server may leave its views out. */
const CAPABILITIES = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } };
const LAST_WORDS = 600;
const TOOLS_NAMED = 20;
const GOODBYE_MS = 1000;

export interface RequestOptions {
  signal: AbortSignal;
  timeout: number;
}

const optionsOf = ({ signal, remainingMs }: Progress): RequestOptions => ({ signal, timeout: remainingMs + 1 });

export function textIn({ content }: CallToolResult): string {
  return content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
}

export class ServerConnection {
  /** The one that was tried last. */
  transport?: Transport;
  /** As the SDK gave it. */
  lastError?: unknown;
  private opened?: Client;
  private lastWords = "";
  private isClosed = false;

  constructor(
    readonly server: SavedServer,
    private readonly settings: Settings,
  ) {}

  get name(): string {
    return nameOf(this.server);
  }

  get client(): Client {
    return this.opened as Client;
  }

  /** `signingIn` stands in for the saved grant. */
  async open(progress: Progress, signingIn?: OAuthClientProvider): Promise<void> {
    const { server, settings } = this;
    const attempt = async (transport: Transport, mode: "auto" | "legacy"): Promise<void> => {
      await this.opened?.close();
      if (this.isClosed) throw new HandeyeError("the connection was closed");
      const options = { capabilities: CAPABILITIES, versionNegotiation: { mode }, logger: {} };
      this.transport = transport;
      this.opened = new Client({ name: "handeye", version: VERSION }, options);
      await this.opened.connect(transport, optionsOf(progress));
    };
    await this.ask(progress, () => {
      if (!("url" in server)) {
        // To ask a program for its era, the SDK starts it twice. Nearly all take the old greeting.
        return attempt(this.spawned(server), "legacy").catch((error) =>
          error instanceof ProtocolError ? attempt(this.spawned(server), "auto") : Promise.reject(error),
        );
      }
      const auth = signingIn ?? (server.oauth && oauthProvider(savedGrant(settings.home, server)));
      const orElse = (statuses: number[], isOld: boolean) => (error: unknown) =>
        statuses.includes(statusOf(error) ?? 0)
          ? attempt(httpTransport(server, auth, isOld), "legacy").catch((next) =>
              Promise.reject(statusOf(next) === 401 ? next : error),
            )
          : Promise.reject(error);
      // An old server may fail on the question about its era, and an older one takes no POST.
      return attempt(httpTransport(server, auth, false), "auto")
        .catch(orElse([500], false))
        .catch(orElse([400, 404, 405], true));
    });
  }

  /** Makes a request, and turns its failure into one that names the next move. */
  async ask<T>(progress: Progress, request: (client: Client, options: RequestOptions) => Promise<T>): Promise<T> {
    try {
      // The SDK's own timeout does not cover opening a stream.
      return await progress.race(request(this.client, optionsOf(progress)), "");
    } catch (error) {
      progress.throwIfCancelled();
      this.lastError = error;
      const cause = progress.remainingMs === 0 ? new Error("timed out") : error;
      throw failureOf(cause, this.server, this.lastWords.trim());
    }
  }

  async tools(progress: Progress): Promise<Tool[]> {
    return (await this.ask(progress, (client, options) => client.listTools(undefined, options))).tools;
  }

  toolAmong(tools: Tool[], name: string): Tool {
    const tool = tools.find((each) => each.name === name);
    if (tool) return tool;
    const names = tools.slice(0, TOOLS_NAMED).map((each) => showName(each.name));
    throw new ServerFailure(
      "bad_argument",
      `${this.name} has no tool ${quote(name, 80)}. It has ${names.join(", ") || "none"}${tools.length > names.length ? " and more" : ""}.`,
    );
  }

  /** Throws for a result that is an error. */
  async call({ name }: Tool, args: JsonObject, progress: Progress): Promise<CallToolResult> {
    const [tool, ms] = [showName(name), progress.remainingMs];
    const failure = (words: string, result?: CallToolResult): ServerFailure =>
      new ServerFailure("tool_error", `The tool ${tool} has failed: ${quote(words, 2000)}`, result);
    const result = await this.ask(progress, (client, options) =>
      client.callTool({ name, arguments: args }, options).catch((error) => {
        if (!(error instanceof ProtocolError)) throw error;
        const isArgument = error.code === ProtocolErrorCode.InvalidParams && !/output schema/i.test(error.message);
        if (!isArgument) throw failure(error.message);
        throw new ServerFailure("bad_argument", `The tool ${tool} refuses its arguments: ${quote(error.message, 500)}`);
      }),
    ).catch((error) => {
      if (error instanceof ServerFailure && error.kind === "unreachable")
        error.message += ` The tool ${tool} was called, and may have taken effect.`;
      if (progress.remainingMs > 0) throw error;
      const late = `The tool ${tool} has not answered in ${seconds(ms)}, and may still take effect. Raise the timeout.`;
      throw new ServerFailure("tool_error", late);
    });
    if (result.isError) throw failure(textIn(result), result);
    return result;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    const transport = this.transport as HttpTransport | undefined;
    if (transport && "terminateSession" in transport && transport.sessionId) {
      const late = new Promise((resolve) => setTimeout(resolve, GOODBYE_MS).unref());
      await Promise.race([transport.terminateSession().catch(() => {}), late]);
    }
    await Promise.allSettled([this.opened?.close(), this.transport?.close()]);
  }

  private spawned(server: Exclude<SavedServer, { url: string }>): Transport {
    const transport = stdioTransport(server, this.settings);
    transport.stderr?.on("data", (chunk: Buffer) => {
      this.lastWords = (this.lastWords + chunk).slice(-LAST_WORDS);
    });
    return transport;
  }
}

/** From an object, or from the words of a shell. */
export async function argumentsFor(
  name: string,
  schema: JsonObject,
  given: JsonObject | string[],
): Promise<JsonObject> {
  try {
    const args = Array.isArray(given) ? argumentsFromWords(given, schema) : given;
    // Where the schema cannot be used, the server has the last word.
    const fault = await faultIn(args, schema).catch(() => undefined);
    if (fault) throw new UsageError(fault);
    return args;
  } catch (error) {
    const form = signatureOf({ name, schema });
    throw new ServerFailure("bad_argument", `Wrong arguments: ${messageOf(error)}. The form is ${form}.`);
  }
}
