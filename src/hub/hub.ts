import type { Socket } from "node:net";
import { Cancelled } from "../core/errors.ts";
import { shorten } from "../core/text.ts";
import { Engine } from "../engine/engine.ts";
import { AppProvider } from "../surfaces/app/provider.ts";
import { BrowserProvider } from "../surfaces/browser/provider.ts";
import { DesktopProvider } from "../surfaces/desktop/provider.ts";
import { ViewProvider } from "../surfaces/view/provider.ts";
import { TOOLS } from "../tools/index.ts";
import { Runner } from "../tools/runner.ts";
import type { Log } from "./log.ts";
import { BUILD, receive, send, type ToHub } from "./protocol.ts";

/** Long enough that one shell command after another finds the same hub. */
const LINGER_MS = 1500;
/** Gives the client that started us time to connect. */
const FIRST_CLIENT_MS = 10_000;

interface Peer {
  socket: Socket;
  runner?: Runner;
  isNamed?: boolean;
  calls: Map<number, { controller: AbortController; done: Promise<void> }>;
}

/** Serves every client of one home from one engine. */
export class Hub {
  private readonly browsers = new BrowserProvider();
  private readonly engine = new Engine(
    [this.browsers, new DesktopProvider(this.browsers), new AppProvider(), new ViewProvider(this.browsers)],
    () => this.lingerIfIdle(),
  );
  private readonly peers = new Set<Peer>();
  private readonly named = new Map<string, Runner>();
  private lingering?: NodeJS.Timeout;
  private isStopping = false;

  constructor(
    private readonly log: Log,
    private readonly onStopped: () => void,
  ) {
    this.lingerIfIdle(FIRST_CLIENT_MS);
  }

  accept(socket: Socket): void {
    const peer: Peer = { socket, calls: new Map() };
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
    await Promise.all([this.engine.dispose(), ...calls.map(({ done }) => done)]);
    this.onStopped();
  }

  private handle(peer: Peer, message: ToHub): void {
    if (message.type === "stop") void this.stop();
    else if (message.type === "cancel") peer.calls.get(message.id)?.controller.abort();
    else if (this.isStopping) send(peer.socket, { type: "closing" });
    else if (message.type === "hello") this.greet(peer, message);
    else if (peer.runner) {
      const controller = new AbortController();
      peer.calls.set(message.id, { controller, done: this.call(peer, peer.runner, message, controller) });
    }
  }

  private greet(peer: Peer, { build, name }: Extract<ToHub, { type: "hello" }>): void {
    if (build !== BUILD) {
      const isInUse = this.engine.hasTargets || [...this.peers].some((other) => other.runner);
      send(peer.socket, isInUse ? { type: "other_build", build: BUILD } : { type: "closing" });
      if (!isInUse) void this.stop();
      return;
    }
    peer.runner =
      (name === undefined ? undefined : this.named.get(name)) ??
      new Runner(this.engine.addClient(), (error) => this.log.fault(error));
    peer.isNamed = name !== undefined;
    if (name !== undefined) this.named.set(name, peer.runner);
    send(peer.socket, { type: "welcome" });
  }

  private async call(
    peer: Peer,
    runner: Runner,
    { id, caller, request }: Extract<ToHub, { type: "call" }>,
    controller: AbortController,
  ): Promise<void> {
    const started = performance.now();
    const reply = await runner.call(request, controller, (line) => {
      if (peer.calls.has(id)) send(peer.socket, { type: "progress", id, line });
    });
    peer.calls.delete(id);
    const entry = {
      client: runner.client.secrets.redactor.inText(shorten(caller, 80)),
      tool: TOOLS.find((tool) => tool.name === request.tool)?.name ?? "unknown",
      ms: Math.round(performance.now() - started),
      channel: reply.channel ?? null,
      outcome: controller.signal.aborted ? "cancelled" : reply.isUsageError ? "usage" : reply.isError ? "error" : "ok",
      verdicts: reply.verdicts,
    };
    this.log.write(entry);
    send(peer.socket, { type: "reply", id, reply });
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
    this.lingering = setTimeout(() => {
      if (this.peers.size === 0 && !this.engine.hasTargets) void this.stop();
    }, ms);
  }
}
