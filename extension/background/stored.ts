/** What the extension keeps through a restart of the browser. */

import { DEFAULT_PORT, newNonce, type Pairing } from "../../src/core/extension.ts";

export interface Stored {
  version: 1;
  /** Tells this profile from every other. */
  instance: string;
  isOn: boolean;
  lastLabel?: string;
  /** Entered in the panel. It holds until `handeye setup` writes a file other than `over`. */
  entered?: Partial<Pairing> & { over: string };
}

export async function loadStored(): Promise<Stored> {
  const stored: Stored = {
    version: 1,
    instance: newNonce(),
    isOn: true,
    ...(await chrome.storage.local.get<Partial<Stored>>()),
  };
  await chrome.storage.local.set(stored);
  return stored;
}

export function store(stored: Stored, change: Partial<Stored>): Promise<void> {
  Object.assign(stored, change);
  return chrome.storage.local.set(change);
}

/** A packaged copy has none. */
function readPairingFile(): Promise<string> {
  return fetch(chrome.runtime.getURL("pairing.json"), { cache: "no-store" })
    .then((response) => response.text())
    .catch(() => "");
}

export async function readPairing({ entered }: Stored): Promise<{ port: number; secret?: string }> {
  const file = await readPairingFile();
  const { port = DEFAULT_PORT, secret } = entered?.over === file ? entered : JSON.parse(file || "{}");
  return { port, secret };
}

export async function enterPairing(stored: Stored, port: number, secret: string | undefined): Promise<void> {
  const entered = { port, secret: secret ?? (await readPairing(stored)).secret, over: await readPairingFile() };
  await store(stored, { entered });
}
