import { mkdirSync } from "node:fs";
import type { Socket } from "node:net";
import { fileURLToPath } from "node:url";
import { codeOf, HandeyeError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { spawnOrphan } from "./orphan.ts";
import { dial, receive, type StartReport } from "./protocol.ts";

/** The build puts every chunk beside the hub's entry. */
const HUB_ENTRY = fileURLToPath(new URL("./hub.js", import.meta.url));

/** The hub outlives its starter and serves others, so it gets none of the starter's settings or keys. */
const SYSTEM_VARIABLES =
  /^(PATH|PATHEXT|HOME|USERPROFILE|SYSTEMROOT|SYSTEMDRIVE|TMPDIR|TEMP|TMP|LD_LIBRARY_PATH|NODE_EXTRA_CA_CERTS|ELECTRON_RUN_AS_NODE)$/i;

/** Under steady load, Node would otherwise let tens of megabytes of garbage pile up. */
const HEAP_FLAGS = ["--max-semi-space-size=8", "--heap-growing-percent=30"];

async function startHub(home: string): Promise<void> {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new HandeyeError(
      `Handeye's home ${quote(home)} cannot be made (${codeOf(error)}). Set HANDEYE_HOME to a folder that you can write to.`,
    );
  }
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => SYSTEM_VARIABLES.test(name)));
  const launcher = spawnOrphan([...HEAP_FLAGS, HUB_ENTRY, home], { cwd: home, env });
  const { error } = await new Promise<StartReport>((resolve) => {
    receive(launcher.stdout, resolve);
    launcher.stdout.on("close", () => resolve({ error: "it ended before it was ready" }));
    launcher.on("error", ({ message }) => resolve({ error: message }));
  });
  launcher.stdout.destroy();
  if (error)
    throw new HandeyeError(
      `The hub did not start in ${quote(home)}: ${error.replace(/\.$/, "")}. Check that folder, or set HANDEYE_HOME to another.`,
    );
}

/** Connects to the hub of this home, and starts one if none runs. Gives nothing if that one was just ending. */
export async function reachHub(home: string): Promise<Socket | undefined> {
  return (await dial(home)) ?? startHub(home).then(() => dial(home));
}
