import { EventEmitter } from "node:events";
import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping.js";
import { HandeyeError } from "../../../core/errors.ts";
import { REFUSAL_CODE } from "../../../core/extension.ts";

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;

export interface Transport {
  send(message: string): void;
  close(): void;
  onMessage?: (message: string) => void;
  onClose?: () => void;
}

/** The browser refused a command, or the session ended before it answered. */
export class CdpError extends Error {}

/** A line to one target. This is all that a tab needs, whatever carries it. */
export interface Session {
  send<Method extends keyof Commands>(
    method: Method,
    ...params: Commands[Method]["paramsType"]
  ): Promise<Commands[Method]["returnType"]>;
  on<Name extends keyof Events>(name: Name, listener: (...event: Events[Name]) => void): void;
  /** The line to a target that was attached through this one. */
  child(sessionId: string): Session;
}

/** For a command whose answer nobody needs, and whose target may be gone by then. */
export function ignoreFailure(command: Promise<unknown>): void {
  command.catch(() => {});
}

interface Message {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: { sessionId?: string };
  result?: unknown;
  error?: { code?: number; message: string };
}

interface Waiter {
  sessionId: string;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

const BROWSER_SESSION = "";

/** Speaks the DevTools protocol with one browser, in flat sessions. */
export class Connection {
  readonly root: Session;
  readonly closed: Promise<void>;
  isOpen = true;
  private lastId = 0;
  private readonly waiters = new Map<number, Waiter>();
  private readonly emitters = new Map<string, EventEmitter>();

  constructor(private readonly transport: Transport) {
    this.root = this.session(BROWSER_SESSION);
    transport.onMessage = (message) => this.receive(JSON.parse(message));
    this.closed = new Promise((resolve) => {
      transport.onClose = () => {
        this.isOpen = false;
        for (const sessionId of this.emitters.keys()) this.endSession(sessionId);
        resolve();
      };
    });
  }

  close(): void {
    this.transport.close();
  }

  private session(sessionId: string): Session {
    const emitter = this.emitters.get(sessionId) ?? new EventEmitter();
    this.emitters.set(sessionId, emitter);
    return {
      send: (method, ...[params]) => this.send(sessionId, method, params) as Promise<never>,
      on: (name, listener) => void emitter.on(name, listener as (event: unknown) => void),
      child: (childId) => this.session(childId),
    };
  }

  private send(sessionId: string, method: string, params: unknown): Promise<unknown> {
    if (!this.emitters.has(sessionId)) return Promise.reject(new CdpError("the connection to the page has ended"));
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      this.waiters.set(id, { sessionId, resolve, reject });
      this.transport.send(JSON.stringify({ id, method, params, sessionId: sessionId || undefined }));
    });
  }

  private receive({ id, sessionId = BROWSER_SESSION, method, params, result, error }: Message): void {
    if (id !== undefined) {
      const waiter = this.waiters.get(id);
      this.waiters.delete(id);
      if (error) waiter?.reject(new (error.code === REFUSAL_CODE ? HandeyeError : CdpError)(error.message));
      else waiter?.resolve(result);
    } else if (method) {
      this.emitters.get(sessionId)?.emit(method, params);
      if (method === "Target.detachedFromTarget" && params?.sessionId) this.endSession(params.sessionId);
    }
  }

  private endSession(sessionId: string): void {
    this.emitters.delete(sessionId);
    for (const [id, waiter] of this.waiters) {
      if (waiter.sessionId !== sessionId) continue;
      this.waiters.delete(id);
      waiter.reject(new CdpError("the connection to the page has ended"));
    }
  }
}
