/** UI Automation on Windows and AX on macOS, through xa11y. This adapter has run only on Linux. */

import type { Element } from "@crowecawcaw/xa11y";
import { DeadlinePassed, DeliveryUnknown, HandeyeError, messageOf } from "../../../../core/errors.ts";
import type { State } from "../../../../core/node.ts";
import type { Progress } from "../../../../core/progress.ts";
import { placeTree, takeMatch } from "../placing.ts";
import {
  ANSWER_MS,
  MOST_NODES,
  type NativeWindow,
  NOT_ANSWERING,
  type Tree,
  type TreeNode,
  WALK_MS,
} from "../platform.ts";
import { type Library, MAC_ACCESSIBILITY } from "./library.ts";

const LONG_LIST = 250;

const ROLES: Record<string, string> = {
  ...{
    button: "button",
    check_box: "checkbox",
    radio_button: "radio",
    switch: "switch",
    combo_box: "combobox",
    link: "link",
  },
  ...{ text_field: "textbox", text_area: "textbox", spin_button: "spinbutton", slider: "slider", tab: "tab" },
  ...{ menu: "menu", menu_item: "menuitem", list_item: "option", tree_item: "treeitem" },
  ...{ table: "table", table_row: "row", table_cell: "cell", web_area: "pane" },
  ...{ static_text: "text", heading: "heading", image: "img", progress_bar: "progressbar" },
};
const IGNORED = new Set(["scroll_bar", "scroll_thumb", "separator", "tooltip"]);

function describe(element: Element, key: string): TreeNode {
  const { name, value, description, raw, checked, editable } = element;
  const role = element.role === "menu" && name ? "menuitem" : (ROLES[element.role] ?? "container");
  const isField = role === "textbox" || role === "spinbutton";
  const isPassword =
    isField && (/password|secure/i.test(`${raw.atspi_role} ${raw.ax_subrole}`) || /^[•●]+$/.test(value ?? ""));
  const tests: [State, unknown][] = [
    ["checked", checked === "on"],
    ["mixed", checked === "mixed"],
    ["selected", element.selected],
    ["expanded", element.expanded],
    ["disabled", !element.enabled],
    ["readonly", role === "textbox" && !editable && !isPassword],
    ["focused", element.focused],
    ["required", element.required],
    ["busy", element.busy],
  ];
  return {
    key,
    role,
    name: name ?? (role === "text" ? value : description) ?? "",
    value: role === "text" || value === null ? undefined : isPassword ? "•".repeat([...value].length) : value,
    states: tests.flatMap(([state, holds]) => (holds ? state : [])),
    bounds: element.bounds ?? undefined,
    isEditable: isField,
    isPassword,
    children: [],
  };
}

export class Xa11yTree implements Tree {
  readonly name = { win32: "UI Automation", darwin: "AX" }[process.platform as string] ?? "xa11y";
  /** Those of the last few readings. */
  private elements = new Map<string, Element>();

  constructor(private readonly library: Library) {}

  async topsOf(
    pid: number | undefined,
  ): Promise<{ key: string; title: string; bounds?: TreeNode["bounds"]; element: Element }[]> {
    try {
      const tops = pid === undefined ? [] : await (await this.library.App.byPid(pid, { timeout: 0 })).children();
      return tops.map((element, i) => ({
        key: `${pid} ${element.stableId ?? i}`,
        title: element.name ?? "",
        bounds: element.bounds ?? undefined,
        element,
      }));
    } catch (error) {
      if (error instanceof this.library.PermissionDeniedError)
        throw new HandeyeError(process.platform === "darwin" ? MAC_ACCESSIBILITY : messageOf(error));
      return [];
    }
  }

  async read(windows: NativeWindow[], extent: "screen" | "all", progress: Progress): Promise<(TreeNode | undefined)[]> {
    const deadline = Date.now() + WALK_MS;
    let left = MOST_NODES;
    if (this.elements.size > MOST_NODES * 4) this.elements = new Map();
    const walk = async (element: Element, key: string): Promise<TreeNode> => {
      const node = describe(element, key);
      this.elements.set(key, element);
      node.isCut = --left < 0 || Date.now() > deadline || progress.signal.aborted;
      const all = node.isCut ? [] : await element.children().catch(() => []);
      // An id is not on every element, nor always unique, so the place in the parent stands in or is added.
      const keyed = all.map((child, i) => ({
        child,
        key: `${key}/${all.some((other, k) => k < i && other.stableId === child.stableId) ? i : (child.stableId?.split("/").at(-1) ?? i)}`,
      }));
      const wanted = keyed.filter(
        ({ child }) =>
          !IGNORED.has(child.role) && (child.visible || (extent === "all" && /list|table|tree/.test(child.role))),
      );
      node.isCut ||= wanted.length > LONG_LIST;
      node.children = await Promise.all(wanted.slice(0, LONG_LIST).map((each) => walk(each.child, each.key)));
      return node;
    };
    const reading = async (): Promise<(TreeNode | undefined)[]> => {
      const tops = await this.topsOf(windows[0]?.pid);
      // On macOS the menu bar belongs to the application, and not to a window.
      const bars = tops.filter(({ element }) => element.role === "menu_bar");
      return Promise.all(
        windows.map(async (window, i) => {
          const top = takeMatch(tops, window);
          const root = top && placeTree(await walk(top.element, top.key), window);
          if (i === 0) root?.children.unshift(...(await Promise.all(bars.map((bar) => walk(bar.element, bar.key)))));
          return root;
        }),
      );
    };
    return progress.atMost(WALK_MS + ANSWER_MS).race(reading(), NOT_ANSWERING);
  }

  press(node: TreeNode, progress: Progress): Promise<boolean> {
    const isEntry = ["cell", "row", "option", "treeitem", "tab"].includes(node.role);
    const action = (isEntry ? ["select"] : ["press", "toggle", "select", "expand"]).find((name) =>
      this.elements.get(node.key)?.actions.includes(name),
    );
    return action ? this.act(node, progress, (element) => element[action as "press"]()) : Promise.resolve(false);
  }

  setText(node: TreeNode, text: string, progress: Progress): Promise<boolean> {
    return this.act(
      node,
      progress,
      (element) => (node.role === "slider" ? element.setNumericValue(Number(text)) : element.setValue(text)),
      true,
    );
  }

  focus(node: TreeNode, progress: Progress): Promise<boolean> {
    return this.act(node, progress, (element) => element.focus(), true);
  }

  scrollTo(node: TreeNode, progress: Progress): Promise<boolean> {
    return this.act(node, progress, (element) => element.scrollIntoView(), true);
  }

  /** With `isRepeatable`, doing it again in another way does no harm. */
  private async act(
    node: TreeNode,
    progress: Progress,
    action: (element: Element) => Promise<void>,
    isRepeatable = false,
  ): Promise<boolean> {
    const element = this.elements.get(node.key);
    if (!element) return false;
    try {
      await progress.allow(ANSWER_MS).race(action(element), NOT_ANSWERING);
      return true;
    } catch (error) {
      if (error instanceof this.library.ActionNotSupportedError || (isRepeatable && !(error instanceof DeadlinePassed)))
        return false;
      throw new DeliveryUnknown(messageOf(error));
    }
  }
}
