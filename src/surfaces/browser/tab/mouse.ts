import type { Protocol } from "devtools-protocol";
import type { Point } from "../../../core/geometry.ts";
import type { Direction } from "../../../core/step.ts";
import type { MouseButton } from "../../../core/surface.ts";
import { ignoreFailure, type Session } from "../cdp/connection.ts";

/** Libraries start a drag only after some way, and find the drop place from the moves that follow. */
const DRAG_MOVES = 8;
const WHEEL_PIXELS = 480;

const BUTTON_BITS = { left: 1, right: 2, middle: 4 };

export class Mouse {
  at: Point = { x: 0, y: 0 };
  /** The modifier keys that are held, as CDP counts them. */
  modifiers = 0;
  /** Where a button last went down. */
  heldAt?: Point;
  private held?: MouseButton;
  /** Set while the browser runs an HTML drag of its own, which takes drag events in place of mouse events. */
  private dragData?: Protocol.Input.DragData;
  private hasEntered = false;

  constructor(private readonly session: Session) {
    session.on("Input.dragIntercepted", ({ data }) => {
      this.dragData = data;
    });
  }

  /** With a button held, it goes there in several moves. */
  async move(point: Point): Promise<void> {
    const from = this.at;
    for (let move = this.held ? 1 : DRAG_MOVES; move <= DRAG_MOVES; move++) {
      const rest = 1 - move / DRAG_MOVES;
      await this.jump({ x: point.x - (point.x - from.x) * rest, y: point.y - (point.y - from.y) * rest });
    }
  }

  /** The events go out together: a lone move would wait for the next frame. */
  click(point: Point, button: MouseButton, count: number): Promise<unknown> {
    const sent = [this.jump(point)];
    for (let clickCount = 1; clickCount <= count; clickCount++)
      sent.push(this.button("mousePressed", button, clickCount), this.button("mouseReleased", button, clickCount));
    return Promise.all(sent);
  }

  wheel(point: Point, way: Direction | Point): Promise<unknown> {
    const amount = way === "up" || way === "top" || way === "left" ? -WHEEL_PIXELS : WHEEL_PIXELS;
    const { x, y } = typeof way === "object" ? way : /left|right/.test(way) ? { x: amount, y: 0 } : { x: 0, y: amount };
    const { modifiers } = this;
    return this.session.send("Input.dispatchMouseEvent", {
      type: "mouseWheel",
      ...point,
      deltaX: x,
      deltaY: y,
      modifiers,
    });
  }

  async hold(button: MouseButton, point: Point = this.at): Promise<void> {
    this.dragData = undefined;
    this.hasEntered = false;
    await this.session.send("Input.setInterceptDrags", { enabled: true });
    const sent = [this.jump(point), this.button("mousePressed", button, 1)];
    this.held = button;
    this.heldAt = point;
    await Promise.all(sent);
  }

  /** With `backAt`, nothing is dropped: the button comes up there. */
  async release(button: MouseButton, backAt?: Point): Promise<void> {
    const { session, dragData: data, at } = this;
    this.held = undefined;
    this.dragData = undefined;
    this.at = backAt ?? at;
    ignoreFailure(session.send("Input.setInterceptDrags", { enabled: false }));
    await (data
      ? session.send("Input.dispatchDragEvent", { type: backAt ? "dragCancel" : "drop", ...at, data })
      : this.button("mouseReleased", button, 1));
  }

  /** `findEnd` runs once the drag has begun, since that may move things, or the end may need a scroll. */
  async drag(start: Point, findEnd: () => Promise<Point>, linger: () => Promise<void>): Promise<void> {
    let hasArrived = false;
    try {
      await this.hold("left", start);
      for (const offset of [3, 6]) await this.jump({ x: start.x + offset, y: start.y + offset / 3 });
      const end = await findEnd();
      await this.move(end);
      for (const offset of [1, 0]) {
        await linger();
        await this.jump({ x: end.x + offset, y: end.y });
      }
      await linger();
      hasArrived = true;
    } finally {
      await this.release("left", hasArrived ? undefined : start);
    }
  }

  private async jump(point: Point): Promise<unknown> {
    const { session, held: button, dragData: data, modifiers } = this;
    this.at = point;
    const buttons = button && BUTTON_BITS[button];
    if (!data)
      return session.send("Input.dispatchMouseEvent", { type: "mouseMoved", ...point, button, buttons, modifiers });
    if (!this.hasEntered) {
      this.hasEntered = true;
      await session.send("Input.dispatchDragEvent", { type: "dragEnter", ...point, data });
    }
    return session.send("Input.dispatchDragEvent", { type: "dragOver", ...point, data });
  }

  private button(type: "mousePressed" | "mouseReleased", button: MouseButton, clickCount: number): Promise<unknown> {
    const { at, modifiers } = this;
    const buttons = type === "mouseReleased" ? 0 : BUTTON_BITS[button];
    const force = buttons ? 0.5 : 0;
    return this.session.send("Input.dispatchMouseEvent", {
      type,
      ...at,
      button,
      buttons,
      clickCount,
      force,
      modifiers,
    });
  }
}
