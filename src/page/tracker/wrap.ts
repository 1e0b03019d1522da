// Proxies keep the name, length and native look of what they wrap, so the page sees no difference.

const { apply, construct } = Reflect;

type Around<Self> = (proceed: () => unknown, args: unknown[], self: Self) => unknown;

/** Wraps a method, and gives the way to undo that. `around` may change `args` before it calls `proceed`. */
export function wrapMethod<Self extends object>(
  owner: Self | undefined,
  name: string,
  around: Around<Self>,
): () => void {
  const methods = owner as Record<string, unknown> | undefined;
  const original = methods?.[name];
  if (!methods || typeof original !== "function") return () => {};
  const wrapped = new Proxy(original, {
    apply: (target, self, args) => around(() => apply(target, self, args), args, self),
  });
  methods[name] = wrapped;
  return () => {
    if (methods[name] === wrapped) methods[name] = original;
  };
}

/** Wraps a global class. `onCreated` sees each instance before the page can add listeners to it. */
export function wrapClass<Instance>(
  name: string,
  onCreated: (instance: Instance) => void,
  prepare?: (args: unknown[]) => void,
): void {
  const globals = globalThis as unknown as Record<string, new (...args: unknown[]) => object>;
  const original = globals[name];
  if (!original) return;
  const wrapped: typeof original = new Proxy(original, {
    construct(target, args, newTarget) {
      prepare?.(args);
      const instance = construct(target, args, newTarget === wrapped ? target : newTarget);
      onCreated(instance as Instance);
      return instance;
    },
  });
  original.prototype.constructor = wrapped;
  globals[name] = wrapped;
}

/** Replaces the callback in `args[0]` with one that calls `before` first. */
export function precede(args: unknown[], before: () => void): void {
  const callback = args[0];
  if (typeof callback !== "function") return;
  args[0] = function (this: unknown, ...values: unknown[]): unknown {
    before();
    return apply(callback, this, values);
  };
}

const { addEventListener } = EventTarget.prototype;

export function listenFirst(target: EventTarget, types: string[], listener: (event: Event) => void): void {
  for (const type of types) apply(addEventListener, target, [type, listener, { capture: true, passive: true }]);
}

export function wrapSetter<Self extends object>(
  owner: Self,
  name: string,
  after: (self: Self, value: unknown) => void,
): void {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  if (!descriptor?.set) return;
  descriptor.set = new Proxy(descriptor.set, {
    apply(target, self, args) {
      apply(target, self, args);
      after(self ?? owner, args[0]);
    },
  });
  Object.defineProperty(owner, name, descriptor);
}

/** Calls `onChange` when a property is set to something that it was not. */
export function wrapChange<Self extends object>(owner: Self, name: string, onChange: (self: Self) => void): void {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  const { get, set } = descriptor ?? {};
  if (!get || !set) return;
  const wrapped = new Proxy(set, {
    apply(target, self, args) {
      const before = apply(get, self, []);
      apply(target, self, args);
      if (apply(get, self, []) !== before) onChange(self);
    },
  });
  Object.defineProperty(owner, name, { ...descriptor, set: wrapped });
}

const windowListeners: [string[], (event: Event) => void][] = [];

export function listenOnWindow(types: string[], listener: (event: Event) => void): void {
  windowListeners.push([types, listener]);
  listenFirst(window, types, listener);
}

/** `document.open()` drops the window's listeners. Adding one that is still there does nothing. */
export function restoreWindowListeners(): void {
  for (const [types, listener] of windowListeners) listenFirst(window, types, listener);
}
