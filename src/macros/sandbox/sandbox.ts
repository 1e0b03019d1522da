/** The hub's side of the sandbox. */

import { Worker } from "node:worker_threads";
import { messageOf } from "../../core/errors.ts";
import type { Progress } from "../../core/progress.ts";
import type { Answer, Fault, FromScript, Job } from "./messages.ts";

/** A thread is kept this long for the next run. */
const IDLE_MS = 120_000;
/** Must outlast the stack that QuickJS counts itself. */
const STACK_MB = 16;

/** Answers a call of the script. If it throws, the script ends then and there. */
export type Host = (name: string, args: unknown[], stack: string) => Promise<Answer>;

interface Thread {
  worker: Worker;
  answered: Int32Array;
  idling?: NodeJS.Timeout;
}

let spare: Thread | undefined;

function takeThread(): Thread {
  const kept = spare;
  spare = undefined;
  clearTimeout(kept?.idling);
  if (kept) return kept;
  const shared = new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT);
  const options = { workerData: shared, env: {}, execArgv: [], resourceLimits: { stackSizeMb: STACK_MB } };
  const worker = new Worker(new URL("./sandbox.js", import.meta.url), options);
  worker.on("error", () => {
    if (spare?.worker === worker) spare = undefined;
  });
  return { worker, answered: new Int32Array(shared) };
}

function keep(thread: Thread): void {
  spare = thread;
  thread.idling = setTimeout(() => void takeThread().worker.terminate(), IDLE_MS).unref();
}

/** Gives what the script failed with, if it did. Cancelling ends it at once, whatever it is doing. */
export async function runSandboxed(job: Job, host: Host, progress: Progress): Promise<Fault | undefined> {
  const thread = takeThread();
  const { worker, answered } = thread;
  let isReusable = false;
  let stopListening = (): void => {};
  const ending = new Promise<Fault | undefined>((resolve, reject) => {
    const answer = async (request: string, stack: string): Promise<void> => {
      const [name, args] = JSON.parse(request);
      worker.postMessage(JSON.stringify(await host(String(name), Array.isArray(args) ? args : [], stack)));
      Atomics.store(answered, 0, 1);
      Atomics.notify(answered, 0);
    };
    const onMessage = (message: FromScript): void => {
      if (message.type === "call") return void answer(message.request, message.stack).catch(reject);
      isReusable = !message.isSpent;
      resolve(message.fault);
    };
    const onError = (error: unknown): void =>
      resolve({ name: "Error", message: `the sandbox broke down: ${messageOf(error)}`, stack: "" });
    worker.on("message", onMessage).on("error", onError).postMessage(job);
    stopListening = () => void worker.off("message", onMessage).off("error", onError);
  });
  try {
    return await progress.allow(Number.POSITIVE_INFINITY).race(ending, "");
  } finally {
    stopListening();
    if (isReusable && !spare) keep(thread);
    else void worker.terminate();
  }
}
