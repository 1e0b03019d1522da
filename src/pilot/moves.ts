/** All that the loop can do. A model picks among these and makes up none. */

import { showName } from "../core/json.ts";
import { CHECKABLE_ROLES, hasState } from "../core/node.ts";
import type { Step } from "../core/step.ts";
import { quote } from "../core/text.ts";
import type { Target } from "../engine/target.ts";
import type { Control, Scene } from "./scene.ts";

/** These are steps. */
export const ACTIONS = [
  "CALL",
  "CLICK",
  "TYPE_TEXT",
  "SELECT",
  "PRESS_ENTER",
  "SCROLL_DOWN",
  "SCROLL_UP",
  "GO_BACK",
  "WAIT",
] as const;

export type Operation = (typeof ACTIONS)[number] | "MORE_ELEMENTS" | "DONE" | "BLOCKED";

export interface Move {
  operation: Operation;
  control?: Control;
  /** The place of the option in the control's list. */
  option?: number;
  /** What to type, or the arguments of a call as JSON. */
  text?: string;
}

export function optionOf({ control, option }: Move): string | undefined {
  return option === undefined ? undefined : control?.options?.[option];
}

/** Tells a move from the others on the same screen. */
export function keyOf(move: Move): string {
  const { role, name, context, nth } = move.control ?? {};
  return [move.operation, role, name, context, nth, move.option, move.text].join("\n");
}

const isPixelsOnly = ({ screen }: Scene): boolean => screen.channel === "ocr";

export function operationsOn({ node, role, action }: Control, scene: Scene): Operation[] {
  if (action) return ["CALL"];
  if (hasState(node, "disabled")) return [];
  const scrolls: Operation[] = [];
  if (node.more?.below) scrolls.push("SCROLL_DOWN");
  if (node.more?.above) scrolls.push("SCROLL_UP");
  if (node.options) return ["SELECT"];
  if (node.takes === "password") return ["TYPE_TEXT"];
  if (node.more && (role === "region" || role === "iframe")) return scrolls;
  // Pixels do not say what is a field.
  const takesText = (node.editable && !hasState(node, "readonly")) || role === "slider" || isPixelsOnly(scene);
  return [...(takesText ? (["TYPE_TEXT"] as const) : []), "CLICK", ...scrolls];
}

/** A mark is set by `check`, which reads it back. */
function verbOfClick({ node, role }: Control): "click" | "check" | "uncheck" {
  if (!CHECKABLE_ROLES.has(role) || role.startsWith("menuitem")) return "click";
  return hasState(node, "checked") && role !== "radio" ? "uncheck" : "check";
}

/** The engine's steps for a move. The last one gives the verdict. */
export function stepsOf(move: Move, scene: Scene, target: Target): Step[] {
  const { operation, control, option, text } = move;
  const on = control && String(target.ids.idFor(control.node));
  switch (operation) {
    case "CALL":
      return [{ do: "call", on: control?.action?.name, args: text }];
    case "CLICK":
      return [{ do: verbOfClick(control as Control), on }];
    case "TYPE_TEXT":
      return isPixelsOnly(scene)
        ? [
            { do: "click", on },
            { do: "type", text },
          ]
        : [{ do: "type", on, text }];
    case "SELECT":
      return [{ do: "select", on, text: control?.node.options?.labels[option as number] }];
    case "PRESS_ENTER":
      return [{ do: "press", on, text: "Enter" }];
    case "GO_BACK":
      return [{ do: "back" }];
    default:
      return [{ do: "scroll", on, text: operation === "SCROLL_UP" ? "up" : "down" }];
  }
}

const VERBS: Partial<Record<Operation, string>> = {
  TYPE_TEXT: "type",
  PRESS_ENTER: "press",
  SCROLL_DOWN: "scroll",
  SCROLL_UP: "scroll",
  GO_BACK: "back",
};
const FIXED_TEXTS: Partial<Record<Operation, string>> = { PRESS_ENTER: "Enter", SCROLL_DOWN: "down", SCROLL_UP: "up" };

/** A move in the words of `act`. */
export function asStep(move: Move): { do: string; subject?: string; text?: string } {
  const { operation, control } = move;
  if (control?.action)
    return { do: "call", subject: showName(control.name), text: move.text === "{}" ? undefined : move.text };
  return {
    do: operation === "CLICK" ? verbOfClick(control as Control) : (VERBS[operation] ?? operation.toLowerCase()),
    subject:
      control &&
      `${control.role} ${quote(control.name, 80)}${control.context ? ` in ${quote(control.context, 60)}` : ""}`,
    text: FIXED_TEXTS[operation] ?? optionOf(move) ?? move.text,
  };
}
