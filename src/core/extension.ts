/** What the hub and the browser extension say to each other, over one WebSocket on loopback. */

/** Raised when either side could not work with the other's older self. */
export const EXTENSION_PROTOCOL = 1;
export const DEFAULT_PORT = 47_821;
/** The hub answers a plain request with this, which tells it from another program on its port. */
export const GREETING = "Handeye";
export const HANDSHAKE_MS = 5000;
/** The code of a CDP error whose message is the extension's own, and is shown as it is. */
export const REFUSAL_CODE = 1;
export const STOPPED = "stopped by the user";

export const stoppedIn = (label: string): string =>
  `The user has stopped agents in ${label}. Only they can switch it on again, in Handeye's panel.`;
export const CLOSED_PAGE = "the browser keeps extensions out of this page; go to another";
export const SYNTHETIC_INPUT = "input is synthetic in Firefox, and a page may ignore it";

export const FAMILIES = ["chrome", "edge", "firefox"] as const;

export type Family = (typeof FAMILIES)[number];

/** By the name that the desktop gives an application. */
export function familyOf(app: string): Family | undefined {
  return /firefox/i.test(app)
    ? "firefox"
    : /\b(ms)?edge\b/i.test(app)
      ? "edge"
      : /chrom|brave/i.test(app)
        ? "chrome"
        : undefined;
}

/** A family or a label, as it may be typed. */
export function browserNameIn(text: string): string | undefined {
  const name = text
    .trim()
    .toLowerCase()
    .replace(/^chromium/, "chrome");
  return FAMILIES.some((family) => new RegExp(`^${family}(#\\d+)?$`).test(name)) ? name : undefined;
}

export const CLOSE_CODES = { late: 4001, unpaired: 4003, outdated: 4004, replaced: 4005 };

export interface Pairing {
  port: number;
  secret: string;
}

export const codeOfPairing = ({ port, secret }: Pairing): string =>
  [port, ...(secret.match(/.{1,4}/g) ?? [])].join("-");

export function pairingOfCode(code: string): Pairing | undefined {
  const [, port, rest] = /^(\d{1,5})\W(.*)$/s.exec(code.trim().toLowerCase()) ?? [];
  const secret = rest?.replace(/[\s\p{Pd}]/gu, "") ?? "";
  return /^[\da-f]{32}$/.test(secret) && Number(port) < 65_536 ? { port: Number(port), secret } : undefined;
}

const hexOf = (bytes: Uint8Array): string => [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");

export const newNonce = (): string => hexOf(crypto.getRandomValues(new Uint8Array(16)));

/** It names the port, so that a program on another cannot pass it on, and the speaker, so that none can echo it. */
export async function proofOf(
  speaker: "hub" | "extension",
  { port, secret }: Pairing,
  nonces: string[],
): Promise<string> {
  const bytes = (text: string): Uint8Array<ArrayBuffer> => new TextEncoder().encode(text);
  const key = await crypto.subtle.importKey("raw", bytes(secret), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  return hexOf(
    new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes(JSON.stringify([speaker, port, ...nonces])))),
  );
}

/** One call of one client, in the panel's log. */
export interface Work {
  id: string;
  client: string;
  tool: string;
  startedAt: number;
  state: "running" | "ok" | "error";
  /** Its verdicts, or its latest progress. */
  lines: string[];
}

export interface Picture {
  name: string;
  mimeType: string;
  base64: string;
}

export interface ChatEntry {
  from: "user" | "model" | "tool" | "error";
  text: string;
  /** Of a tool: what it answered. */
  reply?: string;
  isError?: boolean;
  pictures?: Picture[];
}

/** What the panel can ask of the hub. */
export interface PanelCalls {
  status(): { version: string; model?: string; modelAdvice: string };
  listMacros(): string[];
  readMacro(name: string): { script: string; version: string };
  /** With `version`, only over that very content. Without, only where there is no such macro. */
  saveMacro(
    name: string,
    script: string,
    version: string | null,
  ): { name: string; version: string } | { conflict: string };
  /** Names the macro that has unsaved changes, which agents then may not write. */
  editMacro(name: string | null): null;
  runMacro(name: string, args: string): { text: string; isError: boolean; pictures: Picture[] };
  selftest(): string;
  readChat(): { entries: ChatEntry[]; isBusy: boolean };
  chat(text: string): null;
  clearChat(): null;
  /** Ends what the panel itself has started. */
  cancel(): null;
}

export type PanelCall = { id: string; call: keyof PanelCalls; args: unknown[] };

export type PanelNews =
  | { type: "answer"; id: string; result?: unknown; error?: string }
  | { type: "progress"; id: string; line: string }
  | { type: "chat"; at: number; entry: ChatEntry }
  | { type: "chat_state"; isBusy: boolean }
  | { type: "work"; work: Work }
  | { type: "browsers"; labels: string[] };

/** Until the handshake is done, a frame is one of these. Then a frame that starts with `CDP_MARK` is a CDP message. */
export type ToHub =
  | { type: "hello"; protocol: number; nonce: string }
  | { type: "proof"; proof: string; family: Family; instance: string; lastLabel?: string; isOn: boolean }
  | { type: "switch"; isOn: boolean }
  | { type: "ping" }
  | ({ type: "panel" } & PanelCall);

export type ToExtension =
  | { type: "challenge"; nonce: string; proof: string }
  | { type: "welcome"; label: string }
  | { type: "pong" }
  | PanelNews;

export const CDP_MARK = "c";

/** Our additions to CDP. */
export interface ExtensionCommands {
  /** Says where the panel is shown. */
  "Handeye.showPanel": "side" | "window";
  "Handeye.openWindow": undefined;
  "Handeye.reload": undefined;
}

/** Our additions to `Target.TargetInfo`. */
export interface RelayedTarget {
  /** The extension has opened it. Any other is the user's, and is never closed. */
  isOwn?: boolean;
}

/** Our addition to `Target.closeTarget`. */
export interface Closing {
  /** A tab that the user has brought to the front stays open, since they may have typed in it. */
  sparesVisited?: boolean;
}

/** Our addition to `Target.detachedFromTarget`. */
export interface Loss {
  /** Set when the tab is still there. */
  reason?: string;
}

/** Our event, for what a step has set off and the browser would not let happen. */
export const MISHAP_EVENT = "Handeye.mishap";

export interface Mishap {
  frameId: string;
  text: string;
}

/** A tab that is not in front draws about one frame a second, unless something records it. We take none of these. */
export const KEEP_DRAWING = { format: "jpeg", maxWidth: 16, maxHeight: 16, everyNthFrame: 2 ** 30 } as const;
