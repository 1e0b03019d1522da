import type { InputSim } from "@crowecawcaw/xa11y";
import type { Point } from "../../../../core/geometry.ts";
import type { Chord } from "../../../../core/keys.ts";
import type { MouseButton, WheelDirection } from "../platform.ts";

const KEY_NAMES: Record<string, string> = { " ": "Space", Control: "Ctrl" };

/** The mouse and keyboard through xa11y, for macOS. It has run only on Linux. */
export class Xa11yDevices {
  protected at: Point = { x: 0, y: 0 };
  private readonly held = new Set<MouseButton>();
  private readonly heldKeys = new Set<string>();

  /** `input` throws where the system does not allow it. */
  constructor(protected readonly input: () => InputSim) {}

  async move(point: Point): Promise<void> {
    this.at = point;
    await this.input().moveTo([Math.round(point.x), Math.round(point.y)]);
  }

  async button(button: MouseButton, isDown: boolean): Promise<void> {
    await (isDown ? this.input().mouseDown(button) : this.input().mouseUp(button));
    this.held[isDown ? "add" : "delete"](button);
  }

  wheel(direction: WheelDirection, notches: number): Promise<void> {
    const [across, down] = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] }[direction] as [number, number];
    return this.input().scroll([Math.round(this.at.x), Math.round(this.at.y)], across * notches, down * notches);
  }

  press({ modifiers, key }: Chord): Promise<void> {
    const isCapital = /^[A-Z]$/.test(key);
    const held = [...new Set([...modifiers, ...(isCapital ? ["Shift"] : [])])].map((name) => KEY_NAMES[name] ?? name);
    return this.input().chord(isCapital ? key.toLowerCase() : (KEY_NAMES[key] ?? key), held);
  }

  async hold(key: string, isDown: boolean): Promise<void> {
    const name = KEY_NAMES[key] ?? key;
    await (isDown ? this.input().keyDown(name) : this.input().keyUp(name));
    this.heldKeys[isDown ? "add" : "delete"](key);
  }

  type(text: string): Promise<void> {
    return this.input().typeText(text);
  }

  async releaseInput(): Promise<void> {
    for (const key of this.heldKeys) await this.hold(key, false);
    for (const button of this.held) await this.button(button, false);
  }
}
