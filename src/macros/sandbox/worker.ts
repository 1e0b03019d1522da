/** A thread that runs one script at a time, each in a new QuickJS. The script waits here while the hub does its calls. */

import { readFileSync } from "node:fs";
import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { JSException, type JSValueHandle, MAX_STACK_SIZE, QuickJS } from "quickjs-wasi";
import { seconds } from "../../core/progress.ts";
import { type Fault, type FromScript, type Job, LONGEST_REQUEST, MEMORY_LIMIT, SCRIPT_NAME } from "./messages.ts";

/** Put here by the build. */
declare const PRELUDE_BUNDLE: string;

const FULFILLED = 1;
/** WebAssembly gives no memory back, so a thread that has taken more than this is not kept. */
const LARGEST_KEPT = 64 * 2 ** 20;

const port = parentPort as MessagePort;
const answered = new Int32Array(workerData as SharedArrayBuffer);
const wasm = new WebAssembly.Module(readFileSync(new URL("./quickjs.wasm", import.meta.url)));
const send = (message: FromScript): void => port.postMessage(message);

function faultOf(reason: JSValueHandle): Fault {
  const field = (name: string): string => reason.getProp(name).toString();
  if (reason.isError) return { name: field("name"), message: field("message"), stack: field("stack") };
  const thrown = reason.vm.dump(reason);
  return {
    name: "Error",
    message: typeof thrown === "string" ? thrown : `the script threw ${JSON.stringify(thrown)}`,
    stack: "",
  };
}

/** Every call is synchronous, so an `await` where the language allows none can just go. */
function withoutAwaitAt(code: string, { stack }: Error): string | undefined {
  const [, line, column] = new RegExp(`${SCRIPT_NAME}:(\\d+):(\\d+)`).exec(stack ?? "") ?? [];
  const lines = code.split("\n");
  const text = lines[Number(line) - 1] ?? "";
  const at = text.lastIndexOf("await ", Number(column));
  // What is not ours may be a real promise.
  const isNeedless =
    text.slice(at).startsWith("await uiv.") ||
    !/\basync\b|\bPromise\b/.test(lines.join("\n").replace("(async function () {", ""));
  return at < 0 || !isNeedless
    ? undefined
    : lines.with(Number(line) - 1, text.slice(0, at) + text.slice(at + "await".length)).join("\n");
}

class Machine {
  private vm!: QuickJS;
  private job?: Job;
  private lastCallAt = 0;
  private isOverdue = false;
  /** Rejected promises that nothing has caught, by their identity. */
  private readonly uncaught = new Map<number, Fault>();

  static async create(): Promise<Machine> {
    const machine = new Machine();
    machine.vm = await QuickJS.create({
      wasm,
      memoryLimit: MEMORY_LIMIT,
      maxStackSize: MAX_STACK_SIZE,
      interruptHandler: () => machine.isTooBusy(),
      onUnhandledRejection(promise, reason, isHandled) {
        if (isHandled) machine.uncaught.delete(promise.identity);
        else machine.uncaught.set(promise.identity, faultOf(reason));
      },
    });
    return machine;
  }

  run(job: Job): void {
    this.job = job;
    this.lastCallAt = Date.now();
    let fault: Fault | undefined;
    try {
      fault = this.runToEnd(job);
    } catch (error) {
      const { name, message, stack = "" } = error as Error;
      fault = { name, message, stack };
    }
    if (this.isOverdue) {
      const message = `the script computed for ${seconds(job.busyMs)} with no uiv call; end that loop, or raise HANDEYE_TIMEOUT_MS`;
      fault = { name: "Error", message, stack: fault?.stack ?? "", isOurs: true };
    }
    send({ type: "end", fault, isSpent: process.memoryUsage().external > LARGEST_KEPT });
  }

  private isTooBusy(): boolean {
    this.isOverdue ||= this.job !== undefined && Date.now() - this.lastCallAt > this.job.busyMs;
    return this.isOverdue;
  }

  private runToEnd({ code, setup }: Job): Fault | undefined {
    const { vm, uncaught } = this;
    vm.global.setProp("__setup", vm.newString(setup));
    vm.global.setProp(
      "__host",
      vm.newFunction("host", (request, stack) => vm.newString(this.ask(String(request), String(stack)))),
    );
    vm.evalCode(PRELUDE_BUNDLE, "uiv");
    const main = this.start(code);
    do vm.executePendingJobs();
    while (uncaught.size === 0 && vm.evalCode("__runTimer()").toString() === "true");
    const [fault] = uncaught.values();
    if (fault) return fault;
    if (main.promiseState === FULFILLED) {
      vm.callFunction(vm.global.getProp("__finish"), vm.undefined, main);
      vm.executePendingJobs();
      return [...uncaught.values()][0];
    }
    return {
      name: "Error",
      message: "the script waits for a promise that nothing will settle; uiv calls need none",
      stack: "",
      isOurs: true,
    };
  }

  /** Only a syntax error is thrown from here, before anything has run. */
  private start(code: string): JSValueHandle {
    for (let source: string | undefined = `(async function () {${code}\n})()`; ; ) {
      try {
        return this.vm.evalCode(source, SCRIPT_NAME);
      } catch (error) {
        source =
          error instanceof JSException && error.name === "SyntaxError" ? withoutAwaitAt(source, error) : undefined;
        if (source === undefined) throw error;
      }
    }
  }

  private ask(request: string, stack: string): string {
    if (request.length > LONGEST_REQUEST)
      return JSON.stringify({ error: `a call takes at most ${LONGEST_REQUEST} characters; hand it over in parts` });
    // An async function that nobody awaits has paused at an await. It goes first, so that steps keep their written order.
    this.vm.executePendingJobs();
    // If one has failed, what follows it must not run as if it had worked.
    const [fault] = this.uncaught.values();
    Atomics.store(answered, 0, 0);
    send(fault ? { type: "end", fault, isSpent: true } : { type: "call", request, stack });
    Atomics.wait(answered, 0, 0);
    this.lastCallAt = Date.now();
    return receiveMessageOnPort(port)?.message;
  }
}

let next = Machine.create();
port.on("message", async (job: Job) => {
  (await next).run(job);
  next = Machine.create();
});
