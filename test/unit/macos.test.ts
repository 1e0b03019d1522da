// Quartz is stood in for by a list of the events that would be posted. Key codes are those of Carbon's Events.h.
import { expect, test } from "vitest";
import { parseChord } from "../../src/core/keys.ts";
import { MacDevices } from "../../src/surfaces/desktop/helper/macos/devices.ts";
import type { QuartzInput } from "../../src/surfaces/desktop/helper/macos/quartz-input.ts";

const [SHIFT, COMMAND] = [0x20000, 0x100000];
const [KEY_A, KEY_Z, KEY_Q, KEY_W, KEY_1, COMMAND_KEY, SHIFT_KEY, KEYPAD_1] = [0, 6, 12, 13, 18, 55, 56, 83];

type Layout = (flags: number) => Record<number, string>;

const US: Layout = (flags) =>
  flags & SHIFT ? { [KEY_A]: "A", [KEY_1]: "!" } : { [KEY_A]: "a", [KEY_Q]: "q", [KEY_1]: "1" };
const AZERTY: Layout = (flags) =>
  flags & SHIFT
    ? { [KEY_1]: "1" }
    : { [KEY_A]: "q", [KEY_Q]: "a", [KEY_W]: "z", [KEY_Z]: "w", [KEY_1]: "&", [KEYPAD_1]: "1" };
const RUSSIAN: Layout = (flags) => (flags & COMMAND ? US(flags) : { [KEY_A]: "ф" });

function macWith(layout: Layout): { devices: MacDevices; events: unknown[] } {
  const events: unknown[] = [];
  const quartz: QuartzInput = {
    mouse: ({ type, at, clicks }) => events.push([type, at.x, at.y, clicks]),
    wheel: (...lines) => events.push(lines),
    key: (code, isDown, flags) => isDown && events.push([code, flags]),
    layouts: (flags) => [layout, US].map((each) => Array.from({ length: 128 }, (_, code) => each(flags)[code] ?? "")),
  };
  return {
    devices: new MacDevices(
      () => quartz,
      async (text) => void events.push(text),
    ),
    events,
  };
}

test("a button goes down and up where the pointer is, and a move between them is a drag", async () => {
  const { devices, events } = macWith(US);
  await devices.move({ x: 300, y: 200 });
  await devices.button("left", true);
  await devices.move({ x: 400, y: 250 });
  await devices.releaseInput();
  await devices.button("right", true);
  expect(events).toEqual([
    [5, 300, 200, 0],
    [1, 300, 200, 1],
    [6, 400, 250, 1],
    [2, 400, 250, 1],
    [3, 400, 250, 1],
  ]);
});

test("a double click counts its clicks, and the wheel turns down by negative lines", async () => {
  const { devices, events } = macWith(US);
  await devices.move({ x: 5, y: 6 });
  await devices.doubleClick();
  await devices.wheel("down", 3);
  expect(events.slice(1)).toEqual([
    [1, 5, 6, 1],
    [2, 5, 6, 1],
    [1, 5, 6, 2],
    [2, 5, 6, 2],
    [-3, 0],
  ]);
});

test.each<[string, string, Layout, number[][]]>([
  [
    "Cmd+a",
    "US",
    US,
    [
      [COMMAND_KEY, COMMAND],
      [KEY_A, COMMAND],
    ],
  ],
  [
    "Cmd+a",
    "AZERTY",
    AZERTY,
    [
      [COMMAND_KEY, COMMAND],
      [KEY_Q, COMMAND],
    ],
  ],
  [
    "Cmd+z",
    "AZERTY",
    AZERTY,
    [
      [COMMAND_KEY, COMMAND],
      [KEY_W, COMMAND],
    ],
  ],
  [
    "Cmd+a",
    "Russian",
    RUSSIAN,
    [
      [COMMAND_KEY, COMMAND],
      [KEY_A, COMMAND],
    ],
  ],
  [
    "1",
    "AZERTY",
    AZERTY,
    [
      [SHIFT_KEY, SHIFT],
      [KEY_1, SHIFT],
    ],
  ],
])("%s on %s presses the key that gives its character", async (chord, _, layout, expected) => {
  const { devices, events } = macWith(layout);
  await devices.press(parseChord(chord));
  expect(events).toEqual(expected);
});

test("a character that the layout lacks presses nothing", async () => {
  const { devices, events } = macWith(US);
  await expect(devices.press(parseChord("Cmd+é"))).rejects.toThrow("no key for");
  expect(events).toEqual([]);
});
