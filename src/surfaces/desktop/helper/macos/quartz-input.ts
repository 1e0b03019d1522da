/** The calls to Quartz and Carbon that send input and read the keyboard layout. They have never run on macOS. */

import type Koffi from "koffi";
import type { Point } from "../../../../core/geometry.ts";

/** The numbers are those of `CGEventType`, `CGMouseButton` and `CGEventFlags`. */
export interface QuartzInput {
  mouse(event: { type: number; at: Point; button: number; clicks: number; flags: number }): void;
  /** In lines. Positive is up and left. */
  wheel(vertical: number, horizontal: number): void;
  key(code: number, isDown: boolean, flags: number): void;
  /** What each key code gives with these flags: on the current layout, then on the Latin one that shortcuts fall back on. */
  layouts(flags: number): string[][];
}

const FRAMEWORKS = "/System/Library/Frameworks";
const HID_EVENT_TAP = 0;
const CLICK_STATE_FIELD = 1;
const LINE_UNITS = 1;
const KEY_CODES = 128;
const KEY_ACTION_DISPLAY = 3;
const NO_DEAD_KEYS = 1;
/** Each flag of an event, and the bit by which `UCKeyTranslate` knows the same modifier. */
const LAYOUT_BITS = [
  [0x100000, 1],
  [0x20000, 2],
  [0x80000, 8],
] as const;

export function bindQuartzInput(koffi: typeof Koffi): QuartzInput {
  const [services, carbon, foundation] = ["ApplicationServices", "Carbon", "CoreFoundation"].map((name) =>
    koffi.load(`${FRAMEWORKS}/${name}.framework/${name}`),
  ) as [Library, Library, Library];
  const point = koffi.struct({ x: "double", y: "double" });
  const mouseEvent = services.func("CGEventCreateMouseEvent", "void *", ["void *", "uint32_t", point, "uint32_t"]);
  const wheelEvent = services.func(
    "void *CGEventCreateScrollWheelEvent2(void *, uint32_t, uint32_t, int32_t, int32_t, int32_t)",
  );
  const keyEvent = services.func("void *CGEventCreateKeyboardEvent(void *, uint16_t, bool)");
  const setField = services.func("void CGEventSetIntegerValueField(void *, uint32_t, int64_t)");
  const setFlags = services.func("void CGEventSetFlags(void *, uint64_t)");
  const postEvent = services.func("void CGEventPost(uint32_t, void *)");
  const release = foundation.func("void CFRelease(void *)");
  const bytesOf = foundation.func("void *CFDataGetBytePtr(void *)");
  const runLoop = foundation.func("int32_t CFRunLoopRunInMode(void *, double, bool)");
  const sources = ["", "ASCIICapable"].map((kind) =>
    carbon.func(`void *TISCopyCurrent${kind}KeyboardLayoutInputSource()`),
  );
  const propertyOf = carbon.func("void *TISGetInputSourceProperty(void *, void *)");
  const keyboardType = carbon.func("uint8_t LMGetKbdType()");
  const translate = carbon.func(
    "int32_t UCKeyTranslate(void *, uint16_t, uint16_t, uint32_t, uint32_t, uint32_t, void *, size_t, void *, void *)",
  );
  const constant = (library: Library, name: string): unknown => koffi.decode(library.symbol(name, "void *"), "void *");

  const post = (event: unknown, flags?: number): void => {
    if (flags !== undefined) setFlags(event, flags);
    postEvent(HID_EVENT_TAP, event);
    release(event);
  };
  const charactersOf = (source: unknown, flags: number): string[] => {
    const data = source && propertyOf(source, constant(carbon, "kTISPropertyUnicodeKeyLayoutData"));
    const state = LAYOUT_BITS.reduce((bits, [flag, bit]) => (flags & flag ? bits | bit : bits), 0);
    const characters = Array.from({ length: data ? KEY_CODES : 0 }, (_, code) => {
      const [deadKeys, length, units] = [new Uint32Array(1), new BigUint64Array(1), new Uint16Array(4)];
      translate(
        bytesOf(data),
        code,
        KEY_ACTION_DISPLAY,
        state,
        keyboardType(),
        NO_DEAD_KEYS,
        deadKeys,
        units.length,
        length,
        units,
      );
      return String.fromCharCode(...units.subarray(0, Number(length[0])));
    });
    if (source) release(source);
    return characters;
  };

  return {
    mouse({ type, at, button, clicks, flags }) {
      const event = mouseEvent(null, type, at, button);
      setField(event, CLICK_STATE_FIELD, clicks);
      post(event, flags);
    },
    wheel: (vertical, horizontal) => post(wheelEvent(null, LINE_UNITS, 2, vertical, horizontal, 0)),
    key: (code, isDown, flags) => post(keyEvent(null, code, isDown), flags),
    layouts(flags) {
      // A process hears that the user has switched layouts only through its run loop, which Node never runs.
      runLoop(constant(foundation, "kCFRunLoopDefaultMode"), 0, false);
      return sources.map((copySource) => charactersOf(copySource(), flags));
    },
  };
}

type Library = ReturnType<typeof Koffi.load>;
