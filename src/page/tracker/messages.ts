import { messages, now, prototypeOf } from "../builtins/dom.ts";
import { arrays, takeGetters, WeakTable } from "../builtins/language.ts";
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
const SHAPE = { read: 200, kept: 60 };

const channels = takeGetters(prototypeOf("MessageChannel"), "port1", "port2");

interface Posted {
  mark: Mark;
  release(): void;
}

/** Frameworks schedule their rendering by posting to a channel of their own. */
function followChannels(): void {
  const inboxOfPeer = new WeakTable<MessagePort, Posted[]>();
  const connect = (sender: MessagePort, receiver: MessagePort): void => {
    const inbox: Posted[] = [];
    inboxOfPeer.set(sender, inbox);
    listenFirst(receiver, ["message"], () => {
      const posted = arrays.shift(inbox) as Posted | undefined;
      if (!posted) return;
      enter(posted.mark);
      posted.release();
    });
  };
  wrapClass<MessageChannel>("MessageChannel", (channel) => {
    connect(channels.port1(channel), channels.port2(channel));
    connect(channels.port2(channel), channels.port1(channel));
  });
  wrapMethod(prototypeOf("MessagePort"), "postMessage", (proceed, _args, port) => {
    const result = proceed();
    const inbox = inboxOfPeer.get(port);
    const mark = currentMark();
    if (inbox && inbox.length < MAX_QUEUED)
      arrays.push(inbox, { mark, release: hold(mark, "rendering", PORT_WAIT_MS) });
    return result;
  });
}

const isDigit = (char = ""): boolean => char >= "0" && char <= "9";

/** What stays the same from one tick or heartbeat to the next: its start, with a 0 for each number. */
function shapeOf(data: unknown): string | undefined {
  if (typeof data !== "string") return undefined;
  let shape = "";
  let isInNumber = false;
  for (let i = 0; i < data.length && i < SHAPE.read && shape.length < SHAPE.kept; i++) {
    const char = data[i];
    if (isInNumber && (isDigit(char) || char === ".")) continue;
    isInNumber = isDigit(char) || (char === "-" && isDigit(data[i + 1]));
    shape += isInNumber ? "0" : char;
  }
  return shape;
}

/** After the step has sent something to a socket or worker, the next message unlike its chatter is the reply. */
function followReplies(className: "WebSocket" | "Worker", method: string, onSend?: () => void): void {
  const asked = new WeakTable<EventTarget, Posted>();
  wrapClass<EventTarget>(className, (peer) => {
    const chatter: string[] = [];
    listenFirst(peer, ["message"], (event) => {
      const shape = shapeOf(messages.data(event as MessageEvent));
      const isChatter = shape !== undefined && arrays.includes(chatter, shape);
      const question = isChatter ? undefined : asked.get(peer);
      if (question) asked.set(peer, undefined);
      else if (shape !== undefined && !isChatter) arrays.push(chatter, shape);
      if (chatter.length > SHAPES_KEPT) arrays.shift(chatter);
      enter(question?.mark ?? UNASKED);
      question?.release();
    });
  });
  wrapMethod<EventTarget>(prototypeOf(className), method, (proceed, _args, peer) => {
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
  const lastChatter = new WeakTable<object, number>();
  listenOnWindow(["message"], (event) => {
    const source = messages.source(event as MessageEvent) ?? window;
    const watch = currentWatch();
    if (!watch || watch.loading) lastChatter.set(source, now());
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
