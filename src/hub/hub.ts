import type { Socket } from "node:net";
import { Cancelled } from "../core/errors.ts";
import { shorten } from "../core/text.ts";
import { Engine } from "../engine/engine.ts";
import { AppProvider } from "../surfaces/app/provider.ts";
import { BrowserProvider } from "../surfaces/browser/provider.ts";
import { DesktopProvider } from "../surfaces/desktop/provider.ts";
import { ExtensionProvider } from "../surfaces/extension/provider.ts";
import { Switchboard } from "../surfaces/extension/switchboard.ts";
import { ViewProvider } from "../surfaces/view/provider.ts";
import { TOOLS } from "../tools/index.ts";
import { Runner } from "../tools/runner.ts";
import type { Log } from "./log.ts";
import { Panels } from "./panel/panels.ts";
import { WorkLog } from "./panel/work-log.ts";
import { BUILD, receive, send, type ToHub } from "./protocol.ts";

/** Long enough that one shell command after another finds the same hub. */
const LINGER_MS = 1500;
/** An extension whose worker was ended is back within this time, and finds its clients' choices still there. */
const RECONNECT_MS = 45_000;
/** Gives the client that started us time to connect. */
const FIRST_CLIENT_MS = 10_000;
const MOST_CLIENTS = 100;

interface Peer {
  socket: Socket;
  runner?: Runner;
  isNamed?: boolean;
  calls: Map<number, { controller: AbortController; done: Promise<void> }>;
  /** The questions that wait for the user, by call id. One stays open even if its call returns a run id meanwhile. */
  questions: Map<number, (allowed?: boolean) => void>;
}

/** Serves every client of one home from one engine. */
export class Hub {
  private readonly browsers = new BrowserProvider();
  private readonly board: Switchboard;
  private readonly engine: Engine;
  private readonly workLog: WorkLog;
  private readonly panels: Panels;
  private readonly peers = new Set<Peer>();
  private readonly named = new Map<string, Runner>();
  private lingerUntil = 0;
  private lingering?: NodeJS.Timeout;
  private isStopping = false;
  /** The user has started it for the extension. */
  private isKept = false;

  constructor(
    home: string,
    private readonly log: Log,
    private readonly onStopped: () => void,
  ) {
    const { browsers } = this;
    this.board = new Switchboard(home).on("change", () => this.lingerIfIdle(RECONNECT_MS));
    this.engine = new Engine(
      [
        browsers,
        new ExtensionProvider(this.board),
        new DesktopProvider(browsers),
        new AppProvider(),
        new ViewProvider(browsers),
      ],
      () => this.lingerIfIdle(),
    );
    this.workLog = new WorkLog(this.board);
    this.panels = new Panels(this.board, { home, workLog: this.workLog, editedFiles: this.engine.editedFiles }, () =>
      this.newRunner(),
    );
    this.lingerIfIdle(FIRST_CLIENT_MS);
  }

  /** For the one hub that has claimed its home. */
  openPort(): void {
    void this.panels.openPort();
  }

  accept(socket: Socket): void {
    const peer: Peer = { socket, calls: new Map(), questions: new Map() };
    this.peers.add(peer);
    receive<ToHub>(socket, (message) => this.handle(peer, message));
    socket.on("close", () => void this.part(peer));
  }

  async stop(): Promise<void> {
    if (this.isStopping) return;
    this.isStopping = true;
    const calls = [...this.peers].flatMap((peer) => [...peer.calls.values()]);
    for (const { controller } of calls) controller.abort(new Cancelled("Handeye was stopped by the user."));
    for (const { runner } of this.peers) runner?.abortRuns();
    this.panels.cancelAll();
    await Promise.all([this.engine.dispose(), ...calls.map(({ done }) => done)]);
    this.onStopped();
  }

  private handle(peer: Peer, message: ToHub): void {
    if (message.type === "stop") void this.stop();
    else if (message.type === "cancel") peer.calls.get(message.id)?.controller.abort();
    else if (message.type === "answer") peer.questions.get(message.id)?.(message.allowed);
    else if (this.isStopping) send(peer.socket, { type: "closing" });
    else if (message.type === "hello") this.greet(peer, message);
    else if (message.type === "keep") void this.keep(peer, message);
    else if (peer.runner) {
      const controller = new AbortController();
      peer.calls.set(message.id, { controller, done: this.call(peer, peer.runner, message, controller) });
    }
  }

  private newRunner(): Runner {
    return new Runner(this.engine.addClient(), (error) => this.log.fault(error));
  }

  private async keep({ socket }: Peer, { id, settings }: Extract<ToHub, { type: "keep" }>): Promise<void> {
    const reply = await this.panels.serveWith(settings);
    this.isKept ||= !reply.isError;
    send(socket, { type: "reply", id, reply });
  }

  private greet(peer: Peer, { build, name }: Extract<ToHub, { type: "hello" }>): void {
    if (build !== BUILD) {
      const isInUse = this.engine.hasTargets || [...this.peers].some((other) => other.runner);
      send(peer.socket, isInUse ? { type: "other_build", build: BUILD } : { type: "closing" });
      if (!isInUse) void this.stop();
      return;
    }
    const known = name === undefined ? undefined : this.named.get(name);
    const runners = new Set([...this.peers].flatMap(({ runner }) => runner ?? []));
    for (const runner of this.named.values()) if (runner.client.targets.length > 0) runners.add(runner);
    if (!known && runners.size >= MOST_CLIENTS) {
      send(peer.socket, { type: "full", most: MOST_CLIENTS });
      return;
    }
    peer.runner = known ?? this.newRunner();
    peer.isNamed = name !== undefined;
    if (name !== undefined) this.named.set(name, peer.runner);
    send(peer.socket, { type: "welcome" });
  }

  private async call(
    peer: Peer,
    runner: Runner,
    { id, caller, request, canAsk }: Extract<ToHub, { type: "call" }>,
    controller: AbortController,
  ): Promise<void> {
    const started = performance.now();
    const client = runner.client.secrets.redactor.inText(shorten(caller, 80));
    const tool = TOOLS.find(({ name }) => name === request.tool)?.name ?? "unknown";
    const observer = this.workLog.observe(client.replace(/^mcp:|#\d+$/g, ""), tool, controller, (line) => {
      if (peer.calls.has(id)) send(peer.socket, { type: "progress", id, line });
    });
    const reply = await runner.call(request, controller, {
      ...observer,
      askUser: canAsk ? (app) => this.ask(peer, id, app) : undefined,
    });
    peer.calls.delete(id);
    const entry = {
      client,
      tool,
      ms: Math.round(performance.now() - started),
      channel: reply.channel ?? null,
      outcome: controller.signal.aborted ? "cancelled" : reply.isUsageError ? "usage" : reply.isError ? "error" : "ok",
      verdicts: reply.verdicts,
    };
    this.log.write(entry);
    send(peer.socket, { type: "reply", id, reply: { ...reply, browser: runner.client.browser } });
  }

  /** Gives nothing once the call has returned a run id, since no request is left through which to ask. */
  private async ask({ socket, calls, questions }: Peer, id: number, app: string): Promise<boolean | undefined> {
    if (!calls.has(id)) return undefined;
    send(socket, { type: "question", id, app });
    return new Promise<boolean | undefined>((resolve) => questions.set(id, resolve)).finally(() =>
      questions.delete(id),
    );
  }

  private async part(peer: Peer): Promise<void> {
    for (const { controller } of peer.calls.values()) controller.abort();
    if (peer.runner && !peer.isNamed) {
      peer.runner.abortRuns();
      await this.engine.removeClient(peer.runner.client);
    }
    this.peers.delete(peer);
    this.lingerIfIdle();
  }

  private lingerIfIdle(ms = LINGER_MS): void {
    clearTimeout(this.lingering);
    this.lingerUntil = Math.max(this.lingerUntil, ms === RECONNECT_MS ? Date.now() + ms : 0);
    this.lingering = setTimeout(
      () => {
        if (this.peers.size + this.board.links.length === 0 && !this.engine.hasTargets && !this.isKept)
          void this.stop();
      },
      Math.max(ms, this.lingerUntil - Date.now()),
    );
  }
}
