/** What the panel and the extension's background say to each other. */

import type { PanelCall, PanelNews } from "../src/core/extension.ts";

export const PANEL_PORT = "panel";

export type LineState =
  | "dialing"
  | "connected"
  /** The extension has no secret. */
  | "unpaired"
  | "no_hub"
  /** Another program answers on the port. */
  | "stranger"
  /** The hub has another secret. */
  | "mismatch"
  | "outdated";

export interface SeenTab {
  id: number;
  title: string;
  isOwn: boolean;
}

export interface PanelState {
  line: LineState;
  label?: string;
  /** Of all connected browsers. */
  labels: string[];
  port: number;
  isOn: boolean;
  tabs: SeenTab[];
}

export type FromPanel =
  | ({ type: "call" } & PanelCall)
  | { type: "switch"; isOn: boolean }
  | { type: "share"; tabId: number; isShared: boolean }
  | { type: "pair"; port: number; secret?: string }
  | { type: "dial" };

export type ToPanel = { type: "state"; state: PanelState } | Exclude<PanelNews, { type: "browsers" }>;
