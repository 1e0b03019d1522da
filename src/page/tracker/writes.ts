/** Follows changes of state that leave no mutation behind. */

import { type Drawer, isInput } from "../bridge.ts";
import { nodes, prototypeOf } from "../builtins/dom.ts";
import { arrays, descriptorOf, each, get, inherits, keys, map, takeGetters, toJson } from "../builtins/language.ts";
import { addOnce, afterTask, currentCause, currentWatch, isInPageWideListener, record, runningMark } from "./marks.ts";
import { listenOnWindow, wrapChange, wrapMethod, wrapSetter } from "./wrap.ts";

const CANVAS = prototypeOf("HTMLCanvasElement");
const DRAWING_METHODS = {
  CanvasRenderingContext2D:
    "clearRect fillRect strokeRect fill stroke fillText strokeText drawImage putImageData reset",
  WebGLRenderingContext: "clear drawArrays drawElements",
  WebGL2RenderingContext: "clear drawArrays drawElements drawArraysInstanced drawElementsInstanced",
  ImageBitmapRenderingContext: "transferFromImageBitmap",
  GPUCanvasContext: "getCurrentTexture",
};

/** A kind of context, and those of its methods that draw. */
interface Drawing {
  prototype: { canvas: unknown };
  canvasOf(context: { canvas: unknown }): unknown;
  methods: string[];
}

const DRAWINGS: Drawing[] = [];
for (const [name, methods] of globalThis.Object.entries(DRAWING_METHODS)) {
  const prototype = prototypeOf(name) as Drawing["prototype"] | undefined;
  if (prototype)
    DRAWINGS.push({ prototype, canvasOf: takeGetters(prototype, "canvas").canvas, methods: methods.split(" ") });
}

const MOST_KEYS_COMPARED = 200;

const stores = {
  ...takeGetters(window, "localStorage", "sessionStorage"),
  ...takeGetters(prototypeOf("Storage"), "length"),
};

function contentOf(store: Storage): unknown {
  const count = stores.length(store);
  return count > MOST_KEYS_COMPARED ? count : map(arrays.sort(keys(store)) as string[], (key) => [key, store[key]]);
}

function storedNow(): string {
  try {
    return toJson([contentOf(stores.localStorage(window)), contentOf(stores.sessionStorage(window))]);
  } catch {
    // A sandboxed frame has no storage.
    return "";
  }
}

export function followWrites(): void {
  each(["setItem", "removeItem", "clear"], (method) =>
    wrapMethod(prototypeOf("Storage"), method, (proceed) => {
      record("writes", "storage");
      return proceed();
    }),
  );

  wrapSetter(prototypeOf("Document"), "cookie", () => isInPageWideListener() || record("writes", "a cookie"));
  // `localStorage.count = 1` passes no method, so the stores are compared around the click itself.
  listenOnWindow(["click"], (event) => {
    const watch = currentWatch();
    if (!isInput(event) || watch?.loading !== false) return;
    const before = storedNow();
    afterTask(() => {
      if (storedNow() !== before) addOnce(watch.writes, "storage");
    });
  });

  const onRewrite = (field: Element): void => {
    const watch = currentWatch();
    if (watch?.leftField === field)
      watch.requestsAtRewrite = runningMark()?.isLeaving ? watch.requests.length : undefined;
    if (nodes.isConnected(field) && currentCause() === "step") record("writes", "a field");
  };
  const follow = (owner: Element | undefined, properties: string[]): void =>
    each(properties, (property) => wrapChange(owner, property, onRewrite));
  follow(prototypeOf("HTMLInputElement"), ["value", "checked"]);
  follow(prototypeOf("HTMLTextAreaElement"), ["value"]);
  follow(prototypeOf("HTMLSelectElement"), ["value", "selectedIndex"]);
  follow(prototypeOf("HTMLOptionElement"), ["selected"]);
}

function closerDrawer(earlier: Drawer | undefined, canvas: unknown): Drawer | undefined {
  const cause = currentCause();
  // What is drawn out of sight may be shown by any means.
  if (!inherits(canvas, CANVAS) || !nodes.isConnected(canvas)) return cause === "background" ? earlier : "unknown";
  if (cause === "step" || cause === "press") return "step";
  // A frame that the hover has asked for draws the click's result too.
  return cause === "background" && !runningMark()?.isHover ? (earlier ?? cause) : "unknown";
}

let restorers: (() => void)[] = [];

/** A game draws thousands of times in a frame, so these are wrapped only while a step runs. */
export function followDrawing(isOn: boolean): void {
  each(restorers, (restore) => restore());
  restorers = [];
  if (isOn) each(DRAWINGS, followContext);
}

function followContext({ prototype, canvasOf, methods }: Drawing): void {
  const watch = currentWatch();
  const onDraw = (proceed: () => unknown, _args: unknown[], context: Drawing["prototype"]): unknown => {
    if (watch && watch.drawer !== "step") watch.drawer = closerDrawer(watch.drawer, canvasOf(context));
    return proceed();
  };
  each(methods, (method) => {
    const descriptor = descriptorOf(prototype, method);
    const restore = descriptor && get(descriptor, "writable") && wrapMethod(prototype, method, onDraw);
    if (restore) arrays.push(restorers, restore);
    // The page has frozen it, so anyone may draw unseen.
    else if (watch && descriptor) watch.drawer = "unknown";
  });
}
