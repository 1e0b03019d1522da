/**
 * XKB's GetMap and SetMap, which the `x11` package lacks. The core protocol changes scattered keys one at a time, and
 * every application then reloads the layout once for each: Openbox took 18 s to get over 300 characters.
 */

import type { Display } from "./display.ts";

export const CORE_KEYBOARD = 0x100;
export const NO_KEYSYM = 0;

const [GET_MAP, SET_MAP] = [8, 9];
const KEY_SYMS = 2;
const TWO_LEVELS = 1;
/** Where the keys start in the reply, whose first 8 bytes the package takes off. */
const KEYS_AT = 32;
const KEY_HEAD = 8;

function rowFor(keysym: number): Buffer {
  if (keysym === NO_KEYSYM) return Buffer.alloc(KEY_HEAD);
  const row = Buffer.from([TWO_LEVELS, 0, 0, 0, 1, 2, 2, 0, ...Array(8).fill(0)]);
  for (const level of [0, 1]) row.writeUInt32LE(keysym, KEY_HEAD + level * 4);
  return row;
}

/** Puts keysyms on keys, by their codes, in one change. The keys between them are written back as they were. */
export async function putOnKeys(display: Display, opcode: number, keysyms: Map<number, number>): Promise<void> {
  const first = Math.min(...keysyms.keys());
  const count = Math.max(...keysyms.keys()) - first + 1;

  const question = Buffer.alloc(24);
  question.writeUInt16LE(CORE_KEYBOARD, 0);
  question.writeUInt16LE(KEY_SYMS, 4);
  question.set([first, count], 8);
  const { body, detail: device } = await display.askRaw(opcode, GET_MAP, question);

  const rows: Buffer[] = [];
  for (let at = KEYS_AT; rows.length < count; ) {
    const end = at + KEY_HEAD + body.readUInt16LE(at + 6) * 4;
    const keysym = keysyms.get(first + rows.length);
    rows.push(keysym === undefined ? body.subarray(at, end) : rowFor(keysym));
    at = end;
  }
  const keys = Buffer.concat(rows);

  const change = Buffer.alloc(32);
  // Named as the core keyboard, each real keyboard would get these rows too, whatever its own layout.
  change.writeUInt16LE(device, 0);
  change.writeUInt16LE(KEY_SYMS, 2);
  change.set([display.setup.min_keycode, display.setup.max_keycode, 0, 0, first, count], 6);
  change.writeUInt16LE((keys.length - count * KEY_HEAD) / 4, 12);
  display.sendRaw(opcode, SET_MAP, Buffer.concat([change, keys]));
}
