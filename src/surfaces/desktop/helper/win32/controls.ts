/** The classic controls of Win32, read and worked by messages. They stand in where UI Automation has nothing. */

import { DeadlinePassed, DeliveryUnknown } from "../../../../core/errors.ts";
import type { State } from "../../../../core/node.ts";
import type { Progress } from "../../../../core/progress.ts";
import { ANSWER_MS, type NativeWindow, NOT_ANSWERING, type Tree, type TreeNode } from "../platform.ts";
import type { Win32 } from "./api.ts";

const [WM_GETTEXT, WM_GETTEXTLENGTH] = [0xd, 0xe];
const [BM_GETCHECK, BM_CLICK, EM_SETSEL, EM_REPLACESEL] = [0xf0, 0xf5, 0xb1, 0xc2];
const GWL_STYLE = -16;
const [ES_MULTILINE, ES_PASSWORD, ES_READONLY] = [0x4, 0x20, 0x800];
const GROUP_BOX = 7;
const BUTTON_ROLES: Record<number, string> = {
  2: "checkbox",
  3: "checkbox",
  5: "checkbox",
  6: "checkbox",
  4: "radio",
  9: "radio",
  [GROUP_BOX]: "text",
};
const MOST_TEXT = 200_000;
const KEY = "control ";

/** The visible controls of a window, each after the one that holds it. */
export function controlsIn(win32: Win32, window: number): number[] {
  return win32
    .childrenOf(window)
    .filter((handle) => win32.api.IsWindowVisible(handle))
    .flatMap((handle) => [handle, ...controlsIn(win32, handle)]);
}

/** Only the system's own button class is known to honour this. */
export function clickByMessage(win32: Win32, handle: number): boolean {
  const isButton =
    win32.textOf(handle, "GetClassNameW") === "Button" &&
    (win32.api.GetWindowLongW(handle, GWL_STYLE) & 0xf) !== GROUP_BOX;
  return isButton && win32.api.IsWindowEnabled(handle) !== 0 && win32.api.PostMessageW(handle, BM_CLICK, 0, 0) !== 0;
}

const handleOf = ({ key }: TreeNode): number | undefined =>
  key.startsWith(KEY) ? Number(key.slice(KEY.length)) : undefined;

export class Win32Tree implements Tree {
  readonly name: string;

  constructor(
    private readonly win32: Win32,
    private readonly automation: Tree | undefined,
  ) {
    this.name = automation ? `${automation.name}, then Win32 messages` : "Win32 messages";
  }

  async read(windows: NativeWindow[], extent: "screen" | "all", progress: Progress): Promise<(TreeNode | undefined)[]> {
    const roots = (await this.automation?.read(windows, extent, progress)) ?? [];
    return windows.map(({ id }, i) =>
      roots[i]?.children.length ? roots[i] : this.describe(Number(id), this.focusIn(Number(id))),
    );
  }

  async press(node: TreeNode, progress: Progress): Promise<boolean> {
    return handleOf(node) === undefined && (await this.automation?.press(node, progress)) === true;
  }

  async setText(node: TreeNode, text: string, progress: Progress): Promise<boolean> {
    const handle = handleOf(node);
    if (handle === undefined) return (await this.automation?.setText(node, text, progress)) === true;
    // Unlike setting the text, replacing it is an edit that the application hears of.
    return (
      this.win32.send(handle, EM_SETSEL, 0, BigInt.asUintN(64, -1n), ANSWER_MS) !== undefined &&
      this.insertText(node, text)
    );
  }

  async insertText(node: TreeNode, text: string): Promise<boolean> {
    const handle = handleOf(node);
    if (handle === undefined) return false;
    const isMultiline = (this.win32.api.GetWindowLongW(handle, GWL_STYLE) & ES_MULTILINE) !== 0;
    const wide = Buffer.from(`${isMultiline ? text.replace(/\r?\n/g, "\r\n") : text}\0`, "utf16le");
    if (this.win32.send(handle, EM_REPLACESEL, 1, wide, ANSWER_MS) === undefined)
      throw new DeliveryUnknown(NOT_ANSWERING);
    return true;
  }

  async focus(node: TreeNode, progress: Progress): Promise<boolean> {
    return handleOf(node) === undefined && (await this.automation?.focus(node, progress)) === true;
  }

  async scrollTo(node: TreeNode, progress: Progress): Promise<boolean> {
    return handleOf(node) === undefined && (await this.automation?.scrollTo?.(node, progress)) === true;
  }

  private focusIn(window: number): number {
    const { api } = this.win32;
    const info = Buffer.alloc(72);
    info.writeUInt32LE(info.length);
    return api.GetGUIThreadInfo(api.GetWindowThreadProcessId(window, null), info) ? Number(info.readBigInt64LE(16)) : 0;
  }

  private ask(handle: number, message: number, word = 0, buffer: Buffer | null = null): number {
    const answer = this.win32.send(handle, message, word, buffer, ANSWER_MS);
    if (answer === undefined && this.win32.api.IsWindow(handle)) throw new DeadlinePassed(NOT_ANSWERING);
    return answer ?? 0;
  }

  private describe(handle: number, focused: number): TreeNode {
    const { win32 } = this;
    const [className, style] = [win32.textOf(handle, "GetClassNameW"), win32.api.GetWindowLongW(handle, GWL_STYLE)];
    const role =
      className === "Button"
        ? (BUTTON_ROLES[style & 0xf] ?? "button")
        : /^(Edit|RichEdit)/i.test(className)
          ? "textbox"
          : className === "Static"
            ? "text"
            : "container";
    const [isEditable, length] = [
      role === "textbox",
      role === "container" ? 0 : Math.min(MOST_TEXT, this.ask(handle, WM_GETTEXTLENGTH)),
    ];
    const isPassword = isEditable && (style & ES_PASSWORD) !== 0;
    const buffer = Buffer.alloc(2 * length + 2);
    const text = isPassword
      ? "•".repeat(length)
      : buffer.toString("utf16le", 0, length && 2 * this.ask(handle, WM_GETTEXT, length + 1, buffer));
    const tests: [State, unknown][] = [
      ["checked", (role === "checkbox" || role === "radio") && this.ask(handle, BM_GETCHECK) === 1],
      ["disabled", !win32.api.IsWindowEnabled(handle)],
      ["readonly", isEditable && style & ES_READONLY],
      ["focused", handle === focused],
    ];
    return {
      ...{ key: KEY + handle, role, bounds: win32.rectOf(handle), isEditable, isPassword },
      // An ampersand marks the letter for Alt.
      name: isEditable ? "" : text.replace(/&(.)/g, "$1"),
      value: isEditable ? text : undefined,
      isOneLine: isEditable && (style & ES_MULTILINE) === 0,
      states: tests.flatMap(([state, holds]) => (holds ? state : [])),
      children: win32
        .childrenOf(handle)
        .filter((child) => win32.api.IsWindowVisible(child))
        .map((child) => this.describe(child, focused)),
    };
  }
}
