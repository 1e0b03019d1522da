/** One streamed turn of a model that may call tools. */

import type { ChatCompletionMessageParam, ChatCompletionTool } from "openai/resources/chat/completions";
import type { Progress } from "../core/progress.ts";
import { openAiClient } from "./chat.ts";
import { callService, type Model } from "./service.ts";

export type Message = ChatCompletionMessageParam;

export interface Turn {
  text: string;
  calls: { id: string; name: string; json: string }[];
  /** The model ran into its limit. */
  isCut: boolean;
}

/** `onText` gets the whole text so far. */
export function streamTurn(
  model: Model,
  request: { messages: Message[]; tools: ChatCompletionTool[] },
  onText: (text: string) => void,
  progress: Progress,
): Promise<Turn> {
  return callService(model, progress, async (fetch, signal) => {
    const client = await openAiClient(model, fetch);
    const turn: Turn = { text: "", calls: [], isCut: false };
    for await (const { choices } of await client.chat.completions.create(
      { ...request, model: model.model, stream: true },
      { signal },
    )) {
      const { delta, finish_reason: ending } = choices?.[0] ?? {};
      turn.isCut ||= ending === "length";
      turn.text += delta?.content ?? "";
      if (delta?.content) onText(turn.text);
      for (const { index = turn.calls.length, id, function: part } of delta?.tool_calls ?? []) {
        turn.calls[index] ??= { id: id || `call_${index}`, name: "", json: "" };
        turn.calls[index].name += part?.name ?? "";
        turn.calls[index].json += part?.arguments ?? "";
      }
    }
    return { ...turn, calls: turn.calls.filter(Boolean) };
  });
}
