import type { Rect } from "../../../../core/geometry.ts";
import type { NativeWindow } from "../platform.ts";
import type { Display, Requester } from "./display.ts";

const VIEWABLE = 2;
const INPUT_OUTPUT = 1;
const PID_MASK = 2;
const TYPE = "_NET_WM_WINDOW_TYPE_";
const UNLISTED_TYPES = ["DESKTOP", "DOCK", "TOOLTIP", "NOTIFICATION", "DND", "SPLASH"].map((type) => TYPE + type);
const MENU_TYPES = ["MENU", "POPUP_MENU", "DROPDOWN_MENU", "COMBO"].map((type) => TYPE + type);
/** Toolkits keep tiny windows mapped for their own purposes. */
const LEAST_SIDE = 8;

interface Attributes {
  mapState: number;
  overrideRedirect: number;
  klass: number;
}

export async function boundsOfWindow(display: Display, id: number): Promise<Rect> {
  const [{ width, height }, { destX, destY }] = await Promise.all([
    display.ask<Rect>("GetGeometry", id),
    display.ask<{ destX: number; destY: number }>("TranslateCoordinates", id, display.root, 0, 0),
  ]);
  return { x: destX, y: destY, width, height };
}

/** The server knows the true process. What a window says of itself is wrong in a sandbox, and often missing. */
async function pidOf(display: Display, resources: Requester | undefined, id: number): Promise<number | undefined> {
  const ids = await resources
    ?.ask<{ value: number[] }[]>("QueryClientIds", [{ client: id, mask: PID_MASK }])
    .catch(() => []);
  return ids?.[0]?.value[0] ?? (await display.numbers(id, "_NET_WM_PID"))[0];
}

async function describe(
  display: Display,
  resources: Requester | undefined,
  id: number,
): Promise<NativeWindow | undefined> {
  const [attributes, bounds, pid, title, oldTitle, classes, [owner], types, states] = await Promise.all([
    display.ask<Attributes>("GetWindowAttributes", id),
    boundsOfWindow(display, id),
    pidOf(display, resources, id),
    display.bytes(id, "_NET_WM_NAME"),
    display.bytes(id, "WM_NAME"),
    display.bytes(id, "WM_CLASS"),
    display.numbers(id, "WM_TRANSIENT_FOR"),
    display.listed(id, "_NET_WM_WINDOW_TYPE", [...UNLISTED_TYPES, ...MENU_TYPES, `${TYPE}DIALOG`]),
    display.listed(id, "_NET_WM_STATE", ["_NET_WM_STATE_MODAL"]),
  ]);
  const isHidden = attributes.mapState !== VIEWABLE;
  // A busy manager still lists a closed window, whose id may by now be that of one which it has yet to show.
  if (isHidden && (await display.numbers(id, "WM_STATE")).length === 0) return undefined;
  if (types.some((type) => UNLISTED_TYPES.includes(type)) || Math.min(bounds.width, bounds.height) < LEAST_SIDE)
    return undefined;
  return {
    id: String(id),
    pid,
    title: title.length > 0 ? title.toString() : oldTitle.toString("latin1"),
    app: classes.toString().split("\0")[1] ?? "",
    bounds,
    kind: attributes.overrideRedirect ? "popup" : owner || types.length > 0 ? "dialog" : "main",
    owner: owner ? String(owner) : undefined,
    isMenu: Boolean(attributes.overrideRedirect) && types.some((type) => MENU_TYPES.includes(type)),
    isModal: states.length > 0,
    isHidden,
  };
}

/** A manager that has ended leaves its mark on the root, so the window that this names must have the mark too. */
export async function hasWindowManager(display: Display): Promise<boolean> {
  const markOf = async (id: number): Promise<number | undefined> =>
    (await display.numbers(id, "_NET_SUPPORTING_WM_CHECK").catch(() => []))[0];
  const witness = await markOf(display.root);
  return witness !== undefined && (await markOf(witness)) === witness;
}

async function shownOnRoot(display: Display): Promise<(Attributes & { id: number })[]> {
  const { children } = await display.ask<{ children: number[] }>("QueryTree", display.root);
  const all = await Promise.all(
    children.map((id) => display.ask<Attributes>("GetWindowAttributes", id).catch(() => undefined)),
  );
  return children.flatMap((id, i) => {
    const attributes = all[i];
    return attributes?.mapState === VIEWABLE && attributes.klass === INPUT_OUTPUT ? { ...attributes, id } : [];
  });
}

export async function listWindows(display: Display, resources: Requester | undefined): Promise<NativeWindow[]> {
  const [managed, shown, isManaged] = await Promise.all([
    display.numbers(display.root, "_NET_CLIENT_LIST_STACKING"),
    shownOnRoot(display),
    hasWindowManager(display),
  ]);
  const unmanaged = shown.flatMap(({ id, overrideRedirect }) => (overrideRedirect || !isManaged ? id : []));
  // Any of them may close while it is asked.
  const windows = await Promise.all(
    [...(isManaged ? managed : []), ...unmanaged].map((id) => describe(display, resources, id).catch(() => undefined)),
  );
  return windows.filter((window) => window !== undefined);
}
