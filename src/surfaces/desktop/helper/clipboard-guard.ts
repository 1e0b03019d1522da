/** Follows a window's Copy commands, and holds back its Paste commands. No desktop reports these, so labels tell. */

import {
  type ClipboardContent,
  type ClipboardGuard,
  copyBetween,
  isOwnCopy,
  usersClipboardError,
} from "../../../core/clipboard.ts";
import { unlessCancelled } from "../../../core/errors.ts";
import { holdsPoint } from "../../../core/geometry.ts";
import { flatten, hasState, type UiNode } from "../../../core/node.ts";
import type { Progress } from "../../../core/progress.ts";
import type { Action, Receipt } from "../../../core/surface.ts";
import type { Sample } from "./bound-window.ts";
import { readClipboard } from "./clipboard.ts";
import { ANSWER_MS, type WindowSystem } from "./platform.ts";

/** German is left out: its "Einfügen" also names the Insert menu. */
const PASTE = /^(paste|coller|pegar|incolla|colar|plakken|wklej|вставить)(?!\p{L})|^(粘贴|貼り付け)/iu;
const COPY =
  /^(copy|cut|copier|couper|copiar?|cortar|taglia|recortar|kopi|knippen|ausschneiden|wytnij|копировать|вырезать|复制|剪切|コピー|切り取り)/iu;

const isCommand = (node: UiNode): boolean =>
  (node.role === "button" || node.role.startsWith("menuitem")) && !hasState(node, "disabled");

/** The menu items and buttons that the action may set off. */
function commandsOf(action: Action, { content, group }: Sample): UiNode[] {
  const commands = flatten(content.nodes).filter(isCommand);
  if (action.do === "click" || action.do === "double_click") {
    const { at } = action;
    return commands.filter(({ key, bounds }) =>
      "key" in at ? key === at.key : bounds && holdsPoint(bounds, at.point),
    );
  }
  const key = action.do === "press" ? action.chord.key : action.do === "type" && !action.key ? action.text : undefined;
  if (key === undefined) return [];
  const isChosen = (node: UiNode): boolean =>
    hasState(node, "focused") || hasState(node, "selected") || (action.do === "press" && node.key === action.key);
  if (/^(Enter|\s)/.test(key)) return commands.filter(isChosen);
  // In an open menu a letter is a mnemonic, and that of Paste and Copy is their first.
  const isMnemonicOf = ({ role, name }: UiNode): boolean =>
    role !== "button" && name[0]?.toLowerCase() === (action.do === "type" ? key[0] : key)?.toLowerCase();
  return group.usable.some(({ isMenu }) => isMenu) ? commands.filter(isMnemonicOf) : [];
}

export async function withClipboardGuard(
  { action, before, guard }: { action: Action; before: Sample; guard: ClipboardGuard },
  system: WindowSystem,
  progress: Progress,
  send: () => Promise<Receipt>,
): Promise<Receipt> {
  const names = commandsOf(action, before).map(({ name }) => name);
  const mayCopy = names.some((name) => COPY.test(name));
  const mayPaste = names.some((name) => PASTE.test(name));
  if (!mayCopy && !mayPaste) return send();
  const read = (): Promise<ClipboardContent | undefined> =>
    readClipboard(system, progress.allow(ANSWER_MS)).catch(unlessCancelled);
  const old = await read();
  if (mayPaste && !(old && isOwnCopy(old, guard.own))) throw usersClipboardError();
  const receipt = await send();
  return mayCopy ? { ...receipt, copied: copyBetween(old, await read()) } : receipt;
}
