import { isSameItem } from "../core/item.ts";
import type { UiNode } from "../core/node.ts";
import { fold } from "../core/search.ts";

/** Older numbers than this many are forgotten, which makes them refused and never rebound. */
const MAX_REMEMBERED = 200_000;

/** What a number was given to. */
export type Meaning = Pick<UiNode, "role" | "name" | "item" | "destination" | "near" | "cells"> & { key: string };

export function meansTheSame(meaning: Omit<Meaning, "key">, node: UiNode): boolean {
  return (
    meaning.role === node.role &&
    meaning.name === node.name &&
    meaning.destination === node.destination &&
    isSameItem(meaning.item, node.item)
  );
}

/** The numbers of one target. A number means one thing: an element that turns into another gets a new one. */
export class IdTable {
  private lastId = 0;
  private readonly meanings = new Map<number, Meaning>();
  private readonly latestByKey = new Map<string, number>();

  idFor(node: UiNode): number | undefined {
    const { key, role, name, item, destination, near, cells } = node;
    if (!node.actionable || key === undefined) return undefined;
    const known = this.latestByKey.get(key) ?? 0;
    const meaning = this.meanings.get(known);
    if (meaning && meansTheSame(meaning, node)) {
      // These may change under the same number, and a caller quotes them as last seen.
      Object.assign(meaning, { near, cells });
      return known;
    }

    const id = ++this.lastId;
    this.meanings.set(id, { key, role, name, item, destination, near, cells });
    this.latestByKey.set(key, id);
    this.forget(id - MAX_REMEMBERED);
    return id;
  }

  meaningOf(id: number): Meaning | undefined {
    return this.meanings.get(id);
  }

  hasTwin({ key, role, name, item }: Meaning): boolean {
    for (const other of this.meanings.values())
      if (other.name === name && other.role === role && other.key !== key && !isSameItem(other.item, item)) return true;
    return false;
  }

  hasNamed(role: string, name: string): boolean {
    const wanted = fold(name);
    for (const other of this.meanings.values())
      if (other.role === role && wanted && fold(other.name) === wanted) return true;
    return false;
  }

  continueAfter(earlier: IdTable): void {
    this.lastId = earlier.lastId;
  }

  wasGiven(id: number): boolean {
    return id >= 1 && id <= this.lastId;
  }

  forgetAll(): void {
    this.meanings.clear();
    this.latestByKey.clear();
  }

  private forget(id: number): void {
    const key = this.meanings.get(id)?.key;
    this.meanings.delete(id);
    if (key !== undefined && this.latestByKey.get(key) === id) this.latestByKey.delete(key);
  }
}
