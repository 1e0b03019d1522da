import type Koffi from "koffi";
import { HandeyeError, messageOf } from "../../../core/errors.ts";
import { quote } from "../../../core/text.ts";
import { Atspi } from "./atspi/tree.ts";
import { MacSystem } from "./macos/system.ts";
import type { Platform } from "./platform.ts";
import { SwaySystem } from "./wayland/sway.ts";
import { WaylandSystem } from "./wayland/system.ts";
import { Win32 } from "./win32/api.ts";
import { Win32Tree } from "./win32/controls.ts";
import { Win32System } from "./win32/system.ts";
import { X11System } from "./x11/system.ts";
import { loadXa11y } from "./xa11y/library.ts";
import { Xa11yTree } from "./xa11y/tree.ts";

function atspi(hint: () => Promise<string>): () => Promise<Atspi> {
  let opening: Promise<Atspi | undefined> = Promise.resolve(undefined);
  return () => {
    const opened = opening.then(async (known) => (known?.isOpen ? known : Atspi.open(await hint())));
    opening = opened.catch(() => undefined);
    return opened;
  };
}

async function loadKoffi(): Promise<typeof Koffi> {
  try {
    return (await import("koffi")).default;
  } catch (error) {
    throw new HandeyeError(
      `the package koffi did not load (${quote(messageOf(error), 120)}). Run npm install without --omit=optional`,
    );
  }
}

async function onWindows(): Promise<Platform> {
  const win32 = new Win32(await loadKoffi());
  const system = new Win32System(win32);
  const automation = await loadXa11y().then(
    (library) => new Xa11yTree(library),
    () => undefined,
  );
  const tree = new Win32Tree(win32, automation);
  return { system, tree: async () => tree };
}

async function onMac(): Promise<Platform> {
  const library = await loadXa11y();
  const tree = new Xa11yTree(library);
  const system = new MacSystem(await loadKoffi(), library, tree);
  return { system, tree: async () => system.requireAccessibility() ?? tree };
}

/** The tree adapter for Windows and macOS, put on X11 so that the tests can run it. */
async function withXa11y(system: X11System): Promise<Platform> {
  const tree = new Xa11yTree(await loadXa11y());
  return { system, tree: async () => tree };
}

export async function openPlatform(): Promise<Platform> {
  if (process.platform === "win32") return onWindows();
  if (process.platform === "darwin") return onMac();
  const { DISPLAY = "", WAYLAND_DISPLAY, SWAYSOCK, HANDEYE_DESKTOP_BACKEND } = process.env;
  // Under Wayland, the X server sees only the few applications that still use it.
  if (WAYLAND_DISPLAY) {
    const tree = atspi(async () => "");
    return { system: SWAYSOCK ? new SwaySystem(tree) : new WaylandSystem(tree), tree };
  }
  const system = await X11System.open(DISPLAY);
  return HANDEYE_DESKTOP_BACKEND === "xa11y"
    ? withXa11y(system)
    : { system, tree: atspi(() => system.accessibilityAddress()) };
}
