/** Makes the events of a mouse, and does what the browser would do after them. */

import { mapPoint, type Point } from "../../../src/core/geometry.ts";
import { nextTask } from "../../../src/page/agent/clock.ts";
import { ancestorsOf, closest, elementAt, focusedElement } from "../../../src/page/agent/dom.ts";
import { placementOf } from "../../../src/page/agent/frames.ts";
import { isTextField } from "../../../src/page/agent/see/text-fields.ts";
import { dispatchAsInput } from "../../../src/page/bridge.ts";
import type { MouseInput, Onward } from "../wire.ts";
import { moveFocusTo } from "./focus.ts";
import { modifiersOf, scrollFrom } from "./input.ts";

const BUTTONS: Record<string, number> = { left: 0, middle: 1, right: 2 };
const DRAG_START_PIXELS = 4;

let hovered: Element[] = [];
let pressed: { element: Element; at: Point; isCancelled: boolean; mayDrag: boolean } | undefined;
let drag: { source: Element; data: DataTransfer; over?: Element; isWelcome?: boolean } | undefined;

function initOf({ x, y, button = "left", buttons = 0, clickCount = 0, modifiers }: MouseInput): PointerEventInit {
  return {
    ...{ bubbles: true, cancelable: true, composed: true, view: window, ...modifiersOf(modifiers) },
    ...{ clientX: x, clientY: y, screenX: x + screenX, screenY: y + screenY },
    ...{ button: BUTTONS[button], buttons, detail: clickCount },
    // Firefox's own mouse has this id, so a page can capture it.
    ...{ pointerId: 0, pointerType: "mouse", isPrimary: true, pressure: buttons ? 0.5 : 0, width: 1, height: 1 },
  };
}

function fire(target: Element, type: string, init: PointerEventInit): boolean {
  const isPointers = /^pointer|^(aux)?click|contextmenu/.test(type);
  return dispatchAsInput(target, isPointers ? new PointerEvent(type, init) : new MouseEvent(type, init));
}

function hover(element: Element | undefined, init: PointerEventInit): void {
  const [before, now] = [hovered, element ? ancestorsOf(element) : []];
  if (before[0] === element) return;
  hovered = now;
  const cross = (from: Element[], to: Element[], [across, edge]: string[]): void => {
    const edges = from.filter((each) => !to.includes(each));
    for (const device of from[0]?.isConnected ? ["pointer", "mouse"] : []) {
      const moving = { ...init, detail: 0, relatedTarget: to[0] };
      fire(from[0] as Element, device + across, moving);
      for (const each of edge === "enter" ? edges.toReversed() : edges)
        fire(each, device + edge, { ...moving, bubbles: false, cancelable: false, composed: false });
    }
  };
  cross(before, now, ["out", "leave"]);
  cross(now, before, ["over", "enter"]);
}

function fireDrag(target: Element, type: string, init: PointerEventInit): boolean {
  return dispatchAsInput(target, new DragEvent(type, { ...init, dataTransfer: drag?.data }));
}

function move(element: Element, init: PointerEventInit, { x, y }: Point): void {
  if (pressed?.mayDrag && Math.hypot(x - pressed.at.x, y - pressed.at.y) >= DRAG_START_PIXELS) {
    pressed.mayDrag = false;
    const source = closest(pressed.element, (each) => (each as HTMLElement).draggable);
    drag = source && { source, data: new DataTransfer() };
    if (source && fireDrag(source, "dragstart", { ...init, clientX: pressed.at.x, clientY: pressed.at.y }))
      fire(source, "pointercancel", init);
    else drag = undefined;
  }
  if (!drag) {
    hover(element, init);
    fire(element, "pointermove", { ...init, button: -1 });
    if (!pressed?.isCancelled) fire(element, "mousemove", init);
    return;
  }
  fireDrag(drag.source, "drag", init);
  if (drag.over !== element) {
    fireDrag(element, "dragenter", init);
    if (drag.over) fireDrag(drag.over, "dragleave", init);
    drag.over = element;
  }
  drag.isWelcome = !fireDrag(element, "dragover", init);
}

function placeCaret({ x, y }: Point, clickCount: number): void {
  const { offsetNode, offset = 0 } = document.caretPositionFromPoint(x, y) ?? {};
  const field = focusedElement();
  if (isTextField(field)) {
    if (clickCount > 1) field.select();
    else if (field.selectionStart !== null && offsetNode === field) field.setSelectionRange(offset, offset);
    return;
  }
  const selection = getSelection();
  if (!offsetNode || (field?.matches("button, select, input, summary, a[href]") ?? false)) return;
  selection?.collapse(offsetNode, offset);
  if (clickCount < 2) return;
  selection?.modify("move", "backward", "word");
  selection?.modify("extend", "forward", "word");
}

function takeFocus(element: Element): Promise<void> {
  const takes = (each: Element): boolean =>
    !each.matches(":disabled") &&
    ((each as HTMLElement).tabIndex >= 0 ||
      each.hasAttribute("tabindex") ||
      each.matches("[contenteditable]:read-write"));
  return moveFocusTo(closest(element, (each) => each instanceof HTMLElement && takes(each)) as HTMLElement | undefined);
}

async function press(element: Element, init: PointerEventInit, input: MouseInput): Promise<void> {
  hover(element, init);
  const isCancelled = !fire(element, "pointerdown", { ...init, detail: 0 });
  const isAllowed = isCancelled || fire(element, "mousedown", init);
  pressed = { element, at: input, isCancelled, mayDrag: isAllowed && init.button === BUTTONS.left };
  if (isAllowed) {
    await takeFocus(element);
    placeCaret(input, input.clickCount ?? 1);
  }
  if (init.button === BUTTONS.right) fire(element, "contextmenu", init);
}

async function lift(element: Element, init: PointerEventInit): Promise<void> {
  const down = pressed;
  pressed = undefined;
  if (drag) {
    if (drag.over) fireDrag(drag.over, drag.isWelcome && drag.over === element ? "drop" : "dragleave", init);
    fireDrag(drag.source, "dragend", init);
    drag = undefined;
    return;
  }
  fire(element, "pointerup", { ...init, detail: 0 });
  if (!down?.isCancelled) fire(element, "mouseup", init);
  // A framework draws between two real events.
  await nextTask();
  const shared = down && ancestorsOf(down.element).find((each) => ancestorsOf(element).includes(each));
  if (!shared || closest(shared, (each) => each.matches(":disabled:not(fieldset)"))) return;
  fire(shared, init.button === BUTTONS.left ? "click" : "auxclick", init);
  if (init.detail === 2) fire(shared, "dblclick", init);
}

export async function mouse(input: MouseInput): Promise<Onward | undefined> {
  const element = elementAt(input) ?? document.documentElement;
  const init = initOf(input);
  if (element.matches("iframe, frame") && !pressed) {
    hover(element, init);
    if (input.type === "mousePressed") (element as HTMLElement).focus({ preventScroll: true });
    const inside = mapPoint(DOMMatrix.fromMatrix(placementOf(element)).inverse(), input);
    return { ...inside, frameId: browser.runtime.getFrameId(element) };
  }
  if (input.type === "mouseMoved") move(element, init, input);
  else if (input.type === "mousePressed") await press(element, init, input);
  else if (input.type === "mouseReleased") await lift(element, init);
  else {
    const { deltaX = 0, deltaY = 0 } = input;
    if (dispatchAsInput(element, new WheelEvent("wheel", { ...init, deltaX, deltaY })))
      scrollFrom(element, { x: deltaX, y: deltaY });
  }
  return undefined;
}
