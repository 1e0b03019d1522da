import { homedir } from "node:os";
import path from "node:path";

type Env = Record<string, string | undefined>;

export function homeFolder(env: Env): string {
  return env.HOME ?? env.USERPROFILE ?? homedir();
}

/** A path as a person types it, which may begin with `~`. */
export function absolute(given: string, from: string, env: Env): string {
  return path.resolve(
    from,
    given.replace(/^~(?=$|[\\/])/, () => homeFolder(env)),
  );
}
