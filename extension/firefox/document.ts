import type { DocumentCalls, FromDocument, ToDocument } from "./wire.ts";

export class DocumentGone extends Error {}

/** The background's end of the line to one document's content script. */
export class DocumentLine {
  readonly id = crypto.randomUUID();
  private isOpen = true;
  private lastCall = 0;
  private readonly waiters = new Map<number, PromiseWithResolvers<unknown>>();

  constructor(
    private readonly port: chrome.runtime.Port,
    onMessage: (message: FromDocument) => void,
    private readonly onClose: () => void,
  ) {
    port.onDisconnect.addListener(() => this.close());
    port.onMessage.addListener((message: FromDocument) => {
      if (message.type === "sleep") this.wakeAfter(message.ms, message.id);
      else if (message.type !== "result") onMessage(message);
      else {
        const waiter = this.waiters.get(message.id);
        this.waiters.delete(message.id);
        if (message.error === undefined) waiter?.resolve(message.value);
        else waiter?.reject(new Error(message.error));
      }
    });
  }

  call<Name extends keyof DocumentCalls>(
    name: Name,
    ...args: Parameters<DocumentCalls[Name]>
  ): Promise<Awaited<ReturnType<DocumentCalls[Name]>>> {
    if (!this.isOpen) return Promise.reject(new DocumentGone());
    const waiter = Promise.withResolvers<unknown>();
    this.waiters.set(++this.lastCall, waiter);
    this.post({ type: "call", id: this.lastCall, name, args });
    return waiter.promise as Promise<never>;
  }

  post(message: ToDocument): void {
    if (this.isOpen) this.port.postMessage(message);
  }

  close(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.port.disconnect();
    this.onClose();
    for (const { reject } of this.waiters.values()) reject(new DocumentGone());
  }

  private wakeAfter(ms: number, id: number): void {
    setTimeout(() => this.post({ type: "woken", id }), ms);
  }
}
