import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { useWeb } from "./web.ts";

/** What a macro has given as its result. Throws with the whole reply if it has failed. */
export function resultOf({ text, isError }) {
  if (isError || !/^ok in /m.test(text)) throw new Error(text);
  return JSON.parse(/^result (.*)/m.exec(text)?.[1] ?? "null");
}

export function put(file, content) {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}

/** Adds the ways to run a script to `useWeb` or `useDesktop`. */
export function withMacros(rig) {
  rig.script = (script, more) => rig.call("run_macro", { script, ...more });
  rig.value = async (script, args) => resultOf(await rig.script(script, { args }));
  rig.failure = async (script, more) => /^error: (.*)/m.exec((await rig.script(script, more)).text)?.[1];
  rig.inHome = (...parts) => path.join(rig.user.env.HOME, ".handeye", ...parts);
  return rig;
}

export const useMacros = (env) => withMacros(useWeb(env));
