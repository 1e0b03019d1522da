import { currentMark, currentWatch, enter, hold, type Mark, record, stepMark, UNASKED, watchOf } from "./marks.ts";
import { listenFirst, listenOnWindow, wrapClass, wrapMethod } from "./wrap.ts";

/** Nothing says whether a message will be answered, so the wait for a reply has an end. */
const REPLY_WAIT_MS = 1000;
/** A port may have been handed to another thread, where we never see the message arrive. */
const PORT_WAIT_MS = 100;
/** A source that spoke this shortly before the step is taken to be talking by itself. */
const CHATTER_MS = 2000;
const MAX_QUEUED = 100;
const SHAPES_KEPT = 20;

interface Posted {
  mark: Mark;
  release(): void;
}

/** Frameworks schedule their rendering by posting to a channel of their own. */
function followChannels(): void {
  const inboxOfPeer = new WeakMap<MessagePort, Posted[]>();
  const connect = (sender: MessagePort, receiver: MessagePort): void => {
    const inbox: Posted[] = [];
    inboxOfPeer.set(sender, inbox);
    listenFirst(receiver, ["message"], () => {
      const posted = inbox.shift();
      if (!posted) return;
      enter(posted.mark);
      posted.release();
    });
  };
  wrapClass<MessageChannel>("MessageChannel", ({ port1, port2 }) => {
    connect(port1, port2);
    connect(port2, port1);
  });
  wrapMethod(MessagePort.prototype, "postMessage", (proceed, _args, port) => {
    const result = proceed();
    const inbox = inboxOfPeer.get(port);
    const mark = currentMark();
    if (inbox && inbox.length < MAX_QUEUED) inbox.push({ mark, release: hold(mark, "rendering", PORT_WAIT_MS) });
    return result;
  });
}

/** What stays the same from one tick or heartbeat to the next. */
function shapeOf({ data }: MessageEvent): string | undefined {
  return typeof data === "string"
    ? data
        .slice(0, 200)
        .replace(/-?\d[\d.]*/g, "0")
        .slice(0, 60)
    : undefined;
}

/** After the step has sent something to a socket or worker, the next message unlike its chatter is the reply. */
function followReplies(className: "WebSocket" | "Worker", method: string, onSend?: () => void): void {
  const asked = new WeakMap<EventTarget, Posted>();
  wrapClass<EventTarget>(className, (peer) => {
    let chatter: string[] = [];
    listenFirst(peer, ["message"], (event) => {
      const shape = shapeOf(event as MessageEvent);
      const isChatter = shape !== undefined && chatter.includes(shape);
      const question = isChatter ? undefined : asked.get(peer);
      if (question) asked.delete(peer);
      else if (shape !== undefined && !isChatter) chatter = [...chatter, shape].slice(-SHAPES_KEPT);
      enter(question?.mark ?? UNASKED);
      question?.release();
    });
  });
  wrapMethod<EventTarget>(globalThis[className].prototype, method, (proceed, _args, peer) => {
    const result = proceed();
    const mark = currentMark();
    if (watchOf(mark)?.loading === false) {
      onSend?.();
      asked.get(peer)?.release();
      asked.set(peer, { mark, release: hold(mark, `a ${className}'s reply`, REPLY_WAIT_MS) });
    }
    return result;
  });
}

/** Wrapping `window.postMessage` would change `event.source`, so these are told apart by their timing. */
function followWindowMessages(): void {
  const lastChatter = new WeakMap<object, number>();
  listenOnWindow(["message"], (event) => {
    const source = (event as MessageEvent).source ?? window;
    const watch = currentWatch();
    if (!watch || watch.loading) lastChatter.set(source, performance.now());
    else if (watch.startedAt - (lastChatter.get(source) ?? -CHATTER_MS) >= CHATTER_MS) enter(stepMark());
    else enter(UNASKED);
  });
}

export function followMessages(): void {
  followChannels();
  followReplies("WebSocket", "send", () => record("requests", "over a WebSocket"));
  followReplies("Worker", "postMessage", () => {
    // It may paint a canvas, unseen by us.
    const watch = currentWatch();
    if (watch && watch.drawer !== "step") watch.drawer = "unknown";
  });
  followWindowMessages();
  wrapClass<EventTarget>("EventSource", (source) => listenFirst(source, ["message"], () => enter(UNASKED)));
}
