/** Serves the side panel of one browser, as a client of its own. It outlasts a broken connection. */

import { Cancelled, HandeyeError, messageOf } from "../../core/errors.ts";
import { type PanelCall, type PanelCalls, type PanelNews, STOPPED } from "../../core/extension.ts";
import type { Settings } from "../../core/settings.ts";
import { VERSION } from "../../core/version.ts";
import { textModelOf } from "../../models/text.ts";
import type { Link } from "../../surfaces/extension/link.ts";
import type { Runner } from "../../tools/runner.ts";
import type { Reply } from "../../tools/tool.ts";
import { Chat, modelAdvice } from "./chat.ts";
import { PanelMacros } from "./macros.ts";
import type { WorkLog } from "./work-log.ts";

type Handlers = {
  [Name in keyof PanelCalls]: (
    ...args: Parameters<PanelCalls[Name]>
  ) => ReturnType<PanelCalls[Name]> | Promise<ReturnType<PanelCalls[Name]>>;
};

export interface PanelParts {
  home: string;
  runner: Runner;
  workLog: WorkLog;
  settings(desktopDefault?: Settings["desktop"]): Settings;
  /** For each panel, the macro file with unsaved changes. */
  editedFiles: Map<object, string>;
}

export class Panel {
  private readonly macros: PanelMacros;
  private readonly chat: Chat;
  /** One thing at a time, since all of them work on the same tabs. */
  private job?: { controller: AbortController; isChat: boolean };

  constructor(
    public link: Link,
    private readonly parts: PanelParts,
  ) {
    this.macros = new PanelMacros(parts.home);
    const { secrets } = parts.runner.client;
    this.chat = new Chat({
      settings: parts.settings,
      redact(text) {
        secrets.load(parts.home);
        return secrets.redactor.inText(text);
      },
      callTool: (name, args) => this.callTool("Panel chat", name, args),
      show: (at, entry) => this.tell({ type: "chat", at, entry }),
    });
  }

  async handle({ id, call, args }: PanelCall): Promise<void> {
    try {
      const handlers = this.handlers((line) => this.tell({ type: "progress", id, line }));
      this.tell({ type: "answer", id, result: await (handlers[call] as (...args: unknown[]) => unknown)(...args) });
    } catch (error) {
      this.tell({ type: "answer", id, error: messageOf(error) });
    }
  }

  cancel(): void {
    this.job?.controller.abort(new Cancelled(STOPPED));
  }

  /** Work that nobody can watch or stop must not go on. */
  onLinkLost(): void {
    this.cancel();
    this.parts.editedFiles.delete(this);
  }

  private tell(news: PanelNews): void {
    this.link.send(news);
  }

  private handlers(onProgress: (line: string) => void): Handlers {
    const { macros, chat, parts } = this;
    const done = (work: () => unknown): null => {
      work();
      return null;
    };
    return {
      status() {
        const settings = parts.settings();
        return { version: VERSION, model: textModelOf(settings)?.model, modelAdvice: modelAdvice(settings) };
      },
      listMacros: () => macros.list(),
      readMacro: (name) => macros.read(name),
      saveMacro: (name, script, version) => macros.save(name, script, version),
      editMacro: (name) =>
        done(() => (name ? parts.editedFiles.set(this, macros.fileFor(name)) : parts.editedFiles.delete(this))),
      runMacro: (name, args) => this.alone(false, () => this.runMacro(name, args, onProgress)),
      selftest: () => this.alone(false, async () => (await this.callTool("Panel", "selftest", {})).text),
      readChat: () => ({ entries: chat.entries, isBusy: this.job?.isChat ?? false }),
      chat: (text) => this.alone(true, (signal) => chat.answer(text, signal).then(() => null)),
      clearChat: () => this.alone(false, async () => done(() => chat.clear())),
      cancel: () => done(() => this.cancel()),
    };
  }

  private async alone<T>(isChat: boolean, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.job) throw new HandeyeError("The panel is still at work. Wait for that, or cancel it.");
    // The chat's model may have chosen another.
    this.parts.runner.client.browser = undefined;
    const controller = new AbortController();
    this.job = { controller, isChat };
    if (isChat) this.tell({ type: "chat_state", isBusy: true });
    return work(controller.signal).finally(() => {
      this.job = undefined;
      if (isChat) this.tell({ type: "chat_state", isBusy: false });
    });
  }

  private callTool(
    caller: string,
    tool: string,
    args: unknown,
    onProgress: (line: string) => void = () => {},
  ): Promise<Reply> {
    const { runner, workLog, settings } = this.parts;
    const { controller, isChat } = this.job as NonNullable<Panel["job"]>;
    const { label, isOn } = this.link;
    if (!isOn) throw new HandeyeError("Agents are switched off in this browser. Switch them on first.");
    const observer = workLog.observe(caller, tool, controller, onProgress);
    // All that the panel starts shows in it, wherever it works.
    observer.onBrowser(label);
    // The chat is an agent like any over MCP.
    const own = settings(isChat ? "ask" : undefined);
    return runner.call({ tool, args, settings: { ...own, browser: label } }, controller, observer);
  }

  private async runMacro(
    macro: string,
    args: string,
    onProgress: (line: string) => void,
  ): Promise<ReturnType<PanelCalls["runMacro"]>> {
    const started = Date.now();
    const {
      text,
      isError = false,
      images,
      data,
    } = await this.callTool("Panel", "run_macro", { macro, args: args.trim() || "{}", confirm: true }, onProgress);
    const target = this.job?.controller.signal.aborted ? undefined : data?.target;
    const last = images ?? (target ? (await this.callTool("Panel", "screenshot", { target })).images : undefined) ?? [];
    const name = isError ? "Where it failed" : "Where it ended";
    return {
      text: typeof data?.summary === "string" ? data.summary : text,
      isError,
      pictures: [...this.macros.picturesSince(started), ...last.map((image) => ({ ...image, name }))],
    };
  }
}
