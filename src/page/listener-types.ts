import type { Discovery } from "./bridge.ts";

const POINTER_EVENTS = ["click", "dblclick", "contextmenu", "mousedown", "mouseup", "pointerdown", "pointerup"];
const KEY_EVENTS = ["keydown", "keypress", "keyup"];

/** The event types that make their listener's target a control, or a field that wants real keys. */
export const LISTENER_KINDS: ReadonlyMap<string, Discovery> = new Map([
  ...POINTER_EVENTS.map((type): [string, Discovery] => [type, "pointerListener"]),
  ...KEY_EVENTS.map((type): [string, Discovery] => [type, "keyListener"]),
  // Only a framework that listens for every event at its root, as React does, listens for this one.
  ["gotpointercapture", "delegation"],
]);
