import { once } from "node:events";
import type { Socket } from "node:net";
import { HandeyeError, messageOf } from "../core/errors.ts";
import type { Settings } from "../core/settings.ts";
import type { Request } from "../tools/runner.ts";
import type { Reply } from "../tools/tool.ts";
import type { CallOptions as PublicCallOptions, ConnectOptions as PublicConnectOptions } from "./options.ts";
import { BUILD, dial, type FromHub, type Greeting, receive, send, type ToHub } from "./protocol.ts";
import { homeOf, readSettings } from "./settings.ts";
import { reachHub } from "./starter.ts";

/** In characters of JSON. */
export const LARGEST_CALL = 16_000_000;

const MAX_ATTEMPTS = 5;
const GREETING_MS = 20_000;

export interface ConnectOptions extends PublicConnectOptions {
  /** What `HANDEYE_DESKTOP` is when the user has not set it. Default: `windows`. */
  desktop?: Settings["desktop"];
}

export interface CallOptions extends PublicCallOptions {
  /** What the log calls this client. */
  caller?: string;
  /** Asks whether agents may use an application. Gives nothing where the user has not chosen. */
  askUser?(app: string): Promise<boolean | undefined>;
  answerWithinMs?: Request["answerWithinMs"];
  namedMacro?: Settings["namedMacro"];
  screenshot?: Settings["screenshot"];
  mayReplace?: Settings["mayReplace"];
}

function closed(socket: Socket): Promise<unknown> {
  return socket.closed ? Promise.resolve() : new Promise((resolve) => socket.once("close", resolve));
}

const errorReply = (text: string): Reply => ({ text: `error: ${text}`, isError: true });

function objectionTo(args: unknown): string | undefined {
  try {
    if ((JSON.stringify(args)?.length ?? 0) <= LARGEST_CALL) return undefined;
    return "A call may have 16 million characters, so nothing was done. Split it, or use a file.";
  } catch {
    return "The arguments hold a BigInt or a cycle, so nothing was done. Give plain JSON values.";
  }
}

/** A client's line to the hub. It connects with the first call, and again after the hub has ended. */
export class HubConnection {
  private socket?: Promise<Socket>;
  private lastId = 0;
  private browser: Reply["browser"];
  private remark?: string;
  private readonly waiting = new Map<
    number,
    { resolve(reply: Reply): void } & Pick<CallOptions, "onProgress" | "askUser">
  >();

  constructor(private readonly options: ConnectOptions = {}) {}

  /** Calls a tool. A failure is a reply with `isError`; a call is never sent twice. */
  call(
    tool: string,
    args: unknown = {},
    {
      signal,
      caller = "library",
      answerWithinMs,
      onProgress,
      askUser,
      namedMacro,
      screenshot,
      mayReplace,
    }: CallOptions = {},
  ): Promise<Reply> {
    const objection = objectionTo(args);
    if (objection) return Promise.resolve({ ...errorReply(objection), isUsageError: true });
    const write = (id: number, given: Settings): ToHub => {
      const { browser = given.browser } = this;
      const settings = { ...given, namedMacro, screenshot, mayReplace, browser: browser ?? undefined };
      return {
        type: "call",
        id,
        caller,
        request: { tool, args, settings, answerWithinMs },
        canAsk: askUser !== undefined,
      };
    };
    return this.ask(write, { signal, onProgress, askUser }).then(({ browser = this.browser, ...reply }) => {
      const { remark } = this;
      this.browser = browser;
      this.remark = undefined;
      return remark ? { ...reply, text: `${reply.text}\nnote: ${remark}` } : reply;
    });
  }

  /** Starts the hub if need be, and keeps it running for the extension until it is stopped. */
  keepRunning(): Promise<Reply> {
    return this.ask((id, settings) => ({ type: "keep", id, settings }), {});
  }

  private async ask(
    write: (id: number, settings: Settings) => ToHub,
    { signal, onProgress, askUser }: CallOptions,
  ): Promise<Reply> {
    const { env = process.env, cwd = process.cwd() } = this.options;
    let socket: Socket;
    let settings: Settings;
    try {
      settings = readSettings({ ...env }, cwd, this.options.desktop);
      this.socket ??= this.open(settings.home).catch((error) => {
        this.socket = undefined;
        throw error;
      });
      socket = await this.socket;
    } catch (error) {
      return errorReply(messageOf(error));
    }
    if (signal?.aborted) return errorReply("The call was cancelled.");
    if (socket.closed) return errorReply("Handeye's hub has just ended, so nothing was done. Try again.");

    const id = ++this.lastId;
    const cancel = (): void => send(socket, { type: "cancel", id });
    signal?.addEventListener("abort", cancel);
    send(socket, write(id, settings));
    return new Promise<Reply>((resolve) => this.waiting.set(id, { resolve, onProgress, askUser })).finally(() => {
      this.waiting.delete(id);
      signal?.removeEventListener("abort", cancel);
    });
  }

  /** A later call connects anew, and its reply has the `remark`. */
  async close(remark?: string): Promise<void> {
    const socket = await this.socket?.catch(() => undefined);
    this.socket = undefined;
    if (socket) this.remark = remark;
    this.answerAll("The connection to Handeye was closed, which stopped the call. Whether it took effect is unknown.");
    if (socket) await closed(socket.off("close", this.onLost).destroy());
  }

  private async open(home: string): Promise<Socket> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const socket = await reachHub(home);
      const greeting = socket && (await this.greet(socket));
      if (socket && greeting?.type === "welcome") {
        socket.on("close", this.onLost);
        return socket;
      }
      if (greeting?.type === "other_build") {
        socket?.destroy();
        throw new HandeyeError(
          `Handeye ${greeting.build} is running and in use, and this is ${BUILD}. Let its work end, or run: handeye stop`,
        );
      }
      if (greeting?.type === "full") {
        socket?.destroy();
        throw new HandeyeError(
          `Handeye has ${greeting.most} clients, and takes no more. End some, or run: handeye stop`,
        );
      }
      if (socket) await closed(socket);
    }
    throw new HandeyeError(
      "Handeye's hub does not answer. End the process that hub.json in Handeye's home names, then try again.",
    );
  }

  private greet(socket: Socket): Promise<Greeting | undefined> {
    const timer = setTimeout(() => socket.destroy(), GREETING_MS);
    socket.on("close", () => clearTimeout(timer));
    return new Promise((resolve) => {
      socket.on("close", () => resolve(undefined));
      receive<FromHub>(socket, (message) => {
        if (message.type === "welcome") clearTimeout(timer);
        if (message.type === "reply") this.waiting.get(message.id)?.resolve(message.reply);
        else if (message.type === "progress") this.waiting.get(message.id)?.onProgress?.(message.line);
        else if (message.type === "question") void this.answer(socket, message);
        else resolve(message);
      });
      send(socket, { type: "hello", build: BUILD, name: this.options.name });
    });
  }

  private async answer(socket: Socket, { id, app }: Extract<FromHub, { type: "question" }>): Promise<void> {
    send(socket, { type: "answer", id, allowed: await this.waiting.get(id)?.askUser?.(app) });
  }

  private readonly onLost = (): void => {
    this.socket = undefined;
    this.answerAll(
      "Handeye's hub ended during the call, and its tabs with it. Whether the call took effect is unknown. Use open to go on.",
    );
  };

  private answerAll(error: string): void {
    for (const { resolve } of this.waiting.values()) resolve(errorReply(error));
  }
}

/** Ends the hub of this home and its browser. Says whether one was running. */
export async function stopHub(env: Settings["env"], cwd: string): Promise<boolean> {
  const socket = await dial(homeOf(env, cwd));
  if (!socket) return false;
  send(socket.resume(), { type: "stop" });
  await once(socket, "close").catch(() => {});
  return true;
}
