/** What the background and the content script of one document say to each other. */

import type { Protocol } from "devtools-protocol";
import type { Point } from "../../src/core/geometry.ts";

export const DOCUMENT_PORT = "document";
/** A request for this path never leaves the browser. It holds a script still while the dialog in its query is open. */
export const DIALOG_PATH = "/.handeye-dialog?";

export type MouseInput = Protocol.Input.DispatchMouseEventRequest;
export type KeyInput = Protocol.Input.DispatchKeyEventRequest;

/** The input is meant for this frame, at this point of it. */
export interface Onward extends Partial<Point> {
  frameId: number;
}

export interface DocumentCalls {
  ping(): void;
  run(source: string, args: Protocol.Runtime.CallArgument[]): Promise<Partial<Protocol.Runtime.RemoteObject>>;
  release(objectId: string): void;
  frameIn(objectId: string): number;
  mouse(input: MouseInput): Promise<Onward | undefined>;
  key(input: KeyInput): Promise<Onward | undefined>;
  insertText(input: { text: string }): Promise<Onward | undefined>;
  stop(): void;
}

export interface DialogAnswer {
  accept: boolean;
  promptText?: string;
}

export type ToDocument =
  | { type: "call"; id: number; name: keyof DocumentCalls; args: unknown[] }
  | { type: "woken"; id: number }
  | ({ type: "dialog" } & DialogAnswer);

export type FromDocument =
  /** `arrival` is how a new document was reached, and is unset for one that was there before us. */
  | { type: "hello"; url: string; arrival?: string }
  | { type: "result"; id: number; value?: unknown; error?: string }
  | { type: "sleep"; id: number; ms: number }
  | { type: "moved"; url: string; how: string }
  | { type: "download"; url: string }
  | { type: "open"; url: string }
  /** A CDP event, to which the frame's id is added. */
  | { type: "event"; method: string; params: object };
