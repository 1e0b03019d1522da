import { flatten, type UiNode } from "./node.ts";

/** Folds away what a person would not count as a difference: case, spacing, and the style of quotes. */
export function fold(text: string): string {
  if (!/[^\x20-\x7e]| {2}/.test(text)) return text.toLowerCase().trim();
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\u00ad\u200b-\u200f\u202a-\u202e\u2066-\u2069]/g, "")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\s+/g, " ")
    .trim();
}

function searchableText(node: UiNode): string {
  let text = node.cells ? node.cells.join(" ") : node.name || (node.near ?? "");
  if (node.value) text += ` ${node.value}`;
  if (node.problem) text += ` ${node.problem}`;
  return fold(text);
}

/** A link in mid-sentence splits the sentence into nodes, so a space may stand beside any punctuation. */
function patternFor(text: string): RegExp {
  const tokens = fold(text).match(/[\p{L}\p{N}\p{M}]+| |./gu) ?? [];
  const isWord = (token: string | undefined): boolean => /^[a-z0-9]/.test(token ?? "");
  const source = tokens.map((token, i) => {
    if (token === " ") return isWord(tokens[i - 1]) && isWord(tokens[i + 1]) ? " " : " ?";
    const literal = token.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return i > 0 && tokens[i - 1] !== " " ? ` ?${literal}` : literal;
  });
  return new RegExp(source.join("") || "$^", "g");
}

const DENIAL =
  /(?:\b(?:not|no|non|never|cannot)|n't|\b(?:failed|unable) to|\b(?:nothing|none|no \w+) (?:is|are|was|were|has|have))(?: yet| be| been)?[ -]$/;

/** Whether the text before a phrase turns it into its opposite, as in "Do not delete". */
export function endsInDenial(before: string): boolean {
  return DENIAL.test(before.slice(-32));
}

const JOINING = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}]/u;

/** Whether two neighbouring characters belong to one word. */
export function joins(a = "", b = ""): boolean {
  return JOINING.test(a) && JOINING.test(b);
}

/** "Saved" is not meant by "Unsaved" or "Not saved", nor "Page 1" by "Page 10". A word may go on, as in "Items". */
function isMeant(whole: string, start: number, end: number, nodeStart: number): boolean {
  const goesOnInDigits = /^\d\d/.test(whole.slice(end - 1, end + 1));
  return !joins(whole[start - 1], whole[start]) && !goesOnInDigits && !endsInDenial(whole.slice(nodeStart, start));
}

export interface Matches<Node> {
  count: number;
  nodes: Set<Node>;
}

/** Finds `text` in names, values and cells, also where it runs across neighbouring nodes. */
export function findText<Node extends UiNode & { children?: Node[] }>(
  roots: Node[],
  text: string,
  onlyIfMeant = false,
): Matches<Node> {
  const all = flatten(roots);
  const ends: number[] = [];
  let whole = "";
  for (const node of all) {
    const piece = searchableText(node);
    if (piece) whole += `${piece} `;
    ends.push(whole.length);
  }

  const matches: Matches<Node> = { count: 0, nodes: new Set() };
  let index = 0;
  for (const match of whole.matchAll(patternFor(text))) {
    while ((ends[index] as number) <= match.index) index++;
    if (onlyIfMeant && !isMeant(whole, match.index, match.index + match[0].length, ends[index - 1] ?? 0)) continue;
    matches.count++;
    for (let i = index; i < all.length; i++) {
      matches.nodes.add(all[i] as Node);
      if ((ends[i] as number) >= match.index + match[0].length) break;
    }
  }
  return matches;
}

const MOST_LINES_IN_RECORD = 8;
const RECORD_ROLES = new Set(["row", "listitem"]);

/** Keeps the chosen nodes and the groups around them. A row that holds one is kept whole. */
export function keepOnly<Node extends UiNode & { children?: Node[] }>(roots: Node[], chosen: Set<Node>): Node[] {
  return roots.flatMap((node) => {
    if (!node.children) return chosen.has(node) ? [node] : [];
    const children = keepOnly<Node>(node.children, chosen);
    if (children.length === 0 && !chosen.has(node)) return [];
    return RECORD_ROLES.has(node.role) && node.children.length <= MOST_LINES_IN_RECORD
      ? [node]
      : [{ ...node, children, more: undefined }];
  });
}
