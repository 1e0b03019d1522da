/** Serves the hub's calls to the agent. An extension may run no source from outside, so each is known by its text. */

import type { Protocol } from "devtools-protocol";
import { REMOTE } from "../../../src/page/remote.ts";

type Remote = Partial<Protocol.Runtime.RemoteObject>;

interface Agent {
  call(...args: unknown[]): Promise<string>;
  elementOf(key: unknown): Element;
}

export const agent = (): Agent => (globalThis as unknown as { handeye: Agent }).handeye;

const objects = new Map<string, Element>();
let lastId = 0;

export function lend(element: Element): number {
  objects.set(String(++lastId), element);
  return lastId;
}

/** The background script puts the document's id before ours. */
const ownPart = (objectId: string): string => objectId.split(" ")[1] as string;

export const objectOf = (objectId: string): Element => objects.get(ownPart(objectId)) as Element;

export function release(objectId: string): void {
  objects.delete(ownPart(objectId));
}

export async function run(source: string, given: Protocol.Runtime.CallArgument[]): Promise<Remote> {
  const args = given.map(({ value, objectId }) => (objectId ? objectOf(objectId) : value));
  if (source === REMOTE.call) return { value: await agent().call(...args) };
  if (source === REMOTE.callOn) return { value: await agent().call(args[0], [args[1], ...args[2]]) };
  if (source === REMOTE.elementOf) return { objectId: String(lend(agent().elementOf(args[0]))) };
  return source === REMOTE.hasAgent ? { value: true } : {};
}
