import type { Client, RawReply, ReplyHandlers, Setup } from "x11";
import { codeOf, HandeyeError, messageOf } from "../../../../core/errors.ts";
import { quote } from "../../../../core/text.ts";

export interface XEvent {
  name: string;
  wid?: number;
  drawable?: number;
  damage?: number;
  requestor?: number;
  message_type?: number;
  data?: number[];
}

export const EVENT_MASKS = { structure: 1 << 17, substructure: 1 << 19, property: 1 << 22 };

type Requests = Record<string, (...args: unknown[]) => void>;

/** The requests of the core protocol, or of one extension. */
export class Requester {
  constructor(private readonly requests: object) {}

  get opcode(): number {
    return (this.requests as { majorOpcode: number }).majorOpcode;
  }

  send(request: string, ...args: unknown[]): void {
    (this.requests as Requests)[request]?.(...args);
  }

  ask<Reply>(request: string, ...args: unknown[]): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.send(request, ...args, (error: Error | undefined, reply: Reply) => {
        if (error) reject(error);
        else resolve(reply);
        return true;
      });
    });
  }
}

/** A connection to an X server. */
export class Display extends Requester {
  readonly root: number;
  private readonly atoms = new Map<string, Promise<number>>();

  private constructor(readonly setup: Setup) {
    super(setup.client);
    this.root = setup.screen[0]?.root as number;
  }

  static async open(name: string): Promise<Display> {
    const { createClient } = await import("x11");
    const client = await new Promise<Setup>((resolve, reject) => {
      // A request about a window that has just gone fails here, and needs no answer.
      createClient({ display: name, shm: false }, (error, setup) => (error ? reject(error) : resolve(setup))).on(
        "error",
        reject,
      );
    }).catch((error) => {
      throw new HandeyeError(
        `the display ${quote(name)} cannot be reached (${codeOf(error) ?? quote(messageOf(error), 100)}). Check DISPLAY and XAUTHORITY, or run handeye setup again from the desktop`,
      );
    });
    // The next call starts a new helper, which finds the display again or says that it is gone.
    client.client.on("end", () => process.exit(1));
    return new Display(client);
  }

  get client(): Client {
    return this.setup.client;
  }

  extension(name: string): Promise<Requester | undefined> {
    return this.ask<object>("require", name).then(
      (requests) => new Requester(requests),
      () => undefined,
    );
  }

  /** For a request of an extension that the package lacks. */
  sendRaw(opcode: number, request: number, body: Buffer, onReply?: ReplyHandlers): void {
    const { client } = this;
    const head = Buffer.from([opcode, request, 0, 0]);
    head.writeUInt16LE(1 + body.length / 4, 2);
    client.seq_num++;
    client.pack_stream.put(Buffer.concat([head, body]));
    if (onReply) client.replies[client.seq_num] = onReply;
    client.pack_stream.submit(onReply !== undefined);
  }

  askRaw(opcode: number, request: number, body: Buffer): Promise<RawReply> {
    return new Promise((resolve, reject) =>
      this.sendRaw(opcode, request, body, [
        (reply, detail) => ({ body: reply, detail }),
        (error, reply) => (error ? reject(error) : resolve(reply)),
      ]),
    );
  }

  /** Returns once the server has carried out all that was sent. */
  async flush(): Promise<void> {
    await this.ask("GetInputFocus");
  }

  atom(name: string): Promise<number> {
    const atom = this.atoms.get(name) ?? this.ask<number>("InternAtom", false, name);
    this.atoms.set(name, atom);
    return atom;
  }

  async bytes(window: number, property: string): Promise<Buffer> {
    return (await this.ask<{ data: Buffer }>("GetProperty", 0, window, await this.atom(property), 0, 0, 4096)).data;
  }

  async numbers(window: number, property: string): Promise<number[]> {
    const data = await this.bytes(window, property);
    return Array.from({ length: data.length >> 2 }, (_, i) => data.readUInt32LE(i * 4));
  }

  /** Which of these atoms a property lists. */
  async listed(window: number, property: string, names: string[]): Promise<string[]> {
    const [values, ...atoms] = await Promise.all([
      this.numbers(window, property),
      ...names.map((name) => this.atom(name)),
    ]);
    return names.filter((_, i) => values.includes(atoms[i] as number));
  }
}
