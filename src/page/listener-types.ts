import type { Discovery } from "./bridge.ts";
import { bare, type Table } from "./builtins/language.ts";

/** The event types that make their listener's target a control, or a field that wants real keys. */
export const LISTENER_KINDS: Readonly<Table<Discovery>> = bare({
  click: "pointerListener",
  dblclick: "pointerListener",
  contextmenu: "pointerListener",
  mousedown: "pointerListener",
  mouseup: "pointerListener",
  pointerdown: "pointerListener",
  pointerup: "pointerListener",
  keydown: "keyListener",
  keypress: "keyListener",
  keyup: "keyListener",
  // Only a framework that listens for every event at its root, as React does, listens for this one.
  gotpointercapture: "delegation",
});
