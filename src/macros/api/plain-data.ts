/**
 * What JSON would keep of a value. Its source is sent to a page, whose `JSON` may be another, and whose arrays may all
 * have Prototype.js's `toJSON`, which makes them strings. So it names no global, and nothing outside itself.
 */
export function plainData(value: unknown): unknown {
  type Holder = { part: object; outer?: Holder };
  type Convertible = { toJSON?: unknown };
  const { isArray } = [].constructor as ArrayConstructor;
  const { keys } = {}.constructor as ObjectConstructor;

  const converted = (part: unknown): unknown => {
    const toJSON = typeof part === "object" && (part as Convertible | null)?.toJSON;
    const isGivenToAll = toJSON === ([] as Convertible).toJSON || toJSON === ({} as Convertible).toJSON;
    return typeof toJSON === "function" && !isGivenToAll ? (part as { toJSON(): unknown }).toJSON() : part;
  };
  const copy = (given: unknown, outer?: Holder): unknown => {
    const part = converted(given);
    if (typeof part === "function" || typeof part === "symbol") return undefined;
    if (typeof part === "bigint") throw "a BigInt cannot be returned; make it a string";
    if (typeof part === "number") return part * 0 === 0 ? part + 0 : null;
    if (typeof part !== "object" || part === null) return part;
    for (let holder = outer; holder; holder = holder.outer)
      if (holder.part === part) throw "a circular structure cannot be returned; pick the fields that you need";
    if (isArray(part)) {
      const list: unknown[] = [];
      for (let i = 0; i < part.length; i++) list[i] = copy(part[i], { part, outer }) ?? null;
      return list;
    }
    const fields: Record<string, unknown> = { __proto__: null };
    for (let names = keys(part), i = 0; i < names.length; i++) {
      const name = names[i] as keyof typeof part;
      const field = copy(part[name], { part, outer });
      if (field !== undefined) fields[name] = field;
    }
    return fields;
  };
  return copy(value);
}
