/** What a tool's `_meta` says of its view, in MCP Apps' words or in those of OpenAI's Apps SDK. */

import type { Tool } from "@modelcontextprotocol/client";
import { isRecord } from "../core/json.ts";

export function viewOf({ _meta: meta = {} }: Tool): { uri: string; isOpenAi: boolean } | undefined {
  const uri = (isRecord(meta.ui) ? meta.ui.resourceUri : undefined) ?? meta["ui/resourceUri"];
  if (typeof uri === "string") return { uri, isOpenAi: false };
  const template = meta["openai/outputTemplate"];
  return typeof template === "string" ? { uri: template, isOpenAi: true } : undefined;
}

export function isVisibleTo({ _meta: meta = {} }: Tool, caller: "app" | "model"): boolean {
  if (isRecord(meta.ui) && Array.isArray(meta.ui.visibility)) return meta.ui.visibility.includes(caller);
  return caller === "app" ? meta["openai/widgetAccessible"] !== false : meta["openai/visibility"] !== "private";
}
