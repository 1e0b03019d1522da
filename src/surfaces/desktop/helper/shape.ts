/** Turns an accessibility tree into the lines of a snapshot, in the same way for every platform. */

import { areaOf, boundsOf, intersect, overlaps, type Rect } from "../../../core/geometry.ts";
import { CHECKABLE_ROLES, flatten, type State, type UiNode } from "../../../core/node.ts";
import { shorten, squeeze } from "../../../core/text.ts";
import { areInOneRow, inReadingOrder } from "../../../sight/ocr/lines.ts";
import type { TreeNode } from "./platform.ts";

const CONTROLS = new Set([
  ...CHECKABLE_ROLES,
  ..."button toggle combobox textbox spinbutton slider link tab menuitem option treeitem columnheader cell".split(" "),
]);
/** What lies inside these is a page or a list of its own, not a part of their label. */
const OPENERS = new Set(["tab", "menuitem", "combobox"]);
const LEAST_BLIND = { width: 40, height: 16, area: 8000 };
/** Something taller than this counts as standing in the line of its top. */
const LINE = 40;
const NEAR_REACH = 250;

/** Without the marks that toolkits leave in: an embedded object's place, and GTK 4's label said twice. */
const clean = (text: string): string => squeeze(text.replaceAll("\ufffc", "").replace(/^(\S*)_(.+) \1\2$/, "$1$2"));
const isText = (node: UiNode): boolean => node.role === "text" || node.role === "img";

const isHeader = ({ role }: { role: string }): boolean => role === "columnheader" || role === "button";

function belowHeaders({ children }: TreeNode, box: Rect): Rect {
  const bottoms = children.filter(isHeader).map(({ bounds }) => (bounds ? bounds.y + bounds.height : box.y));
  return intersect(box, { ...box, y: Math.max(box.y, ...bottoms) });
}

function statesOf({ role, states }: TreeNode): State[] | undefined {
  const shown = states.flatMap((state): State[] => {
    if (role === "toggle" && state === "checked") return ["pressed"];
    // As on the web, a button shows no focus, and a menu's highlight is no choice.
    if (state === "focused" && role !== "textbox" && role !== "spinbutton") return [];
    return state === "selected" && role.startsWith("menuitem") ? [] : [state];
  });
  return shown.length > 0 ? shown : undefined;
}

function control(source: TreeNode, inside: UiNode[]): UiNode[] {
  const { key, bounds, isEditable, isPassword } = source;
  const role = source.role === "toggle" ? "button" : source.role;
  const isOpener = OPENERS.has(role);
  const label = clean(
    inside
      .filter(isText)
      .map((node) => node.name)
      .join(" "),
  );
  const own = clean(source.name);
  // GTK 4 leaves the mark of a shortcut in the name of a tab.
  const name = own.replace("_", "") === label || (!own && !isOpener) ? label : own;
  const [only] = inside.filter((node) => node.actionable);
  // A wrapper around the real control adds only its name.
  if (only?.role === role && !isOpener && inside.length === 1) return [{ ...only, name: only.name || name }];

  const node: UiNode = { role, key, name: shorten(name, 200), bounds, actionable: true, states: statesOf(source) };
  if (source.role === "toggle") node.toggles = true;
  if (isEditable || role === "slider") node.editable = true;
  if (isPassword) Object.assign(node, { takes: "password", concealed: source.value !== "" });
  else node.value = source.value;
  const isOwn = (inner: UiNode): boolean =>
    isText(inner)
      ? name.includes(inner.name) || inner.name === node.value
      : role === "combobox" && inner.role === "button";
  const children = inside.filter((inner) => !isOwn(inner));
  if (role === "tab") return [node, ...children];
  if (isOpener && children.some((inner) => !inner.editable && !isText(inner)) && !node.states?.includes("expanded"))
    node.states = [...(node.states ?? []), "expanded"];
  return [children.length > 0 ? { ...node, children } : node];
}

function row(cells: UiNode[]): UiNode {
  const isPlain = (node: UiNode): boolean => node.role === "cell" || isText(node);
  // The first cell that says something is the one to click on.
  const first = cells.find((cell) => isPlain(cell) && flatten([cell]).some(({ name }) => name)) ?? (cells[0] as UiNode);
  const all = flatten(cells);
  const texts = all
    .filter((node) => isPlain(node) && node.name && !node.children?.some((inner) => inner.name === node.name))
    .map(({ name }) => name);
  const controls = all.filter((node) => !isPlain(node)).map((node) => ({ ...node, children: undefined }));
  const item = { texts, anchors: texts.slice(0, 1) };
  return {
    ...{ role: "row", name: "", key: first.key, actionable: isPlain(first), cells: texts, item },
    bounds: first.bounds,
    states: first.states,
    children: controls.length > 0 ? controls.map((node) => ({ ...node, item })) : undefined,
  };
}

function inRows(nodes: UiNode[], columns = 1): UiNode[] {
  const isCell = ({ role }: UiNode): boolean => role === "cell" || role === "checkbox";
  const rows: UiNode[][] = [];
  for (const node of nodes) {
    const last = rows.at(-1)?.[0];
    const isInRow =
      last?.bounds && node.bounds ? areInOneRow(last.bounds, node.bounds) : (rows.at(-1)?.length ?? 0) < columns;
    const isBeside = last && isCell(last) && isCell(node) && isInRow;
    if (isBeside) rows.at(-1)?.push(node);
    else rows.push([node]);
  }
  return rows.flatMap((cells) => (isCell(cells[0] as UiNode) ? row(cells) : cells));
}

/** Toolkits list children in the order in which they were added. */
function inVisualOrder(groups: UiNode[][]): UiNode[] {
  const placed = groups.filter((group) => group.length > 0).map((group) => ({ group, box: group[0]?.bounds as Rect }));
  const nodes = (
    placed.every(({ box }) => box)
      ? inReadingOrder(placed.map(({ group, box }) => ({ group, box: { ...box, height: Math.min(box.height, LINE) } })))
      : placed
  ).flatMap(({ group }) => group);
  // A field's label is said as its name.
  return nodes.filter(
    (node, i) => !(node.role === "text" && nodes[i + 1]?.actionable && nodes[i + 1]?.name === node.name),
  );
}

/** `clip` is the part of the screen that is in view. With none, all is given. */
function shapeNode(source: TreeNode, clip: Rect | undefined): UiNode[] {
  const { role, bounds, key } = source;
  // A menu reaches out of its window.
  const isPopup = role === "menu" || (clip && role.startsWith("menuitem"));
  const isShown = !clip || !bounds || isPopup || (areaOf(bounds) > 0 && overlaps(bounds, clip));
  const innerClip =
    isPopup || role === "combobox" ? undefined : clip && bounds && role === "pane" ? intersect(clip, bounds) : clip;
  if (!isShown && role !== "container" && role !== "tab") return [];
  // The rows of a table pass under its headers.
  const rowClip = innerClip && role === "table" ? belowHeaders(source, innerClip) : innerClip;
  const inside = inVisualOrder(source.children.map((child) => shapeNode(child, isHeader(child) ? innerClip : rowClip)));
  const name = clean(source.name);

  if (role === "tab" && !(bounds && isShown)) return inside;
  // Only the part that is in view can be clicked.
  if (CONTROLS.has(role))
    return control({ ...source, bounds: bounds && clip && !isPopup ? intersect(bounds, clip) : bounds }, inside);
  if (role === "table") return [...inRows(inside, source.columns), ...untoldRows(source, inside, clip)];
  if (role === "row") return inside.length > 0 ? [row(inside)] : [];
  if (role === "terminal")
    return [
      { role: "region", name: name || "Terminal", key, bounds, actionable: true, children: terminalLines(source) },
    ];
  if (role === "progressbar") return [{ role, name, key, bounds, value: source.value }];
  if (role === "menu") return inside.length > 0 ? [{ role, name, key, bounds, children: inside }] : [];
  if (inside.length > 0) return role === "heading" && name ? [{ role, name, key, bounds }] : inside;
  if (name && role !== "container" && role !== "pane" && role !== "canvas")
    return [{ role: role === "alert" ? "text" : role, name, key, bounds }];

  const box = bounds && (clip ? intersect(bounds, clip) : bounds);
  const isLarge =
    box &&
    box.width >= LEAST_BLIND.width &&
    box.height >= LEAST_BLIND.height &&
    (role === "canvas" || areaOf(box) >= LEAST_BLIND.area);
  if (isLarge && source.children.length === 0)
    return [{ role: "img", name, near: "canvas", key, bounds: box, actionable: role === "canvas", isBlind: true }];
  return [];
}

/** GTK 4 gives the headers of a table, and nothing of its rows. */
function untoldRows(table: TreeNode, inside: UiNode[], clip: Rect | undefined): UiNode[] {
  const { key, bounds } = table;
  const rest = bounds && inside.every(isHeader) && belowHeaders(table, intersect(bounds, clip ?? bounds));
  return rest && areaOf(rest) > 0 ? [{ role: "region", name: "", key, bounds: rest, isBlind: true }] : [];
}

function terminalLines({ value = "" }: TreeNode): UiNode[] {
  return value
    .trimEnd()
    .split("\n")
    .slice(-80)
    .filter(Boolean)
    .map((name) => ({ role: "text", name }));
}

/** Gives a nameless control the text to its left or above it, and like controls the text of their row. */
function tellApart(nodes: UiNode[]): void {
  const all = flatten(nodes);
  const texts = all.filter((node) => node.role === "text" && node.bounds);
  const counts = new Map<string, number>();
  for (const { role, name } of all) counts.set(role + name, (counts.get(role + name) ?? 0) + 1);
  for (const node of all) {
    const box = node.bounds;
    if (!node.actionable || !box || node.cells || node.isBlind || node.item) continue;
    const beside = texts.filter(({ bounds }) => areInOneRow(bounds as Rect, box) && box.height < 60);
    if (node.name) {
      const own = (counts.get(node.role + node.name) ?? 0) > 1 ? beside.map(({ name }) => name) : [];
      if (own.length > 0) node.item = { texts: own, anchors: own.filter((text) => /\p{L}/u.test(text)).slice(0, 1) };
      continue;
    }
    const distance = ({ bounds }: UiNode): number => {
      const other = bounds as Rect;
      const whole = boundsOf([other, box]);
      if (areInOneRow(other, box)) return other.x < box.x ? whole.width - other.width - box.width : Infinity;
      return other.y < box.y && Math.abs(other.x - box.x) < 20 && box.height < 60
        ? (whole.height - other.height - box.height + 2) * 12
        : Infinity;
    };
    const [nearest] = texts.filter((text) => distance(text) < NEAR_REACH).sort((a, b) => distance(a) - distance(b));
    node.near = nearest && shorten(nearest.name, 60);
  }
}

export function shapeTree(root: TreeNode, clip: Rect | undefined): UiNode[] {
  const nodes = inVisualOrder(root.children.map((child) => shapeNode(child, clip)));
  tellApart(nodes);
  return nodes;
}
