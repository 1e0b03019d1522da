import { type ChildProcess, fork } from "node:child_process";
import { fileURLToPath } from "node:url";
import { Cancelled, ERROR_CLASSES, HandeyeError } from "../core/errors.ts";
import type { Progress } from "../core/progress.ts";
import type { FromHelper, Methods, ToHelper } from "./messages.ts";

/** Time for a helper to say by itself why it missed a deadline. After that it is taken to hang. */
const LATE_MS = 1500;

type ArgsOf<Method> = Method extends (progress: Progress, ...args: infer Args) => unknown ? Args : never;

/** The helper crashed or hung in the middle of a call. */
export class HelperLost extends HandeyeError {}

export interface HelperOptions {
  /** What messages call it. */
  name: string;
  /** Its file, which the build puts beside every chunk. */
  entry: string;
  env: NodeJS.ProcessEnv;
  /** It is ended after this long without a call, and started again with the next. */
  idleMs?: number;
  onEvent?(event: never): void;
  onLost?(): void;
}

/** A process for native code and heavy work, so that a crash or a hang there costs one call and not the hub. */
export class Helper<Api extends Methods<Api>> {
  private child?: ChildProcess;
  private lastId = 0;
  private idling?: NodeJS.Timeout;
  private readonly waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();

  constructor(private readonly options: HelperOptions) {}

  async call<Name extends keyof Api & string>(
    method: Name,
    progress: Progress,
    ...args: ArgsOf<Api[Name]>
  ): Promise<Awaited<ReturnType<Api[Name]>>> {
    progress.throwIfCancelled();
    clearTimeout(this.idling);
    const child = this.child ?? this.start();
    const send = (message: ToHelper): void => void child.send(message, () => {});
    const id = ++this.lastId;
    const { remainingMs, patienceMs } = progress;
    const answer = new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject }));
    const hanging = setTimeout(() => this.lose(child, "stopped answering"), remainingMs + LATE_MS);
    void Promise.allSettled([answer]).then(() => this.afterCall(id, hanging));
    send({ type: "call", id, method, args, remainingMs, patienceMs });
    try {
      return (await progress.allow(Number.POSITIVE_INFINITY).race(answer, "")) as Awaited<ReturnType<Api[Name]>>;
    } finally {
      if (progress.signal.aborted) send({ type: "cancel", id });
    }
  }

  dispose(): void {
    const { child } = this;
    clearTimeout(this.idling);
    this.child = undefined;
    if (child?.connected) child.disconnect();
    for (const { reject } of this.waiting.values()) reject(new Cancelled("Handeye was stopped."));
  }

  private afterCall(id: number, hanging: NodeJS.Timeout): void {
    const { idleMs } = this.options;
    clearTimeout(hanging);
    this.waiting.delete(id);
    if (idleMs && this.waiting.size === 0) this.idling = setTimeout(() => this.dispose(), idleMs).unref();
  }

  private start(): ChildProcess {
    const { entry, env, onEvent } = this.options;
    const child = fork(fileURLToPath(new URL(entry, import.meta.url)), {
      env: { ...process.env, ...env },
      execArgv: [],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    child.on("message", (message: FromHelper) => {
      if (message.type === "event") return onEvent?.(message.event as never);
      const waiter = this.waiting.get(message.id);
      if (message.type === "result") return waiter?.resolve(message.value);
      const Kind = ERROR_CLASSES.get(message.kind) ?? Error;
      waiter?.reject(new Kind(message.message));
    });
    child.on("exit", () => this.lose(child, "crashed")).on("error", () => this.lose(child, "could not start"));
    this.child = child;
    return child;
  }

  private lose(child: ChildProcess, how: string): void {
    if (child !== this.child) return;
    this.child = undefined;
    child.kill("SIGKILL");
    for (const { reject } of this.waiting.values())
      reject(new HelperLost(`${this.options.name} ${how}, and starts afresh with the next call; take a new snapshot`));
    this.options.onLost?.();
  }
}
