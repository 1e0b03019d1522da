/** Finds the JSON in what a model has written. */

import { parseJson } from "../core/json.ts";

/** Where the bracket at `start` is closed. */
function endOfBrackets(text: string, start: number): number | undefined {
  const tokens = /"(?:[^"\\]|\\.)*"|[[\]{}]/g;
  tokens.lastIndex = start;
  let depth = 0;
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    if ("[{".includes(token[0])) depth++;
    else if ("]}".includes(token[0]) && --depth === 0) return tokens.lastIndex;
  }
  return undefined;
}

/** Never looks inside brackets that do not parse, since a piece of broken JSON would pass for the whole. */
function outermostValues(text: string): string[] {
  const found: string[] = [];
  const opening = /\{\s*["}]|\[\s*[-"{[\]\dtfn]/g;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const end = endOfBrackets(text, match.index);
    if (end === undefined) break;
    found.push(text.slice(match.index, end));
    opening.lastIndex = end;
  }
  return found;
}

/** The whole answer, else its last fenced block, else the longest value in its prose. Gives nothing if there is none. */
export function jsonIn(answer: string): unknown {
  const text = answer.replace(/^\s*<think>[\s\S]*?<\/think>/, "");
  const fenced = [...text.matchAll(/```(?:json)?([\s\S]*?)```/gi)].map((match) => match[1] as string).reverse();
  const [longest = ""] = outermostValues(text).sort((a, b) => b.length - a.length);
  return [text, ...fenced, longest].map(parseJson).find((value) => value !== undefined);
}
