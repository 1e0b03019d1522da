import { type AST, getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser";
import { type Editor, isObject, type Json, lineEndOf } from "./editor.ts";

type Container = AST.TOMLTopLevelTable | AST.TOMLTable | AST.TOMLInlineTable;

/** A table or a pair, with the keys that lead to it from the top. */
interface Placed {
  keys: string[];
  node: Container | AST.TOMLKeyValue;
}

function* placesIn(container: Container, base: string[]): Generator<Placed> {
  yield { keys: base, node: container };
  for (const node of container.body) {
    if (node.type === "TOMLTable") {
      yield* placesIn(node, node.resolvedKey.map(String));
      continue;
    }
    const keys = [...base, ...getStaticTOMLValue(node.key)];
    yield { keys, node };
    if (node.value.type === "TOMLInlineTable") yield* placesIn(node.value, keys);
  }
}

const placesOf = (text: string): Placed[] => [...placesIn(parseTOML(text).body[0], [])];
const startsWith = (keys: string[], prefix: string[]): boolean => prefix.every((key, i) => keys[i] === key);
const splice = (text: string, [start, end]: [number, number], insert = ""): string =>
  text.slice(0, start) + insert + text.slice(end);

/** Our keys are all bare, and a JSON string is a valid TOML one. */
function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  return isObject(value) ? `{ ${pairs(value).join(", ")} }` : JSON.stringify(value);
}

function pairs(table: Json): string[] {
  return Object.entries(table).map(([key, value]) => `${key} = ${literal(value)}`);
}

function removeOne(text: string, node: AST.TOMLKeyValue | AST.TOMLTable): string {
  const [start, end] = node.range;
  const [before, after] = [text.slice(0, start), text.slice(end)];
  if (node.parent.type === "TOMLInlineTable") {
    return /^\s*,/.test(after) ? before + after.replace(/^\s*,\s*/, "") : before.replace(/,\s*$/, "") + after;
  }
  // A table takes with it the blank line that was put above it.
  return (node.type === "TOMLTable" ? before.replace(/(?<=\n)\r?\n$/, "") : before) + after.replace(/^[ \t]*\r?\n/, "");
}

export const tomlEditor: Editor = {
  parse(text) {
    try {
      return getStaticTOMLValue(parseTOML(text));
    } catch (error) {
      throw error instanceof ParseError
        ? new Error(`it is not valid TOML: ${error.message} on line ${error.lineNumber}`)
        : error;
    }
  },

  set(text, keys, value) {
    const eol = lineEndOf(text);
    const places = placesOf(text);
    const existing = places.find(
      (place) => place.node.type === "TOMLKeyValue" && place.keys.join() === keys.join(),
    )?.node;
    if (existing?.type === "TOMLKeyValue") return splice(text, existing.value.range, literal(value));

    const containers = places.filter((place) => place.node.type !== "TOMLKeyValue" && startsWith(keys, place.keys));
    const { node, keys: base } = containers.reduce((best, place) =>
      place.keys.length >= best.keys.length ? place : best,
    );
    const pair = `${keys.slice(base.length).join(".")} = ${literal(value)}`;
    if (node.type === "TOMLInlineTable")
      return splice(text, [node.range[0] + 1, node.range[0] + 1], ` ${pair}${node.body.length > 0 ? "," : " "}`);
    if (isObject(value) && base.length < 2) {
      const gap = text.trim() === "" ? "" : text.endsWith("\n") ? eol : eol + eol;
      return text + gap + [`[${keys.join(".")}]`, ...pairs(value), ""].join(eol);
    }
    if (node.type !== "TOMLTable") return pair + eol + text;
    const headerEnd = node.range[0] + (/^.*/.exec(text.slice(node.range[0]))?.[0].length ?? 0);
    return splice(text, [headerEnd, headerEnd], eol + pair);
  },

  remove(text, keys) {
    const ours = placesOf(text).find((place) => startsWith(place.keys, keys))?.node;
    return ours?.type === "TOMLTable" || ours?.type === "TOMLKeyValue"
      ? tomlEditor.remove(removeOne(text, ours), keys)
      : text;
  },
};
