/** Lists, edits and runs macros. */

import { messageOf } from "../../src/core/errors.ts";
import { byId, figureOf, say } from "./dom.ts";
import { call, callWithProgress, on, onConnected } from "./hub.ts";

/** The macro as it was last read or saved. Without a version, it is a new one. */
interface Opened {
  name: string;
  script: string;
  version: string | null;
}

const NEW: Opened = { name: "", script: "", version: null };

/** Each window may have a panel. It holds a lock of this name for as long as it is open. */
const DRAFT = `draft ${crypto.randomUUID()}`;

const list = byId<HTMLSelectElement>("macro-list");
const name = byId<HTMLInputElement>("macro-name");
const script = byId<HTMLTextAreaElement>("macro-script");
const status = byId("macro-status");
const log = byId("macro-log");

let opened = NEW;
/** The version that someone else has saved meanwhile. */
let conflict: string | undefined;
let claimed: string | null = null;

const isChanged = (): boolean => script.value !== opened.script || name.value !== opened.name;

const attempt = (work: () => Promise<unknown>) => (): Promise<unknown> =>
  work().catch((error) => say(status, messageOf(error), "bad"));

/** The browser closes a panel without asking, so unsaved changes are kept here. */
function onEdit(): void {
  const hasDraft = isChanged();
  if (hasDraft)
    localStorage.setItem(DRAFT, JSON.stringify({ version: 1, opened, name: name.value, script: script.value }));
  else localStorage.removeItem(DRAFT);
  list.disabled = byId("macro-new").disabled = hasDraft;
  byId("macro-discard").hidden = !hasDraft;
  byId("macro-overwrite").hidden = conflict === undefined;
  const wanted = (hasDraft && opened.name) || null;
  if (wanted !== claimed) call("editMacro", wanted).catch(() => {});
  claimed = wanted;
}

function show(macro: Opened): void {
  conflict = undefined;
  name.value = list.value = macro.name;
  script.value = macro.script;
  // A text area changes line ends.
  opened = { ...macro, script: script.value };
  onEdit();
}

async function open(wanted: string): Promise<void> {
  const macro = wanted ? { name: wanted, ...(await call("readMacro", wanted)) } : NEW;
  if (!isChanged()) show(macro);
}

async function refresh(): Promise<void> {
  const names = await call("listMacros");
  list.replaceChildren(new Option("New macro", ""), ...names.map((each) => new Option(each, each)));
  list.value = opened.name;
  if (!isChanged() && names.includes(opened.name)) await open(opened.name);
}

/** Says whether it is saved. */
async function save(over = name.value === opened.name ? opened.version : null): Promise<boolean> {
  const text = script.value;
  const saved = await call("saveMacro", name.value, text, over);
  conflict = "conflict" in saved ? saved.conflict : undefined;
  if ("conflict" in saved)
    say(status, "Another script has been saved under that name. Save over it, or change the name.", "bad");
  else {
    opened = { ...saved, script: text };
    name.value = saved.name;
    say(status, "Saved.", "good");
  }
  onEdit();
  await refresh();
  return conflict === undefined;
}

async function run(): Promise<void> {
  if ((isChanged() || !opened.name) && !(await save())) return;
  const setRunning = (isRunning: boolean): void => {
    byId("macro-cancel").hidden = !isRunning;
    byId("macro-run").ariaDisabled = String(isRunning);
  };
  say(log, "");
  say(status, "Running…");
  byId("macro-pictures").replaceChildren();
  setRunning(true);
  const args = byId<HTMLInputElement>("macro-args").value;
  const running = callWithProgress((line) => log.append(`${line}\n`), "runMacro", opened.name, args);
  const { text, isError, pictures } = await running.finally(() => setRunning(false));
  say(status, isError ? "It failed." : "It has run.", isError ? "bad" : "good");
  log.append(text);
  byId("macro-pictures").replaceChildren(...pictures.map(figureOf));
}

/** Takes up what a panel that has been closed left unsaved. */
async function adoptDraft(): Promise<void> {
  const { held = [] } = await navigator.locks.query();
  const key = Object.keys(localStorage).find((each) => !held.some((lock) => lock.name === each));
  if (!key) return;
  const draft = JSON.parse(localStorage.getItem(key) as string);
  [opened, name.value, script.value] = [draft.opened, draft.name, draft.script];
  onEdit();
  localStorage.removeItem(key);
}

export function showMacros(): void {
  void navigator.locks.request(DRAFT, () => new Promise(() => {}));
  void adoptDraft();
  name.oninput = script.oninput = onEdit;
  list.onchange = attempt(() => open(list.value));
  byId("macro-new").onclick = () => {
    show(NEW);
    name.focus();
  };
  byId("macro-save").onclick = attempt(() => save());
  byId("macro-overwrite").onclick = attempt(() => save(conflict));
  byId("macro-discard").onclick = attempt(() => {
    show(opened);
    return refresh();
  });
  byId("macro-run").onclick = attempt(async () => byId("macro-cancel").hidden && run());
  byId("macro-cancel").onclick = attempt(() => call("cancel"));
  byId("macros").addEventListener("shown", () => refresh().catch(() => {}));
  on("work", ({ work }) => work.tool === "macros" && work.state === "ok" && refresh().catch(() => {}));
  onConnected(() => {
    claimed = null;
    onEdit();
    return attempt(refresh)();
  });
}
