import { spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import type { Socket } from "node:net";
import { fileURLToPath } from "node:url";
import { codeOf, HandeyeError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { dial } from "./protocol.ts";

/** The build puts every chunk beside the hub's entry. */
const HUB_ENTRY = fileURLToPath(new URL("./hub.js", import.meta.url));

/** The hub outlives its starter and serves others, so it gets none of the starter's settings or keys. */
const SYSTEM_VARIABLES =
  /^(PATH|PATHEXT|HOME|USERPROFILE|SYSTEMROOT|SYSTEMDRIVE|TMPDIR|TEMP|TMP|LD_LIBRARY_PATH|NODE_EXTRA_CA_CERTS|ELECTRON_RUN_AS_NODE)$/i;

/** Under steady load, Node would otherwise let tens of megabytes of garbage pile up. */
const HEAP_FLAGS = ["--max-semi-space-size=8", "--heap-growing-percent=30"];

function startHub(home: string): Promise<void> {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new HandeyeError(
      `Handeye's home ${quote(home)} cannot be made (${codeOf(error)}). Set HANDEYE_HOME to a folder that you can write to.`,
    );
  }
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => SYSTEM_VARIABLES.test(name)));
  const hub = spawn(process.execPath, [...HEAP_FLAGS, HUB_ENTRY, home], {
    cwd: home,
    env,
    detached: true,
    windowsHide: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  return new Promise<void>((resolve, reject) => {
    const fail = (cause: string): void =>
      reject(
        new HandeyeError(
          `The hub did not start in ${quote(home)}: ${cause}. Check that folder, or set HANDEYE_HOME to another.`,
        ),
      );
    hub.on("message", ({ error }: { error?: string }) => (error ? fail(error) : resolve()));
    hub.on("error", (error) => fail(error.message));
    hub.on("exit", (status) => (status === 0 ? resolve() : fail(`it ended with status ${status}`)));
  }).finally(() => {
    if (hub.connected) hub.disconnect();
    hub.unref();
  });
}

/** Connects to the hub of this home, and starts one if none runs. Gives nothing if that one was just ending. */
export async function reachHub(home: string): Promise<Socket | undefined> {
  return (await dial(home)) ?? startHub(home).then(() => dial(home));
}
