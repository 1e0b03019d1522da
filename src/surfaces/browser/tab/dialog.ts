/** A dialog of the browser's own, shown and answered as if it were part of the page. */

import type { Protocol } from "devtools-protocol";
import { HandeyeError } from "../../../core/errors.ts";
import type { UiNode } from "../../../core/node.ts";
import type { Action } from "../../../core/surface.ts";
import type { Session } from "../cdp/connection.ts";

export interface DialogField {
  name: string;
  value: string;
  concealed?: boolean;
}

export interface Dialog {
  kind: Protocol.Page.DialogType | "signIn";
  serial: number;
  message: string;
  /** Who gets what is typed. */
  origin: string;
  fields: DialogField[];
  answer(accept: boolean): Promise<unknown>;
}

let lastSerial = 0;

/** A `confirm`, a `prompt`, or the question before a page is left. */
export function scriptDialog(session: Session, event: Protocol.Page.JavascriptDialogOpeningEvent): Dialog {
  const fields = event.type === "prompt" ? [{ name: "Answer", value: event.defaultPrompt ?? "" }] : [];
  return {
    kind: event.type,
    serial: ++lastSerial,
    message: event.type === "beforeunload" ? "Leave this page? Changes may not be saved." : event.message,
    origin: event.url,
    fields,
    answer: (accept) => session.send("Page.handleJavaScriptDialog", { accept, promptText: fields[0]?.value }),
  };
}

export function signInDialog(
  { origin, realm, source }: Protocol.Fetch.AuthChallenge,
  respond: (credentials?: { username: string; password: string }) => void,
): Dialog {
  const username = { name: "Username", value: "" };
  const password = { name: "Password", value: "", concealed: true };
  return {
    kind: "signIn",
    serial: ++lastSerial,
    message: `Sign in to ${source === "Proxy" ? "the proxy " : ""}${origin}${realm ? ` (${realm})` : ""}`,
    origin,
    fields: [username, password],
    answer: async (accept) => respond(accept ? { username: username.value, password: password.value } : undefined),
  };
}

const keyOf = (dialog: Dialog, name: string): string => `dialog${dialog.serial}:${name}`;

export function dialogNode(dialog: Dialog): UiNode {
  const fields = dialog.fields.map(({ name, value, concealed }) => ({
    role: "textbox",
    name,
    editable: true,
    ...(concealed && value ? { concealed } : { value }),
  }));
  const buttons = ["OK", "Cancel"].map((name) => ({ role: "button", name }));
  const children = [...fields, ...buttons].map((node) => ({
    ...node,
    key: keyOf(dialog, node.name),
    actionable: true,
  }));
  return { role: "dialog", name: dialog.message, children };
}

export function blockedByDialog(): HandeyeError {
  return new HandeyeError('a dialog blocks the page; click its "OK" or "Cancel" first');
}

/** What an action means to the dialog: the field that it fills, or whether it accepts. */
export function readAction(dialog: Dialog, action: Action): DialogField | boolean {
  if (action.do === "type") {
    const field = dialog.fields.find(({ name }) => action.key === undefined || action.key === keyOf(dialog, name));
    if (field) return field;
  }
  if (action.do === "press" && ["Enter", "Escape"].includes(action.chord.key))
    return action.chord.key === "Enter" && action.key !== keyOf(dialog, "Cancel");
  const clicked = action.do === "click" && "key" in action.at ? action.at.key : undefined;
  if (clicked === keyOf(dialog, "OK") || clicked === keyOf(dialog, "Cancel")) return clicked === keyOf(dialog, "OK");
  throw blockedByDialog();
}
