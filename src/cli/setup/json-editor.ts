import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  modify,
  type Node,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { type Editor, isObject, lineEndOf } from "./editor.ts";

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

/** The offset of the comma that follows `from`, past blanks and comments, if one does. */
function commaAfter(text: string, from: number): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(from);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** With a key given twice, the client reads the last and an edit would land in the first. */
function repeatedKey(root: Node | undefined, keys: string[]): string | undefined {
  return keys.find((key, depth) => {
    const owner = root && findNodeAtLocation(root, keys.slice(0, depth));
    return (owner?.children?.filter((property) => property.children?.[0]?.value === key).length ?? 0) > 1;
  });
}

function treeFor(text: string, keys: string[]): Node | undefined {
  const root = parseTree(text, [], LENIENT);
  const repeated = repeatedKey(root, keys);
  if (repeated) throw new Error(`it has the key "${repeated}" twice`);
  return root;
}

export const jsonEditor: Editor = {
  parse(text) {
    const errors: ParseError[] = [];
    const content = parse(text, errors, LENIENT);
    const [fault] = errors;
    if (fault)
      throw new Error(
        `it is not valid JSON: ${printParseErrorCode(fault.error)} on line ${text.slice(0, fault.offset).split(/\r\n?|\n/).length}`,
      );
    if (content !== undefined && !isObject(content)) throw new Error("it does not hold a JSON object");
    return content ?? {};
  },

  set(text, keys, value) {
    const eol = lineEndOf(text);
    const whole = treeFor(text, keys) ? text : `${text.trim() ? text.trimEnd() + eol : ""}{}${eol}`;
    const indent = /^[ \t]+(?=")/m.exec(whole)?.[0] ?? "  ";
    const formattingOptions = { eol, insertSpaces: !indent.includes("\t"), tabSize: indent.length };
    // Going first leaves every other line as it is, with a comment at its end still beside its own entry.
    return applyEdits(whole, modify(whole, keys, value, { formattingOptions, getInsertionIndex: () => 0 }));
  },

  // The library's own removal also takes the comments between the entry and its neighbour.
  remove(text, keys) {
    const root = treeFor(text, keys);
    const property = root && findNodeAtLocation(root, keys)?.parent;
    const siblings = property?.parent?.children;
    if (!property || !siblings) return text;
    const end = property.offset + property.length;
    const previous = siblings[siblings.indexOf(property) - 1];
    const comma = commaAfter(text, end) ?? (previous && commaAfter(text, previous.offset + previous.length));
    const before = text.slice(0, property.offset);
    const isAloneOnLine = /^,?[ \t]*\r?\n/.test(text.slice(end));
    const start = isAloneOnLine ? before.replace(/\r?\n[ \t]*$/, "").length : property.offset;
    const cuts = [
      { offset: start, length: end - start },
      ...(comma === undefined ? [] : [{ offset: comma, length: 1 }]),
    ];
    return applyEdits(
      text,
      cuts.map((cut) => ({ ...cut, content: "" })),
    );
  },
};
