/** Shows the chat that the hub runs. */

import { messageOf } from "../../src/core/errors.ts";
import type { ChatEntry } from "../../src/core/extension.ts";
import { byId, figureOf, make, onSubmit } from "./dom.ts";
import { call, on, onConnected, state } from "./hub.ts";

const NEAR_END_PIXELS = 40;

const list = byId("chat-entries");
const input = byId<HTMLTextAreaElement>("chat-text");
let rows: HTMLElement[] = [];

function rowOf({ from, text, reply, isError, pictures = [] }: ChatEntry): HTMLElement {
  if (from !== "tool") return make("li", `from-${from}`, text);
  const summary = make("summary", isError ? "bad" : "", make("code", "", text), reply === undefined ? " …" : "");
  return make("li", "from-tool", make("details", "", summary, make("pre", "", reply ?? "")), ...pictures.map(figureOf));
}

function put(row: HTMLElement, earlier?: HTMLElement): HTMLElement {
  const isAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_END_PIXELS;
  if (earlier) earlier.replaceWith(row);
  else list.append(row);
  const follow = (): void => {
    if (isAtEnd) list.scrollTop = list.scrollHeight;
  };
  follow();
  // A picture has no height until it has loaded.
  row.addEventListener("load", follow, true);
  return row;
}

const complain = (error: unknown): unknown => put(rowOf({ from: "error", text: messageOf(error) }));

function setBusy(isBusy: boolean): void {
  byId("chat-cancel").hidden = !isBusy;
  byId("chat-send").hidden = byId("chat-clear").disabled = isBusy;
}

async function showModel(): Promise<void> {
  const { model, modelAdvice } = await call("status");
  byId("chat-model").textContent = model ? `Model: ${model}` : `No model is set. ${modelAdvice}`;
}

async function load(): Promise<void> {
  const [{ entries, isBusy }] = await Promise.all([call("readChat"), showModel()]);
  list.replaceChildren();
  rows = entries.map((entry) => put(rowOf(entry)));
  setBusy(isBusy);
}

function send(): void {
  const text = input.value.trim();
  if (!text || byId("chat-send").hidden) return;
  input.value = "";
  showModel().catch(() => {});
  call("chat", text).catch((error) => {
    input.value ||= text;
    complain(error);
  });
}

export function showChat(): void {
  on("chat", ({ at, entry }) => {
    rows[at] = put(rowOf(entry), rows[at]);
  });
  on("chat_state", ({ isBusy }) => setBusy(isBusy));
  on("state", () => state.line === "connected" || setBusy(false));
  onConnected(() => load().catch(complain));
  byId("chat").addEventListener("shown", () => load().catch(() => {}));
  onSubmit("chat-form", send);
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send();
  };
  byId("chat-cancel").onclick = () => call("cancel").catch(complain);
  byId("chat-clear").onclick = () => call("clearChat").then(load).catch(complain);
}
