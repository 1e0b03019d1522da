/** The part of the `x11` package that we use. Its requests are called by name, through `Display`. */
declare module "x11" {
  import type { EventEmitter } from "node:events";

  export interface RawReply {
    body: Buffer;
    detail: number;
  }

  export type ReplyHandlers = [
    unpack: (body: Buffer, detail: number) => RawReply,
    done: (error: Error | undefined, reply: RawReply) => void,
  ];

  export interface Client extends EventEmitter {
    AllocID(): number;
    seq_num: number;
    pack_stream: { put(bytes: Buffer): void; submit(expectsReply: boolean): void };
    replies: Record<number, ReplyHandlers>;
  }

  export interface Setup {
    client: Client;
    screen: { root: number }[];
    min_keycode: number;
    max_keycode: number;
  }

  export function createClient(
    options: { display: string; shm: false },
    done: (error: Error | undefined, setup: Setup) => void,
  ): Client;
}
