/** Runs inside the sandbox, before the script. It gives `uiv` its shape; the hub does and checks all the work. */

import type { Answer, Setup } from "./messages.ts";

type Plain = Record<string, unknown>;
type Method = (...args: unknown[]) => unknown;

declare const __setup: string;
declare function __host(request: string, stack: string): string;

const setup: Setup = JSON.parse(__setup);

function encode(this: Plain, _key: string, value: unknown): unknown {
  if (value instanceof RegExp) return { source: value.source, flags: value.flags };
  if (value instanceof Error) return String(value);
  // The methods of a match are no arguments.
  return typeof value === "function" && Array.isArray(this) ? { code: String(value) } : value;
}

function withMethods(match: Plain): Plain {
  const { attributes, text, content, value, visible, enabled, checked } = match;
  const methods: Record<string, Method> = {
    getAttribute: (name) => (attributes as Plain)[name as string] ?? null,
    innerText: () => text,
    textContent: () => content,
    inputValue: () => value,
    isVisible: () => visible,
    isEnabled: () => enabled,
    isChecked: () => checked,
    click: () => call("match.click", []),
    fill: () => call("match.fill", []),
    scrollIntoViewIfNeeded: () => call("page.scrollIntoViewIfNeeded", [match]),
  };
  for (const [name, method] of attributes ? Object.entries(methods) : [])
    Object.defineProperty(match, name, { value: method });
  Object.freeze(match.rect);
  return Object.freeze(match);
}

const isMatch = (value: unknown): value is Plain =>
  typeof (value as Plain | null)?.handle === "number" && "scope" in (value as Plain);

function call(name: string, args: unknown[]): unknown {
  const answer: Answer = JSON.parse(__host(JSON.stringify([name, args], encode), new Error().stack ?? ""));
  if ("error" in answer) throw new Error(answer.error);
  const revive = (value: unknown): unknown => (isMatch(value) ? withMethods(value) : value);
  return Array.isArray(answer.value) ? answer.value.map(revive) : revive(answer.value);
}

/** A name that does not exist can still be called, so that the hub can say which was meant. */
function branch(path: string, members: Plain | Method): Plain {
  return new Proxy(members as Plain, {
    get(own, name) {
      if (name in own || typeof name === "symbol" || name === "then" || name === "toJSON") return own[name as string];
      return branch(`${path}${name}.`, (...args) => call(path + name, args));
    },
  });
}

const root: Plain = { args: setup.args, context: setup.context, main: true };
for (const name of setup.calls) {
  const parts = name.split(".");
  let owner = root;
  for (const [at, part] of parts.slice(0, -1).entries()) {
    if (!Object.hasOwn(owner, part)) owner[part] = branch(`${parts.slice(0, at + 1).join(".")}.`, {});
    owner = owner[part] as Plain;
  }
  owner[parts.at(-1) as string] = (...args: unknown[]): unknown => call(name, args);
}

root.download = (what: unknown, options: unknown): unknown => {
  if (typeof what !== "function") return call("download", [what, options]);
  call("download", [{ stage: "before" }, options]);
  what();
  return call("download", [{ stage: "after" }, options]);
};

// JSON cannot tell a fallback of undefined from none.
root.getVar = (name: unknown, ...fallback: unknown[]): unknown =>
  call("getVar", fallback.length > 0 ? [name, fallback] : [name]);

let timers: { id: number; due: number; run(): void }[] = [];
let lastTimer = 0;
const log = (...parts: unknown[]): unknown =>
  call("log", [
    parts
      .map((part) => (typeof part === "object" && !(part instanceof Error) ? JSON.stringify(part) : String(part)))
      .join(" "),
  ]);

Object.assign(globalThis, {
  uiv: branch("", root),
  console: { log, info: log, warn: log, error: log, debug: log },
  setTimeout(run: Method, ms = 0, ...args: unknown[]): number {
    timers.push({ id: ++lastTimer, due: Date.now() + ms, run: () => run(...args) });
    return lastTimer;
  },
  clearTimeout(id: number): void {
    timers = timers.filter((timer) => timer.id !== id);
  },
  __finish: (main: Promise<unknown>): unknown => main.then((value) => value === undefined || call("result", [value])),
  /** Says whether there was one. */
  __runTimer(): boolean {
    const timer = timers.sort((a, b) => a.due - b.due).shift();
    if (timer) call("sleep", [Math.max(0, timer.due - Date.now())]);
    timer?.run();
    return timer !== undefined;
  },
});
