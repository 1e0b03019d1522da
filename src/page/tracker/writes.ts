/** Follows changes of state that leave no mutation behind. */

import { type Drawer, isInput } from "../bridge.ts";
import { afterTask, currentCause, currentWatch, isInPageWideListener, record, runningMark } from "./marks.ts";
import { listenOnWindow, wrapChange, wrapMethod, wrapSetter } from "./wrap.ts";

const DRAWING_METHODS = {
  CanvasRenderingContext2D:
    "clearRect fillRect strokeRect fill stroke fillText strokeText drawImage putImageData reset",
  WebGLRenderingContext: "clear drawArrays drawElements",
  WebGL2RenderingContext: "clear drawArrays drawElements drawArraysInstanced drawElementsInstanced",
  ImageBitmapRenderingContext: "transferFromImageBitmap",
  GPUCanvasContext: "getCurrentTexture",
};

const MOST_KEYS_COMPARED = 200;

function storedNow(): string {
  try {
    return [localStorage, sessionStorage]
      .map((store) => (store.length > MOST_KEYS_COMPARED ? store.length : Object.entries(store).sort()))
      .join();
  } catch {
    // A sandboxed frame has no storage.
    return "";
  }
}

export function followWrites(): void {
  for (const method of ["setItem", "removeItem", "clear"])
    wrapMethod(Storage.prototype, method, (proceed) => {
      record("writes", "storage");
      return proceed();
    });
  // A browser may refuse it.
  for (const method of ["write", "writeText"])
    wrapMethod(globalThis.Clipboard?.prototype, method, (proceed) =>
      (proceed() as Promise<void>).then(() => record("writes", "the clipboard")),
    );

  wrapSetter(Document.prototype, "cookie", () => isInPageWideListener() || record("writes", "a cookie"));
  // `localStorage.count = 1` passes no method, so the stores are compared around the click itself.
  listenOnWindow(["click"], (event) => {
    const watch = currentWatch();
    if (!isInput(event) || watch?.loading !== false) return;
    const before = storedNow();
    afterTask(() => {
      if (storedNow() !== before && !watch.writes.includes("storage")) watch.writes.push("storage");
    });
  });

  const fields: [Element, string[]][] = [
    [HTMLInputElement.prototype, ["value", "checked"]],
    [HTMLTextAreaElement.prototype, ["value"]],
    [HTMLSelectElement.prototype, ["value", "selectedIndex"]],
    [HTMLOptionElement.prototype, ["selected"]],
  ];
  for (const [owner, properties] of fields) {
    for (const property of properties) {
      wrapChange(owner, property, (field) => {
        const watch = currentWatch();
        if (watch?.leftField === field)
          watch.requestsAtRewrite = runningMark()?.isLeaving ? watch.requests.length : undefined;
        if (field.isConnected && currentCause() === "step") record("writes", "a field");
      });
    }
  }
}

function closerDrawer(earlier: Drawer | undefined, canvas: Element | undefined): Drawer | undefined {
  const cause = currentCause();
  // What is drawn out of sight may be shown by any means.
  if (!canvas?.isConnected) return cause === "background" ? earlier : "unknown";
  if (cause === "step" || cause === "press") return "step";
  // A frame that the hover has asked for draws the click's result too.
  return cause === "background" && !runningMark()?.isHover ? (earlier ?? cause) : "unknown";
}

let restorers: (() => void)[] = [];

/** A game draws thousands of times in a frame, so these are wrapped only while a step runs. */
export function followDrawing(isOn: boolean): void {
  for (const restore of restorers) restore();
  restorers = [];
  if (!isOn) return;
  const classes = globalThis as unknown as Record<string, { prototype: { canvas?: Element } } | undefined>;
  for (const [name, methods] of Object.entries(DRAWING_METHODS)) {
    for (const method of methods.split(" ")) {
      const restore = wrapMethod(classes[name]?.prototype, method, (proceed, _args, context) => {
        const watch = currentWatch();
        if (watch && watch.drawer !== "step") watch.drawer = closerDrawer(watch.drawer, context.canvas);
        return proceed();
      });
      restorers.push(restore);
    }
  }
}
