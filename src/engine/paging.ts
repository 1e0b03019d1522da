import type { UiNode } from "../core/node.ts";
import type { Redactor } from "../core/redaction.ts";
import { inPieces, PIECE } from "../core/text.ts";

/** No reply is longer than this. */
export const REPLY_LIMIT = 20_000;

const textNode = (name: string): UiNode => ({ role: "text", name });

/** Spreads very long texts and values over several lines, so that paging loses none of them. */
export function splitLongTexts(nodes: UiNode[], redactor: Redactor): UiNode[] {
  // A secret that lay across two pieces could not be found afterwards.
  const piecesOf = (text: string): string[] => inPieces(redactor.inText(text));
  return nodes.flatMap((node) => {
    const children = node.children && splitLongTexts(node.children, redactor);
    const text = node.cells?.join("") ?? node.name;
    if (text.length > PIECE && !node.actionable) {
      const [first = "", ...rest] = (node.cells ?? [node.name]).flatMap(piecesOf);
      const head = { ...node, name: first, cells: undefined };
      return node.role === "text"
        ? [head, ...rest.map(textNode)]
        : { ...head, children: [...rest.map(textNode), ...(children ?? [])] };
    }
    if ((node.value?.length ?? 0) <= PIECE) return children ? { ...node, children } : node;
    const [value, ...rest] = piecesOf(node.value as string);
    return { ...node, value, children: [...rest.map(textNode), ...(children ?? [])] };
  });
}

/** Fills pages of at most `room` characters with whole lines. */
export function paginate(lines: string[], room: number): string[] {
  const pages: string[][] = [[]];
  let used = 0;
  for (const whole of lines) {
    const line = whole.length > room ? `${whole.slice(0, room - 2)}…"` : whole;
    if (used > 0 && used + line.length > room) {
      pages.push([]);
      used = 0;
    }
    pages.at(-1)?.push(line);
    used += line.length + 1;
  }
  return pages.map((page) => page.join("\n"));
}
