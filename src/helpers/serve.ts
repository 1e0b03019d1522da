import { ERROR_CLASSES, messageOf } from "../core/errors.ts";
import { Progress } from "../core/progress.ts";
import type { FromHelper, Methods, ToHelper } from "./messages.ts";

const TIDY_MS = 1000;

function send(message: FromHelper): void {
  if (process.connected) process.send?.(message, () => {});
}

export function tellHub(event: unknown): void {
  send({ type: "event", event });
}

/** Answers the hub's calls, and ends with the hub. */
export function serve<Api extends Methods<Api>>(api: Api, tidyUp: () => Promise<unknown> = async () => {}): void {
  const running = new Map<number, AbortController>();
  process.on("message", async (message: ToHelper) => {
    const { id } = message;
    if (message.type === "cancel") return running.get(id)?.abort();
    const controller = new AbortController();
    running.set(id, controller);
    const progress = new Progress(controller.signal, message.patienceMs).allow(message.remainingMs);
    try {
      send({
        type: "result",
        id,
        value: await api[message.method as keyof Api](progress, ...(message.args as never[])),
      });
    } catch (error) {
      const [kind = "Error"] = [...ERROR_CLASSES].find(([, Class]) => error instanceof Class) ?? [];
      send({ type: "error", id, kind, message: messageOf(error) });
    } finally {
      running.delete(id);
    }
  });
  // A command whose answer nobody waits for any more must not cost the calls that are running.
  process.on("unhandledRejection", () => {});
  process.on("disconnect", () => {
    for (const controller of running.values()) controller.abort();
    setTimeout(() => process.exit(), TIDY_MS);
    void tidyUp().finally(() => process.exit());
  });
}
