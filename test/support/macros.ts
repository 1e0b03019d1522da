import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Agent, Arguments, Env, Reply, User } from "./handeye.ts";
import { useWeb } from "./web.ts";

interface Macros {
  script(script: string, more?: Arguments): Promise<Reply>;
  value(script: string, args?: unknown): Promise<unknown>;
  failure(script: string, more?: Arguments): Promise<string | undefined>;
  inHome(...parts: string[]): string;
}

/** What a macro has given as its result. Throws with the whole reply if it has failed. */
export function resultOf({ text, isError }: Pick<Reply, "text" | "isError">): unknown {
  if (isError || !/^ok in /m.test(text)) throw new Error(text);
  return JSON.parse(/^result (.*)/m.exec(text)?.[1] ?? "null");
}

export function put(file: string, content: string | Uint8Array) {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}

/** Adds the ways to run a script to `useWeb` or `useDesktop`. */
export function withMacros<Rig extends Pick<Agent, "call"> & { user: User }>(rig: Rig): Rig & Macros {
  const macros: Macros = {
    script: (script, more) => rig.call("run_macro", { script, ...more }),
    value: async (script, args) => resultOf(await macros.script(script, { args })),
    failure: async (script, more) => /^error: (.*)/m.exec((await macros.script(script, more)).text)?.[1],
    inHome: (...parts) => path.join(rig.user.env.HOME, ".handeye", ...parts),
  };
  return Object.assign(rig, macros);
}

export const useMacros = (env?: Env) => withMacros(useWeb(env));
