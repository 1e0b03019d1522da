import { EventEmitter, on } from "node:events";
import type { Server } from "node:http";
import type { WebSocket } from "ws";
import { codeOf, HandeyeError, messageOf } from "../../core/errors.ts";
import { CLOSE_CODES } from "../../core/extension.ts";
import type { Progress } from "../../core/progress.ts";
import { Labels } from "./labels.ts";
import { Link } from "./link.ts";
import { readPairing } from "./pairing.ts";
import type { Introduction } from "./port.ts";

/** A program that holds the port may let go of it. */
const RETRY_MS = 3000;

/** The port, and the browsers that have come in by it. */
export class Switchboard extends EventEmitter<{ link: [Link]; change: [] }> {
  /** The newest last. */
  links: Link[] = [];
  port?: number;
  /** Why nobody can connect. */
  problem?: string;
  listeningSince = 0;
  private server?: Server;
  private opening: Promise<void> = Promise.resolve();
  private retry?: NodeJS.Timeout;
  private readonly labels: Labels;

  constructor(private readonly home: string) {
    super();
    this.setMaxListeners(0);
    this.labels = new Labels(home);
  }

  /** In this home, of late. Only then is a browser worth waiting for. */
  get hasBeenDialled(): boolean {
    return !this.labels.isEmpty;
  }

  /** Listens if an extension is paired, or if a port is `wanted`. One that is in use by a browser is kept. */
  listen(wanted: number | undefined): Promise<void> {
    this.opening = this.opening.then(async () => {
      try {
        const port = wanted ?? readPairing(this.home)?.port;
        if (
          port === undefined ||
          (this.server && (port === this.port || this.links.length > 0 || wanted === undefined))
        )
          return;
        this.stopListening();
        this.port = port;
        this.labels.load();
        const { openPort } = await import("./port.ts");
        this.server = await openPort(
          port,
          () => this.secret(),
          (...paired) => this.admit(...paired),
        );
        Object.assign(this, { problem: undefined, listeningSince: Date.now() });
      } catch (error) {
        this.problem = codeOf(error)
          ? `Port ${this.port} ${codeOf(error) === "EADDRINUSE" ? "is in use by another program, or by a Handeye with another home" : `cannot be used (${codeOf(error)})`}. Set HANDEYE_PORT to a free one in .env, run handeye setup, and reload the extension`
          : messageOf(error);
        this.retry = setTimeout(() => void this.listen(wanted), RETRY_MS).unref();
      }
    });
    return this.opening;
  }

  /** By its label, or the newest of a family. */
  find(name: string): Link | undefined {
    return this.links.findLast(({ label, family }) => label === name || family === name);
  }

  /** The first that fits, now or before the deadline. */
  async until(find: () => Link | undefined, progress: Progress): Promise<Link | undefined> {
    const over = new AbortController();
    const arriving = async (): Promise<void> => {
      if (!find()) for await (const _change of on(this, "change", { signal: over.signal })) if (find()) return;
    };
    await progress.finishes(arriving().catch(() => {})).finally(() => over.abort());
    return find();
  }

  missing(name: string): HandeyeError {
    const others = this.links.map(({ label }) => label).join(", ");
    const advice =
      this.problem ??
      (others
        ? `There is ${others}`
        : this.server
          ? "Have the user start it, with Handeye's extension loaded"
          : "Have the user run handeye setup, and load the extension");
    return new HandeyeError(
      `No browser ${name} is connected. ${advice}. With browser "own", Handeye uses one of its own.`,
    );
  }

  dispose(): void {
    this.stopListening();
    for (const link of this.links) link.close();
  }

  private secret(): string | undefined {
    try {
      return readPairing(this.home)?.secret;
    } catch {
      // `listen` reports a damaged file.
      return undefined;
    }
  }

  private stopListening(): void {
    clearTimeout(this.retry);
    this.server?.close();
    this.server = undefined;
  }

  private admit(socket: WebSocket, introduction: Introduction): void {
    const link = new Link(socket, this.labels.give(introduction), introduction);
    const announce = (): void => {
      for (const each of this.links) each.send({ type: "browsers", labels: this.links.map(({ label }) => label) });
      this.emit("change");
    };
    // Its last connection may not have been seen to end.
    const earlier = this.links.find(({ instance }) => instance === link.instance);
    earlier?.close(CLOSE_CODES.replaced);
    this.links = [...this.links.filter((other) => other !== earlier), link];
    link.on("close", () => {
      this.links = this.links.filter((other) => other !== link);
      announce();
    });
    this.emit("link", link);
    announce();
  }
}
