import type { Protocol } from "devtools-protocol";
import type { Point } from "../../../core/geometry.ts";
import type { Direction } from "../../../core/step.ts";
import { ignoreFailure, type Session } from "../cdp/connection.ts";

/** Libraries start a drag only after some way, and find the drop place from the moves that follow. */
const DRAG_MOVES = 8;
const WHEEL_PIXELS = 480;

export class Mouse {
  /** Set while the browser runs an HTML drag of its own, which takes drag events in place of mouse events. */
  private dragData?: Protocol.Input.DragData;

  constructor(private readonly session: Session) {
    session.on("Input.dragIntercepted", ({ data }) => {
      this.dragData = data;
    });
  }

  move(point: Point): Promise<unknown> {
    return this.session.send("Input.dispatchMouseEvent", { type: "mouseMoved", ...point });
  }

  /** The events go out together: a lone move would wait for the next frame. */
  click(point: Point, button: "left" | "right", count: number): Promise<unknown> {
    const sent = [this.move(point)];
    for (let clickCount = 1; clickCount <= count; clickCount++) {
      sent.push(
        this.button("mousePressed", point, button, clickCount),
        this.button("mouseReleased", point, button, clickCount),
      );
    }
    return Promise.all(sent);
  }

  wheel(point: Point, direction: Direction): Promise<unknown> {
    const amount = ["up", "top", "left"].includes(direction) ? -WHEEL_PIXELS : WHEEL_PIXELS;
    const [deltaX, deltaY] = direction === "left" || direction === "right" ? [amount, 0] : [0, amount];
    return this.session.send("Input.dispatchMouseEvent", { type: "mouseWheel", ...point, deltaX, deltaY });
  }

  /** `findEnd` runs once the drag has begun, since that may move things, or the end may need a scroll. */
  async drag(start: Point, findEnd: () => Promise<Point>, linger: () => Promise<void>): Promise<void> {
    const { session } = this;
    let at = start;
    let hasEntered = false;
    const moveTo = async (point: Point): Promise<void> => {
      at = point;
      const data = this.dragData;
      if (!data) {
        await session.send("Input.dispatchMouseEvent", { type: "mouseMoved", ...point, button: "left", buttons: 1 });
        return;
      }
      await session.send("Input.dispatchDragEvent", { type: hasEntered ? "dragOver" : "dragEnter", ...point, data });
      hasEntered = true;
    };
    this.dragData = undefined;
    await session.send("Input.setInterceptDrags", { enabled: true });
    let hasArrived = false;
    try {
      await Promise.all([this.move(start), this.button("mousePressed", start, "left", 1)]);
      for (const offset of [3, 6]) await moveTo({ x: start.x + offset, y: start.y + offset / 3 });
      const from = at;
      const end = await findEnd();
      for (let move = 1; move <= DRAG_MOVES; move++) {
        await moveTo({
          x: from.x + ((end.x - from.x) * move) / DRAG_MOVES,
          y: from.y + ((end.y - from.y) * move) / DRAG_MOVES,
        });
      }
      for (const offset of [1, 0]) {
        await linger();
        await moveTo({ x: end.x + offset, y: end.y });
      }
      await linger();
      hasArrived = true;
    } finally {
      const data = this.dragData as Protocol.Input.DragData | undefined;
      const type = hasArrived ? "drop" : "dragCancel";
      ignoreFailure(session.send("Input.setInterceptDrags", { enabled: false }));
      await (data
        ? session.send("Input.dispatchDragEvent", { type, ...at, data })
        : this.button("mouseReleased", hasArrived ? at : start, "left", 1));
    }
  }

  private button(
    type: "mousePressed" | "mouseReleased",
    point: Point,
    button: "left" | "right",
    clickCount: number,
  ): Promise<unknown> {
    const buttons = type === "mouseReleased" ? 0 : button === "left" ? 1 : 2;
    return this.session.send("Input.dispatchMouseEvent", {
      type,
      ...point,
      button,
      buttons,
      clickCount,
      force: buttons ? 0.5 : 0,
    });
  }
}
