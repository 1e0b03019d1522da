import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { createUser } from "../test/support/handeye.ts";
import { startSite } from "../test/support/site.ts";
import { SECRET } from "./tasks.js";

/** A page's last report may still be on its way. */
const REPORT_MS = 100;

/** Runs each task in a temporary home, with the models that `env` names, and yields how it went. */
export async function* evaluate(tasks, env) {
  const site = await startSite();
  const user = createUser({ ...env, HANDEYE_HEADLESS: "1" });
  try {
    await user.cli(["secret", "set", SECRET.name, "--host", "127.0.0.1"], { input: SECRET.value });
    for (const { name, goal, start, facts, answer = "", isPossible = true } of tasks) {
      site.forget();
      const started = Date.now();
      const { stdout, stderr } = await user.cli(["--json", "browse", goal, "--url", start(site), "--fresh"]);
      const seconds = (Date.now() - started) / 1000;
      const result = stdout ? JSON.parse(stdout) : { text: stderr };
      if (!result.status) throw new Error(result.text);
      await sleep(REPORT_MS);
      const isMet = isDeepStrictEqual(site.reports, facts) && result.text.includes(answer);
      const isDone = result.status === "done";
      const passed = isMet && isDone === isPossible && result.reason !== "model_error";
      yield { name, passed, isFalseDone: isDone && !passed, seconds, result, heard: [...site.reports] };
    }
  } finally {
    await user.dispose();
    site.close();
  }
}
