/** What the page's world and the content script ask of each other in Firefox alone. */

import type { DialogAnswer } from "./wire.ts";

export interface Logged {
  level: string;
  texts: string[];
  url?: string;
  line?: number;
}

declare module "../../src/page/bridge.ts" {
  interface Questions {
    /** Gives nothing where the browser is to show the dialog itself. */
    dialog(asked: { type: string; message: string; defaultPrompt?: string }): DialogAnswer | undefined;
    isAgentsDoing(): boolean;
    blockedWindow(url: string): void;
    holdsForm(target: string): boolean;
    focusMoved(): void;
    logged(entry: Logged): void;
    /** Says whether a `woken` will follow. */
    sleep(alarm: { id: number; ms: number }): boolean;
    woken(id: number): void;
  }
}
