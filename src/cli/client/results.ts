/** What a server gives back, for a terminal or a pipe. */

import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import { quote, toJsonLine } from "../../core/text.ts";

/** A pipe gets the text as it is. A terminal would obey its control characters. */
export function printable(text: string): string {
  if (!process.stdout.isTTY) return text;
  return text.replace(/(?![\t\n]|\r\n)\p{Cc}/gu, (char) => quote(char).slice(1, -1));
}

export function showBlock(block: ContentBlock): string {
  if (block.type === "text") return printable(block.text);
  if (block.type === "resource_link") return `(link to ${quote(block.uri)})`;
  if (block.type !== "resource") return `(${block.type} of the type ${quote(block.mimeType, 60)}; --json has its data)`;
  return "text" in block.resource
    ? printable(block.resource.text)
    : `(${quote(block.resource.uri)}; --json has its data)`;
}

export function showResult({ content, structuredContent }: CallToolResult): string {
  const blocks = content.map(showBlock);
  if (structuredContent === undefined) return blocks.join("\n") || "(no content)";
  // Most servers repeat it as text.
  const compact = (text: string): string => text.replace(/\s/g, "");
  const json = toJsonLine(structuredContent);
  return [
    ...blocks,
    ...(blocks.some((text) => compact(text) === compact(json)) ? [] : [`structuredContent: ${json}`]),
  ].join("\n");
}
