/** Where a key moves the caret. A text field offers a script nothing but positions in its text. */

import type { TextField } from "../../../src/page/agent/see/text-fields.ts";
import { blame } from "./port.ts";

export interface Move {
  way: "backward" | "forward";
  unit: "character" | "word" | "line" | "lineboundary" | "all";
  /** An arrow goes to a side, which in right-to-left text is the other way. */
  side?: "left" | "right";
}

const WORD_REACH = 200;
const WORD = String.raw`(?:[\p{L}\p{N}_]+|[^\p{L}\p{N}_\s]+)?`;
const [WORD_BEFORE, WORD_AFTER] = [new RegExp(`${WORD}\\s*$`, "u"), new RegExp(`^\\s*${WORD}`, "u")];

export function moveOf(key: string, isFar: boolean): Move | undefined {
  const way = /^(ArrowLeft|ArrowUp|Home|Backspace)$/.test(key) ? "backward" : "forward";
  const unit = isFar ? "word" : "character";
  if (key === "ArrowLeft" || key === "ArrowRight") return { way, unit, side: key === "ArrowLeft" ? "left" : "right" };
  if (key === "Backspace" || key === "Delete") return { way, unit };
  if (key === "ArrowUp" || key === "ArrowDown") return { way, unit: "line" };
  return key === "Home" || key === "End" ? { way, unit: isFar ? "all" : "lineboundary" } : undefined;
}

function lineAround(text: string, at: number): { start: number; end: number } {
  return { start: at === 0 ? 0 : text.lastIndexOf("\n", at - 1) + 1, end: `${text}\n`.indexOf("\n", at) };
}

function destination(text: string, from: number, { way, unit }: Move): number {
  const isBack = way === "backward";
  const { start, end } = lineAround(text, from);
  if (unit === "all") return isBack ? 0 : text.length;
  if (unit === "lineboundary") return isBack ? start : end;
  if (unit === "line") {
    if (isBack ? start === 0 : end === text.length) return isBack ? 0 : text.length;
    const next = lineAround(text, isBack ? start - 1 : end + 1);
    return Math.min(next.start + from - start, next.end);
  }
  const near = isBack ? text.slice(Math.max(0, from - WORD_REACH), from) : text.slice(from, from + WORD_REACH);
  const passed =
    unit === "word"
      ? (isBack ? WORD_BEFORE : WORD_AFTER).exec(near)?.[0]
      : [...new Intl.Segmenter().segment(near)].at(isBack ? -1 : 0)?.segment;
  return from + (passed?.length ?? 0) * (isBack ? -1 : 1);
}

function isWrappedAt(field: TextField, at: number): boolean {
  if (!(field instanceof HTMLTextAreaElement) || field.wrap === "off") return false;
  const { start, end } = lineAround(field.value, at);
  const { fontSize, fontFamily, paddingLeft, paddingRight } = getComputedStyle(field);
  const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
  ruler.font = `${fontSize} ${fontFamily}`;
  const room = field.clientWidth - Number.parseFloat(paddingLeft) - Number.parseFloat(paddingRight);
  return ruler.measureText(field.value.slice(start, end)).width > room;
}

export function moveInField(field: TextField, asked: Move, isExtending: boolean): void {
  const isMirrored = asked.side && getComputedStyle(field).direction === "rtl";
  const move: Move = isMirrored ? { ...asked, way: asked.side === "left" ? "forward" : "backward" } : asked;
  const { value, selectionStart: start, selectionEnd: end, selectionDirection } = field;
  if (start === null || end === null) return;
  const [anchor, head] = selectionDirection === "backward" ? [end, start] : [start, end];
  const from = isExtending ? head : move.way === "backward" ? start : end;
  const onlyCollapses = !isExtending && start !== end && move.unit === "character";
  const to = onlyCollapses ? from : destination(value, from, move);
  if (move.unit.startsWith("line") && (isWrappedAt(field, from) || isWrappedAt(field, to)))
    blame("Firefox does not tell where a long line wraps, so the caret stayed; type the field's whole text");
  else if (!isExtending) field.setSelectionRange(to, to);
  else field.setSelectionRange(Math.min(anchor, to), Math.max(anchor, to), to < anchor ? "backward" : "forward");
}

export function moveInRegion(host: HTMLElement, { way, unit, side }: Move, isExtending: boolean): void {
  const selection = getSelection();
  if (unit === "all")
    selection?.[isExtending ? "extend" : "collapse"](host, way === "backward" ? 0 : host.childNodes.length);
  else selection?.modify(isExtending ? "extend" : "move", side ?? way, unit);
}
