import { HandeyeError } from "../../../../core/errors.ts";
import { holdsPoint, overlaps, type Point, type Rect, shift } from "../../../../core/geometry.ts";
import type { Raster } from "../../../../core/surface.ts";
import type { MouseButton, NativeWindow, WheelDirection } from "../platform.ts";
import { grim, runTool, WaylandSystem } from "./system.ts";

interface Container {
  id: number;
  type: string;
  name: string | null;
  pid?: number;
  app_id?: string | null;
  window_properties?: { class?: string };
  rect: Rect;
  window_rect: Rect;
  focused: boolean;
  visible?: boolean;
  nodes: Container[];
  floating_nodes: Container[];
}

const BUTTONS = { left: 1, middle: 2, right: 3, up: 4, down: 5 };
const SIDEWAYS = { left: 6, right: 7 };

async function ask<Reply>(...args: string[]): Promise<Reply> {
  return JSON.parse(String(await runTool("swaymsg", ["--raw", ...args], "ask about windows")));
}

/** Tiled windows first, then floating ones from the bottom to the top. */
function windowsIn(container: Container): Container[] {
  return container.pid ? [container] : [...container.nodes, ...container.floating_nodes].flatMap(windowsIn);
}

/** Sway tells where its windows are, and moves the pointer on request. */
export class SwaySystem extends WaylandSystem {
  override readonly name = "Wayland, sway";

  override async windows(): Promise<NativeWindow[]> {
    const containers = windowsIn(await ask("-t", "get_tree"));
    return containers.map(({ id, type, name, pid, app_id, window_properties, rect, window_rect, visible }) => ({
      id: String(id),
      pid,
      title: name ?? "",
      app: app_id ?? window_properties?.class ?? "",
      bounds: shift(window_rect, rect.x, rect.y),
      // Sway does not say whose dialog a window is, but it floats them.
      kind:
        type === "floating_con" && containers.some((other) => other.pid === pid && other.id < id) ? "dialog" : "main",
      isHidden: !visible,
    }));
  }

  override async screen(): Promise<Rect> {
    return (await ask<Container>("-t", "get_tree")).rect;
  }

  override async focusedWindow(): Promise<string | undefined> {
    return windowsIn(await ask("-t", "get_tree"))
      .find(({ focused }) => focused)
      ?.id.toString();
  }

  override async windowAt(point: Point): Promise<string | undefined> {
    return (await this.windows()).findLast(({ bounds, isHidden }) => !isHidden && holdsPoint(bounds, point))?.id;
  }

  override async activate({ id }: NativeWindow): Promise<void> {
    await ask(`[con_id=${Number(id)}] focus`);
  }

  override async close({ id }: NativeWindow): Promise<void> {
    await ask(`[con_id=${Number(id)}] kill`);
  }

  override async capture(window: NativeWindow | undefined): Promise<Raster> {
    if (!window) return grim([]);
    const windows = await this.windows();
    const above = windows.slice(windows.findIndex(({ id }) => id === window.id) + 1);
    if (above.some((other) => other.pid !== window.pid && !other.isHidden && overlaps(other.bounds, window.bounds)))
      throw new HandeyeError("on Wayland a window gives no picture while another covers it; move that one away");
    const { x, y, width, height } = window.bounds;
    return grim(["-g", `${x},${y} ${width}x${height}`]);
  }

  override async move({ x, y }: Point): Promise<void> {
    const seats = await ask<{ capabilities: number }[]>("-t", "get_seats");
    // Applications listen for a pointer only where there is one, and sway would say nothing.
    if (!seats.some(({ capabilities }) => capabilities & 1))
      throw new HandeyeError(
        "this sway session has no mouse, so applications hear no clicks; use the tree's controls or keys",
      );
    await ask("--", `seat - cursor set ${Math.round(x)} ${Math.round(y)}`);
  }

  override async button(button: MouseButton, isDown: boolean): Promise<void> {
    await ask("--", `seat - cursor ${isDown ? "press" : "release"} button${BUTTONS[button]}`);
  }

  override async wheel(direction: WheelDirection, notches: number): Promise<void> {
    await ask("--", `seat - cursor press button${{ ...BUTTONS, ...SIDEWAYS }[direction]};`.repeat(notches));
  }
}
