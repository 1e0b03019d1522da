/** A hidden tab or frame draws no frames, so the wait for one needs an end. */
const LONGEST_FRAME_MS = 100;

let channel: MessageChannel | undefined;
const waiting: (() => void)[] = [];

/** Resolves after the tasks that are queued now. Unlike a timer, a message is never throttled. */
export function nextTask(): Promise<void> {
  if (!channel) {
    channel = new MessageChannel();
    channel.port1.onmessage = (): void => waiting.shift()?.();
  }
  channel.port2.postMessage(0);
  return new Promise((resolve) => waiting.push(resolve));
}

/** Resolves when `subscribe` calls back, or after `ms`. */
export function within(ms: number, subscribe: (done: () => void) => void): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      clearTimeout(timer);
      resolve();
    };
    const timer = setTimeout(done, ms);
    subscribe(done);
  });
}

export async function nextFrame(): Promise<void> {
  await within(LONGEST_FRAME_MS, (done) => requestAnimationFrame(done));
  await nextTask();
}
