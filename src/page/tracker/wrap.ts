// Proxies keep the name, length and native look of what they wrap, so the page sees no difference. What the wrapped
// function throws reaches the page as it is, and what our own code throws does not.

import { listen, prototypeOf } from "../builtins/dom.ts";
import {
  apply,
  arrays,
  bare,
  construct,
  contained,
  defineProperty,
  each,
  get,
  getOwnPropertyDescriptor,
  proxyOf,
  set,
} from "../builtins/language.ts";

type Method = (...args: unknown[]) => unknown;

/** `proceed` calls the original, on the page's `this` unless it is given another. */
type Around<Self> = (proceed: (self?: object) => unknown, args: unknown[], self: Self) => unknown;

function wrapped<Self>(original: Method, around: Around<Self>): Method {
  return proxyOf(original, {
    apply(_original, self, args) {
      let state = "uncalled" as "uncalled" | "threw" | "returned";
      let result: unknown;
      const proceed = (receiver: unknown = self): unknown => {
        state = "threw";
        result = apply(original, receiver, args);
        state = "returned";
        return result;
      };
      try {
        return around(proceed, args, self);
      } catch (error) {
        if (state === "threw") throw error;
        return state === "returned" ? result : proceed();
      }
    },
  });
}

/**
 * Wraps a method, and gives the way to undo that; or nothing, if it is missing or frozen. `around` may change `args`
 * before it calls `proceed`.
 */
export function wrapMethod<Self extends object>(
  owner: Self | undefined,
  name: string,
  around: Around<Self>,
): (() => void) | undefined {
  const original: unknown = owner && get(owner, name);
  if (!owner || typeof original !== "function") return undefined;
  const method = wrapped(original as Method, around);
  if (!set(owner, name, method)) return undefined;
  return () => {
    if (get(owner, name) === method) set(owner, name, original);
  };
}

/** Wraps a global class. `onCreated` sees each instance before the page can add listeners to it. */
export function wrapClass<Instance>(
  name: string,
  onCreated: (instance: Instance) => void,
  prepare?: (args: unknown[]) => void,
): void {
  const prototype = prototypeOf(name);
  if (!prototype) return;
  const before = prepare && contained(prepare);
  const after = contained(onCreated);
  const standIn: Method = proxyOf(get(window, name) as Method, {
    construct(target, args, newTarget) {
      before?.(args);
      const instance = construct(target, args, newTarget === standIn ? target : newTarget);
      after(instance);
      return instance;
    },
  });
  if (set(window, name, standIn)) set(prototype, "constructor", standIn);
}

/** Replaces the callback in `args[0]` with one that calls `before` first. */
export function precede(args: unknown[], before: () => void): void {
  const callback = args[0];
  if (typeof callback !== "function") return;
  args[0] = function (this: unknown, ...values: unknown[]): unknown {
    try {
      before();
    } catch {
      // The page's callback runs whatever has become of ours.
    }
    return apply(callback, this, values);
  };
}

export function listenFirst(target: EventTarget, types: string[], listener: (event: Event) => void): void {
  each(types, (type) => listen(target, type, listener));
}

interface Accessor {
  get?: Method;
  set?: Method;
}

/** Wraps the getter or the setter of a property. `aroundWith` is given both originals. */
export function wrapAccessor<Self extends object>(
  owner: Self | undefined,
  name: string,
  part: keyof Accessor,
  aroundWith: (originals: Accessor) => Around<Self>,
): void {
  const accessor: Accessor = bare((owner && getOwnPropertyDescriptor(owner as object, name)) ?? {});
  const original = accessor[part];
  if (owner && original) defineProperty(owner, name, bare({ [part]: wrapped(original, aroundWith(accessor)) }));
}

export function wrapSetter<Self extends object>(
  owner: Self | undefined,
  name: string,
  after: (self: Self, value: unknown) => void,
): void {
  wrapAccessor(owner, name, "set", () => (proceed, args, self) => {
    proceed();
    after(self ?? owner, args[0]);
  });
}

/** Calls `onChange` when a property is set to something that it was not. */
export function wrapChange<Self extends object>(
  owner: Self | undefined,
  name: string,
  onChange: (self: Self) => void,
): void {
  wrapAccessor(owner, name, "set", ({ get: read }) => (proceed, _args, self) => {
    const before = apply(read as Method, self, []);
    proceed();
    if (apply(read as Method, self, []) !== before) onChange(self);
  });
}

const windowListeners: (() => void)[] = [];

export function listenOnWindow(types: string[], listener: (event: Event) => void): void {
  each(types, (type) => arrays.push(windowListeners, listen(window, type, listener)));
}

/** `document.open()` drops the window's listeners. Adding one that is still there does nothing. */
export function restoreWindowListeners(): void {
  each(windowListeners, (addAgain) => addAgain());
}
