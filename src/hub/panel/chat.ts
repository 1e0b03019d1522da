/** The panel's chat: the user's text model, with the tools that an MCP client has. */

import { HandeyeError, messageOf } from "../../core/errors.ts";
import type { ChatEntry } from "../../core/extension.ts";
import { parseJson } from "../../core/json.ts";
import { Progress } from "../../core/progress.ts";
import type { Settings } from "../../core/settings.ts";
import { shorten } from "../../core/text.ts";
import { type Message, streamTurn } from "../../models/stream.ts";
import { textModelOf, textSetUp } from "../../models/text.ts";
import { INSTRUCTIONS, TOOLS } from "../../tools/index.ts";
import { schemaOf } from "../../tools/schema.ts";
import type { Reply } from "../../tools/tool.ts";

const MOST_ROUNDS = 30;
/** A local model may have to be loaded first, and writes slowly. */
const TURN_MS = 300_000;
/** Older replies are of screens that have passed, and would fill a small model's context. */
const REPLIES_KEPT_WHOLE = 3;
const OLD_REPLY = 300;
const ENTRIES_KEPT = 400;

const RULES = `${INSTRUCTIONS}
You talk with the user in the side panel of their browser, and your tabs open there. list_targets shows the tabs that they have shared with you.
Ask before you buy, send or delete anything. Answer briefly, in plain text.`;

export interface ChatParts {
  settings(): Settings;
  redact(text: string): string;
  callTool(name: string, args: unknown): Promise<Reply>;
  show(at: number, entry: ChatEntry): void;
}

export const modelAdvice = (settings: Settings): string =>
  `In .env in Handeye's home, set ${textSetUp(settings)}. For LM Studio the address is http://localhost:1234/v1.`;

export class Chat {
  entries: ChatEntry[] = [];
  private messages: Message[] = [];

  constructor(private readonly parts: ChatParts) {}

  clear(): void {
    this.entries = [];
    this.messages = [];
  }

  async answer(text: string, signal: AbortSignal): Promise<void> {
    try {
      if (this.entries.length >= ENTRIES_KEPT) throw new HandeyeError("This chat is full. Start a new one.");
      this.add({ from: "user", text });
      const settings = this.parts.settings();
      this.messages.push({ role: "user", content: this.parts.redact(text) });
      for (let round = 0; round < MOST_ROUNDS; round++)
        if (!(await this.turn(settings, new Progress(signal, TURN_MS)))) return;
      throw new HandeyeError(`The model has used tools ${MOST_ROUNDS} times in a row. To let it go on, say so.`);
    } catch (error) {
      this.add({ from: "error", text: messageOf(error) });
    }
  }

  /** Gives the way to change the entry. */
  private add(entry: ChatEntry): (change: Partial<ChatEntry>) => void {
    const at = this.entries.push(entry) - 1;
    this.parts.show(at, entry);
    return (change) => this.parts.show(at, Object.assign(entry, change));
  }

  private request(): Parameters<typeof streamTurn>[1] {
    const recent = this.messages.filter(({ role }) => role === "tool").slice(-REPLIES_KEPT_WHOLE);
    const messages = this.messages.map((message) =>
      message.role === "tool" && !recent.includes(message)
        ? { ...message, content: shorten(message.content as string, OLD_REPLY) }
        : message,
    );
    const tools = TOOLS.map((tool) => ({
      type: "function" as const,
      function: { name: tool.name, description: tool.description, parameters: { ...schemaOf(tool) } },
    }));
    return { messages: [{ role: "system", content: RULES }, ...messages], tools };
  }

  /** Says whether the model has called tools, and so has more to say. */
  private async turn(settings: Settings, progress: Progress): Promise<boolean> {
    const model = textModelOf(settings);
    if (!model) throw new HandeyeError(`The chat needs a model. ${modelAdvice(settings)}`);
    let update: ReturnType<Chat["add"]> | undefined;
    const onText = (text: string): void => {
      if (update) update({ text });
      else if (text.trim()) update = this.add({ from: "model", text });
    };
    const { text, calls, isCut } = await streamTurn(model, this.request(), onText, progress);
    if (isCut) throw new HandeyeError("The model ran into its limit. Give it a longer context, or start a new chat.");
    if (!update && calls.length === 0)
      throw new HandeyeError(
        "The model gave no answer. Check that TEXT_MODEL_BASE_URL is whole, mostly with /v1, and that the model takes tools.",
      );

    const asked = calls.map(({ id, name, json }) => ({
      ...{ id, type: "function" as const },
      // A service may refuse a history that holds broken JSON.
      function: { name, arguments: parseJson(json) === undefined ? "{}" : json },
    }));
    this.messages.push({ role: "assistant", content: text, ...(calls.length > 0 && { tool_calls: asked }) });
    // Every call needs its reply in the history, also one that a stop has prevented.
    for (const { id, name, json } of calls)
      this.messages.push({
        role: "tool",
        tool_call_id: id,
        content: progress.signal.aborted ? "not run" : await this.use(name, json),
      });
    progress.throwIfCancelled();
    return calls.length > 0;
  }

  private async use(name: string, json: string): Promise<string> {
    const update = this.add({ from: "tool", text: `${name} ${shorten(json, 2000)}` });
    const { text, isError, images = [] } = await this.parts.callTool(name, json.trim() || "{}");
    update({ reply: text, isError, pictures: images.map((image) => ({ ...image, name })) });
    return images.length > 0 ? `${text}\n(the user sees the picture, and you do not)` : text;
  }
}
