/** One reading of one application. All questions that do not depend on each other go out together. */

import { areaOf, type Point, type Rect } from "../../../../core/geometry.ts";
import { flatten } from "../../../../core/node.ts";
import type { Progress } from "../../../../core/progress.ts";
import { MOST_NODES, type TreeNode, WALK_MS } from "../platform.ts";
import { type Bus, orElse, type Ref } from "./bus.ts";
import { withoutHiddenPages } from "./stacks.ts";
import { isSet, LABELLED_BY, PASSWORD_TEXT, roleNamed, statesIn, WEB_DOCUMENT } from "./vocabulary.ts";

/** What the cache, or four questions, tell of an object. */
interface Facts {
  role: number;
  name: string;
  description?: string;
  bits: number[];
  childCount: number;
  /** By their places. The cache can lack some. */
  children?: Ref[];
}

type CacheItem = [Ref, Ref, Ref, number, number, string[], string, number, string, number[]];

/** Of more children than this, only a stretch is read. */
const LONG_LIST = { screen: 250, all: 2500 };
const ROWS_ABOVE_PROBE = 5;
const MOST_TEXT = 200_000;
const SCREEN_COORDINATES = 0;
/** GTK 4 gives an object with no name that of its class. */
const CLASS_NAME = /^((Gtk|Adw)[A-Z]\w+|([A-Z][a-z]+){3,})$/;
const WITH_TEXT = new Set(["textbox", "spinbutton", "terminal"]);
const WITH_NUMBER = new Set(["slider", "progressbar"]);
const LABELLED = new Set(["textbox", "spinbutton", "slider", "combobox", "switch", "button", "toggle", "checkbox"]);

export const keyOf = ([app, path]: Ref): string => `${app} ${path}`;
export const refOf = (key: string): Ref => key.split(" ") as Ref;

export async function extentsOf(bus: Bus, ref: Ref): Promise<Rect | undefined> {
  const [x = 0, y = 0, width = -1, height = -1] = await orElse(
    bus.call<number[]>(ref, "Component.GetExtents", "u", SCREEN_COORDINATES),
    [],
  );
  return width < 0 || x < -100_000 ? undefined : { x, y, width, height };
}

async function selectionOf(bus: Bus, ref: Ref): Promise<string> {
  const questions = [bus.get(ref, "Text.CaretOffset"), bus.call(ref, "Text.GetSelection", "i", 0)];
  return (await Promise.all(questions.map((question) => orElse(question, "")))).join();
}

function objectAt(bus: Bus, ref: Ref, { x, y }: Point): Promise<Ref> {
  return bus.call<Ref>(ref, "Component.GetAccessibleAtPoint", "iiu", Math.round(x), Math.round(y), SCREEN_COORDINATES);
}

const isNothing = ([, path]: Ref): boolean => path.endsWith("/null");

async function chosenIn(bus: Bus, list: Ref): Promise<string> {
  return bus.get<string>(await bus.call<Ref>(list, "Selection.GetSelectedChild", "i", 0), "Accessible.Name");
}

export class Walk {
  private readonly cached = new Map<string, Facts>();
  private readonly visited = new Set<string>();
  private readonly deadline = Date.now() + WALK_MS;

  constructor(
    private readonly bus: Bus,
    private readonly extent: "screen" | "all",
    private readonly toolkit: string,
    private readonly progress: Progress,
  ) {}

  /** It hardly ever says that an object is showing. What has never been shown has no size there. */
  private get isGtk4(): boolean {
    return this.toolkit === "gtk4";
  }

  /** One question in place of thousands. Gives the number of objects. */
  async loadCache(app: string): Promise<number> {
    const items = await orElse(this.bus.call<CacheItem[]>([app, "/org/a11y/atspi/cache"], "Cache.GetItems"), []);
    for (const [[, path], , , , childCount, , name, role, description, bits] of items)
      this.cached.set(path, { role, name, description, bits, childCount, children: [] });
    for (const [ref, , [, parent], index] of items) {
      const siblings = this.cached.get(parent)?.children;
      if (siblings && index >= 0) siblings[index] = ref;
    }
    return items.length;
  }

  async read(ref: Ref, parentRole = "", isScrolled = false): Promise<TreeNode | undefined> {
    if (this.visited.has(ref[1]) || isNothing(ref)) return undefined;
    // Past its first screenful, GTK 3 says that the inside of a pane is not showing, although what lies in that is.
    const mayNotShow = isScrolled || (this.toolkit === "gtk3" && parentRole === "pane");
    const facts = this.cached.get(ref[1]) ?? (await orElse(this.ask(ref, mayNotShow), undefined));
    if (!facts || !this.isWanted(facts.bits, mayNotShow) || this.visited.has(ref[1])) return undefined;
    this.visited.add(ref[1]);
    let role = this.isGtk4 && /^Gtk(Tree|Icon)View$/.test(facts.name) ? "table" : roleNamed(facts.role);
    if (role === "ignored") return undefined;
    const name = this.withoutClassName(facts.name);
    const isRichText = isSet(facts.bits, "editable") && isSet(facts.bits, "focusable") && this.toolkit === "chromium";
    if (role === "container" && isRichText) role = "textbox";
    if (role === "menu" && name && parentRole !== "combobox") role = "menuitem";

    const isMereBox = role === "container" && facts.childCount > 0 && parentRole !== "" && !this.isGtk4;
    const measuring = isMereBox ? undefined : extentsOf(this.bus, ref);
    // GTK 3 says that every cell of a table is showing, and gives those out of view no place.
    if (role === "cell" && this.extent === "screen" && !(await measuring)) return undefined;
    if (this.isGtk4 && areaOf((await measuring) ?? { x: 0, y: 0, width: 1, height: 1 }) === 0) return undefined;
    const node: TreeNode = {
      key: keyOf(ref),
      role,
      name,
      states: statesIn(facts.bits, role),
      isPhysical: this.toolkit === "chromium" && facts.role === WEB_DOCUMENT,
      children: [],
    };
    const scrolls =
      this.extent === "all" &&
      (role === "pane" || (isScrolled && role !== "tab" && !role.startsWith("menu") && role !== "combobox"));
    const readChildren = async (): Promise<void> => {
      const refs = await this.childrenOf(ref, facts, node, measuring);
      const children = await Promise.all(refs.map((child) => this.read(child, role, scrolls)));
      node.children = children.filter((child) => child !== undefined);
      if (this.isGtk4) await this.correctGtk4(node, facts, refs);
    };
    [node.bounds] = await Promise.all([measuring, this.readContent(ref, facts, node), readChildren()]);
    return node;
  }

  private withoutClassName(name: string): string {
    return this.isGtk4 && CLASS_NAME.test(name) ? "" : name;
  }

  /** It says neither which page of a stack is hidden, nor that the parts of what is disabled are disabled. */
  private async correctGtk4(node: TreeNode, { name }: Facts, [first]: Ref[]): Promise<void> {
    const { bus } = this;
    // A stack has an object for each page, which it gives by index but leaves out of the list of its children.
    const isStack = async (): Promise<boolean> =>
      (await orElse(bus.call<Ref>(refOf(node.key), "Accessible.GetChildAtIndex", "i", 0), first))?.[1] !== first?.[1];
    const isHit = async ({ key }: TreeNode, point: Point): Promise<boolean> =>
      !isNothing(await orElse(objectAt(bus, refOf(key), point), refOf(key)));
    if (node.role === "container" && name !== "GtkOverlay")
      node.children = await withoutHiddenPages(node.children, { isStack, isHit });
    if (!node.states.includes("disabled")) return;
    for (const { states } of flatten(node.children)) if (!states.includes("disabled")) states.push("disabled");
  }

  private isWanted(bits: number[], mayNotShow: boolean): boolean {
    return isSet(bits, "visible") && (isSet(bits, "showing") || this.isGtk4 || mayNotShow);
  }

  private async ask(ref: Ref, mayNotShow: boolean): Promise<Facts | undefined> {
    const { bus } = this;
    const bits = await bus.call<number[]>(ref, "Accessible.GetState");
    if (!this.isWanted(bits, mayNotShow)) return undefined;
    const [role, name, childCount] = await Promise.all([
      bus.call<number>(ref, "Accessible.GetRole"),
      bus.get<string>(ref, "Accessible.Name"),
      bus.get<number>(ref, "Accessible.ChildCount"),
    ]);
    return { role, name, bits, childCount };
  }

  private async readContent(ref: Ref, facts: Facts, node: TreeNode): Promise<void> {
    const { bus } = this;
    const { role } = node;
    const text = async (): Promise<string> => {
      const length = await orElse(bus.get<number>(ref, "Text.CharacterCount"), 0);
      if (facts.role === PASSWORD_TEXT) return "•".repeat(length);
      node.isCut ||= length > MOST_TEXT;
      return length > 0 ? orElse(bus.call<string>(ref, "Text.GetText", "ii", 0, Math.min(length, MOST_TEXT)), "") : "";
    };
    if (WITH_TEXT.has(role)) {
      const [value, selection] = await Promise.all([
        text(),
        isSet(facts.bits, "focused") ? selectionOf(bus, ref) : undefined,
      ]);
      Object.assign(node, {
        value,
        selection,
        isPassword: facts.role === PASSWORD_TEXT,
        isEditable: role !== "terminal",
        isOneLine: !isSet(facts.bits, "multiLine") && (this.isGtk4 || isSet(facts.bits, "singleLine")),
      });
    } else if (WITH_NUMBER.has(role)) {
      const value = await orElse(bus.get<number>(ref, "Value.CurrentValue"), undefined);
      node.value = value === undefined ? undefined : String(Number(value.toFixed(3)));
    } else if (role === "combobox" && this.toolkit === "chromium") {
      const list = bus.call<Ref>(ref, "Accessible.GetChildAtIndex", "i", 0);
      const chosen = list.then((menu) => chosenIn(bus, menu));
      // One that the page draws itself has no list in it, and gives its value as text.
      node.value = (await orElse(chosen, "")) || (await text()).replaceAll("\ufffc", "");
      node.isEditable = node.isOneLine = isSet(facts.bits, "editable");
    } else if (role === "combobox") {
      const chosen = await orElse(chosenIn(bus, ref), "");
      // Unless the application has named it, its name is what is chosen, or the icon of that.
      const isNamed = chosen !== "" && chosen !== node.name && !/^[a-z]+(-[a-z]+)+$/.test(node.name);
      Object.assign(node, { value: chosen || node.name, name: isNamed ? node.name : "" });
    } else if (!node.name && (role === "text" || role === "cell") && facts.childCount === 0) {
      const [name, action] = await Promise.all([
        text(),
        role === "cell" && orElse(bus.call<string>(ref, "Action.GetName", "i", 0), ""),
      ]);
      node.name = name;
      // That action opens the row, and leaves the mark as it is.
      if (action === "toggle") Object.assign(node, { role: "checkbox", needsPointer: true });
    }
    if (node.name || !LABELLED.has(role)) return;

    const relations = await orElse(bus.call<[number, Ref[]][]>(ref, "Accessible.GetRelationSet"), []);
    const label = relations.find(([type]) => type === LABELLED_BY)?.[1][0];
    const naming = label
      ? bus.get<string>(label, "Accessible.Name")
      : Promise.resolve(facts.description ?? bus.get<string>(ref, "Accessible.Description"));
    node.name = this.withoutClassName(await orElse(naming, ""));
    // Qt describes by the tool tip, which may be rich text.
    if (/^<(p|qt|html)\b/.test(node.name)) node.name = node.name.replace(/<[^>]*>/g, " ").trim();
    // GTK 3 describes a slider by its value.
    if (role === "slider" && !label && !/\p{L}/u.test(node.name)) node.name = "";
  }

  private async childrenOf(
    ref: Ref,
    facts: Facts,
    node: TreeNode,
    measuring: Promise<Rect | undefined> | undefined,
  ): Promise<Ref[]> {
    const { bus } = this;
    const { children: known, childCount } = facts;
    if (childCount === 0) return [];
    this.progress.throwIfCancelled();
    if (this.visited.size > MOST_NODES || Date.now() > this.deadline) {
      node.isCut = true;
      return [];
    }
    if (known?.filter(Boolean).length === childCount) return known;
    // The cache does not count the cells of a table.
    const count = childCount < 0 ? await orElse(bus.get<number>(ref, "Accessible.ChildCount"), 0) : childCount;
    if (node.role === "table") node.columns = await orElse(bus.get<number>(ref, "Table.NColumns"), 0);
    const most = LONG_LIST[this.extent];
    if (count <= most) return orElse(bus.call<Ref[]>(ref, "Accessible.GetChildren"), []);

    node.isCut = this.extent === "all";
    const [first, last] = await this.stretchInView(
      ref,
      (await measuring) ?? (await extentsOf(bus, ref)),
      node.columns || 1,
    );
    const margin = this.extent === "all" ? Math.floor(most / 2 / (node.columns || 1)) * (node.columns || 1) : 0;
    const [from, to] = [Math.max(0, first - margin), Math.min(count, first + most, (last ?? first + most) + margin)];
    const headers = Array(Math.min(node.columns ?? 0, most)).keys();
    const indexes = new Set([...headers, ...Array.from({ length: Math.max(0, to - from) }, (_, i) => from + i)]);
    return (
      await Promise.all(
        [...indexes].map((index) => orElse(bus.call<Ref>(ref, "Accessible.GetChildAtIndex", "i", index), undefined)),
      )
    ).filter((child) => child !== undefined);
  }

  /** The indexes of the children in view, from the start of a row to the end of one, where it has a last. */
  private async stretchInView(ref: Ref, box: Rect | undefined, columns: number): Promise<[number, number?]> {
    if (!box) return [0];
    const rowAt = async (down: number): Promise<number> => {
      const child = await objectAt(this.bus, ref, { x: box.x + 8, y: box.y + down });
      return Math.floor((await this.bus.call<number>(child, "Accessible.GetIndexInParent")) / columns);
    };
    // The topmost probes may hit a header, so the lowest counts, less the rows that can lie above it.
    const [bottom = 0, ...tops] = await Promise.all([box.height - 4, 4, 30, 56].map((down) => orElse(rowAt(down), 0)));
    const top = Math.max(0, Math.max(...tops) - ROWS_ABOVE_PROBE);
    return [top * columns, bottom > top ? (bottom + 2) * columns : undefined];
  }
}
