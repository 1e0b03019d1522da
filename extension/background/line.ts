/** Dials the hub, proves the secret and has it proved, and dials again for as long as the browser runs. */

import {
  CDP_MARK,
  CLOSE_CODES,
  EXTENSION_PROTOCOL,
  type Family,
  GREETING,
  HANDSHAKE_MS,
  newNonce,
  type Pairing,
  type PanelNews,
  proofOf,
  type ToExtension,
  type ToHub,
} from "../../src/core/extension.ts";
import type { LineState } from "../messages.ts";
import { readPairing, type Stored, store } from "./stored.ts";

/** A hub that has just started waits a few seconds for a browser. */
const REDIAL_MS = 1500;
/** A browser ends a background script that has been idle for 30 s. */
const PING_MS = 20_000;

export interface LineEvents {
  onState(): void;
  onCdp(message: string): void;
  onNews(news: PanelNews): void;
  onDrop(): void;
}

const familyOf = (agent: string): Family =>
  /Firefox\//.test(agent) ? "firefox" : /Edg\//.test(agent) ? "edge" : "chrome";

/** A failed WebSocket is logged as the extension's error, and makes Firefox delay the next. So this comes first. */
async function knock(port: number): Promise<"hub" | LineState> {
  const signal = AbortSignal.timeout(HANDSHAKE_MS);
  return fetch(`http://127.0.0.1:${port}/`, { signal, cache: "no-store", credentials: "omit", redirect: "manual" })
    .then(async (response) => ((await response.text()) === GREETING ? "hub" : "stranger"))
    .catch(() => (signal.aborted ? "stranger" : "no_hub"));
}

export class Line {
  state: LineState = "dialing";
  port = 0;
  private socket?: WebSocket;
  private hurry?: () => void;

  constructor(
    private readonly stored: Stored,
    private readonly events: LineEvents,
  ) {}

  async keepUp(): Promise<never> {
    for (;;) {
      this.enter(await this.dial().catch((): LineState => "unpaired"));
      // Any call to the browser counts as activity.
      await chrome.runtime.getPlatformInfo();
      await new Promise<void>((resolve) => {
        this.hurry = resolve;
        setTimeout(resolve, REDIAL_MS);
      });
    }
  }

  dialNow(): void {
    this.socket?.close();
    this.hurry?.();
  }

  send(message: ToHub): void {
    if (this.state === "connected") this.socket?.send(JSON.stringify(message));
  }

  sendCdp(message: object): void {
    if (this.state === "connected") this.socket?.send(CDP_MARK + JSON.stringify(message));
  }

  private enter(state: LineState, port = this.port): void {
    if (state === this.state && port === this.port) return;
    const wasConnected = this.state === "connected";
    Object.assign(this, { state, port });
    if (wasConnected) this.events.onDrop();
    this.events.onState();
  }

  /** Gives why there is no connection, or none any more. */
  private async dial(): Promise<LineState> {
    const { port, secret } = await readPairing(this.stored);
    if (port !== this.port) this.enter("dialing", port);
    if (!secret) return "unpaired";
    const answer = await knock(port);
    return answer === "hub" ? this.talk({ port, secret }) : answer;
  }

  private talk(pairing: Pairing): Promise<LineState> {
    const { stored, events } = this;
    const socket = new WebSocket(`ws://127.0.0.1:${pairing.port}/`);
    const say = (message: ToHub): void => socket.send(JSON.stringify(message));
    const nonce = newNonce();
    let isHubProved = false;
    let wasOn = stored.isOn;
    let awaitsPong = false;
    this.socket = socket;

    return new Promise((resolve) => {
      const end = (state: LineState): void => {
        clearTimeout(deadline);
        clearInterval(pings);
        socket.onmessage = socket.onclose = null;
        socket.close();
        resolve(state);
      };
      const deadline = setTimeout(end, HANDSHAKE_MS, "stranger");
      const pings = setInterval(() => {
        if (awaitsPong) return end("no_hub");
        awaitsPong = true;
        say({ type: "ping" });
        void chrome.runtime.getPlatformInfo();
      }, PING_MS);

      const prove = async (challenge: ToExtension): Promise<void> => {
        if (challenge.type !== "challenge") return end("stranger");
        const nonces = [nonce, challenge.nonce];
        if (challenge.proof !== (await proofOf("hub", pairing, nonces))) return end("mismatch");
        const proof = await proofOf("extension", pairing, nonces);
        const { instance, lastLabel, isOn } = stored;
        isHubProved = true;
        wasOn = isOn;
        say({ type: "proof", proof, family: familyOf(navigator.userAgent), instance, lastLabel, isOn });
      };
      const hear = (message: ToExtension): void => {
        if (message.type === "welcome") {
          clearTimeout(deadline);
          void store(stored, { lastLabel: message.label });
          this.enter("connected");
          if (stored.isOn !== wasOn) say({ type: "switch", isOn: stored.isOn });
        } else if (message.type === "pong") awaitsPong = false;
        else if (message.type !== "challenge") events.onNews(message);
      };

      socket.onopen = () => say({ type: "hello", protocol: EXTENSION_PROTOCOL, nonce });
      socket.onmessage = ({ data }: MessageEvent<string>) => {
        if (!isHubProved) new Response(data).json().then(prove).catch(end.bind(null, "stranger"));
        else if (data.startsWith(CDP_MARK)) events.onCdp(data.slice(1));
        else hear(JSON.parse(data));
      };
      socket.onclose = ({ code }) =>
        end(code === CLOSE_CODES.outdated ? "outdated" : code === CLOSE_CODES.unpaired ? "mismatch" : "no_hub");
    });
  }
}
