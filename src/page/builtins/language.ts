/**
 * JavaScript's built-ins, as they were before the page's scripts. A page may shadow any global, and replace, extend or
 * freeze any prototype, so code in its world reaches them only through this folder. `test/page` holds it to that.
 */

export const { apply, construct, defineProperty, get, getOwnPropertyDescriptor, getPrototypeOf, set } =
  globalThis.Reflect;
export const { keys } = globalThis.Object;
export const { isArray } = globalThis.Array;
export const { max } = globalThis.Math;
export const { parse: fromJson } = globalThis.JSON;
export const TO_STRING_TAG = globalThis.Symbol.toStringTag;
export const { Number: toNumber, String: toText } = globalThis;
const { stringify } = globalThis.JSON;
const { Proxy: NativeProxy, WeakMap: NativeWeakMap } = globalThis;

export const nothing = (): undefined => undefined;

/** A copy that inherits nothing, for whoever would take a page's additions to `Object.prototype` for its fields. */
export const bare = <Fields extends object>(fields: Fields): Fields => ({ __proto__: null, ...fields });

/** In place of a `Map`, which a page that ran before us may have replaced for good. */
export type Table<Value> = Record<string | number, Value>;

export const newTable = <Value>(): Table<Value> => bare({});

export function isEmpty(table: Table<unknown>): boolean {
  for (const _key in table) return false;
  return true;
}

/** In place of `for…of` and spreading, which call the array's iterator. */
export function each<Item>(list: readonly Item[], visit: (item: Item) => void): void {
  for (let i = 0; i < list.length; i++) visit(list[i] as Item);
}

export function map<Item, Result>(list: readonly Item[], convert: (item: Item) => Result): Result[] {
  const results: Result[] = [];
  for (let i = 0; i < list.length; i++) results[i] = convert(list[i] as Item);
  return results;
}

export const valuesOf = <Value>(table: Table<Value>): Value[] => map(keys(table), (key) => table[key] as Value);

/** The property as `owner` has or inherits it. */
export function descriptorOf(owner: object | undefined, name: PropertyKey): PropertyDescriptor | undefined {
  for (let holder: object | null | undefined = owner; holder; holder = getPrototypeOf(holder)) {
    const descriptor = getOwnPropertyDescriptor(holder, name);
    if (descriptor) return bare(descriptor);
  }
  return undefined;
}

function take(owner: object | undefined, part: "get" | "value", names: PropertyKey[]): unknown {
  const taken: Record<PropertyKey, unknown> = {};
  each(names, (name) => {
    const original: unknown = get(descriptorOf(owner, name) ?? newTable(), part);
    const value =
      typeof original === "function" ? (self: unknown, ...args: unknown[]) => apply(original, self, args) : nothing;
    defineProperty(taken, name, bare({ value, enumerable: true }));
  });
  return taken;
}

// With `as`, a key is ours, and no longer the declaration of the built-in that the test looks for.
type Methods<Self, Name extends keyof Self> = {
  [Key in Name as `${Key & string}`]: Self[Key] extends (...args: infer Args) => infer Result
    ? (self: Self, ...args: Args) => Result
    : never;
};

/** Takes methods now, to be called later as `taken.name(self, …)`. One that is missing does nothing. */
export function takeMethods<Self, Name extends keyof Self>(
  owner: Self | undefined,
  ...names: Name[]
): Methods<Self, Name> {
  return take(owner as object | undefined, "value", names) as Methods<Self, Name>;
}

type Getters<Self, Name extends keyof Self> = { [Key in Name as `${Key & string}`]: (self: Self) => Self[Key] };

/** The same for getters. */
export function takeGetters<Self extends object, Name extends keyof Self>(
  owner: Self | undefined,
  ...names: Name[]
): Getters<Self, Name> {
  return take(owner, "get", names) as Getters<Self, Name>;
}

/** Not `map` or `slice`, which ask the array for its constructor. */
export const arrays = takeMethods([] as unknown[], "includes", "join", "push", "shift", "sort");

/** No method that takes a regular expression: to run one changes the `RegExp.$1` that the page may be about to read. */
export const strings = takeMethods(
  globalThis.Object("") as string,
  "charCodeAt",
  "includes",
  "indexOf",
  "slice",
  "startsWith",
  "toLowerCase",
  "toUpperCase",
);

export const promises = takeMethods((async (): Promise<unknown> => undefined)(), "then");

const { isPrototypeOf: isAncestor } = takeMethods(globalThis.Object.prototype, "isPrototypeOf");

/** In place of `instanceof`. */
export function inherits<Kind extends object>(value: unknown, prototype: Kind | undefined): value is Kind {
  return prototype !== undefined && isAncestor(prototype, value as object);
}

const weakMaps = takeMethods(new NativeWeakMap<object, unknown>(), "get", "set");

export class WeakTable<Key extends object, Value> {
  readonly #entries = new NativeWeakMap<object, unknown>();

  get(key: Key): Value | undefined {
    return weakMaps.get(this.#entries, key) as Value | undefined;
  }

  set(key: Key, value: Value | undefined): void {
    weakMaps.set(this.#entries, key, value);
  }
}

export function proxyOf<Target extends object>(target: Target, traps: ProxyHandler<Target>): Target {
  return new NativeProxy(target, bare(traps));
}

/** For plain data. `JSON.stringify` would call the `toJSON` that Prototype.js gives to every array. */
export function toJson(data: unknown): string {
  if (typeof data !== "object" || data === null) return stringify(data) ?? "null";
  if (isArray(data)) return `[${arrays.join(map(data, toJson), ",")}]`;
  let fields = "";
  each(keys(data), (key) => {
    const value: unknown = get(data, key);
    if (value !== undefined) fields += `${fields && ","}${stringify(key)}:${toJson(value)}`;
  });
  return `{${fields}}`;
}

/** For our code that the browser or the page calls: what that throws would count as an error of the page. */
export function contained<Args extends unknown[]>(work: (...args: Args) => unknown): (...args: Args) => void {
  return (...args) => {
    try {
      apply(work, undefined, args);
    } catch {
      // The agent also compares the screen, so an effect that is missed here still counts.
    }
  };
}
