import * as lockfile from "proper-lockfile";
import { WriteFailed } from "./whole-file.ts";

// Node ignores this signal, so that a write past `ulimit -f` is an error. The library would end the process on it.
process.on("SIGXFSZ", () => {});

const RETRIES = { retries: 400, minTimeout: 10, maxTimeout: 50 };

/** Keeps other processes of Handeye from changing a file. Gives the function that unlocks it. */
export function lock(file: string, options?: Pick<lockfile.LockOptions, "stale">): Promise<() => Promise<void>> {
  return lockfile
    .lock(file, { realpath: false, retries: RETRIES, ...options })
    .catch((error) => Promise.reject(new WriteFailed(file, error)));
}
