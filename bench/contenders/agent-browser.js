import { execFile } from "node:child_process";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { eventuallyGone } from "../processes.js";
import { BROWSER, BROWSER_FLAGS, connectMcp, findRef, installed, sandbox } from "./shared.js";

const BINARY = installed(`agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
// Its install script would do this, but also goes online, so it is not run.
chmodSync(BINARY, 0o755);

/** Its native command line, which is its fastest door. `snapshotFlags` picks a mode. */
export const agentBrowser = (name, snapshotFlags = []) => ({
  name,
  async start({ listsTools } = {}) {
    const box = sandbox();
    const env = {
      ...box.env,
      AGENT_BROWSER_EXECUTABLE_PATH: BROWSER,
      AGENT_BROWSER_ARGS: BROWSER_FLAGS.join(","),
      AGENT_BROWSER_SOCKET_DIR: box.home,
    };
    const mcp = listsTools ? await connectMcp(BINARY, ["mcp"], { ...box, env }) : undefined;
    const run = (args, input = "") =>
      new Promise((resolve) => {
        const done = (error, stdout, stderr) => resolve({ text: stdout + stderr, isError: Boolean(error) });
        execFile(BINARY, args, { env, cwd: box.cwd, maxBuffer: 2 ** 28 }, done)
          .stdin.on("error", () => {})
          .end(input);
      });
    const batch = (...commands) => run(["batch", "--bail"], JSON.stringify(commands));
    const pidFile = path.join(box.home, "default.pid");
    const pids = () => (existsSync(pidFile) ? [Number(readFileSync(pidFile, "utf8"))] : []);
    const toCommand = ({ verb, ref, text }) => [
      verb === "type" ? "fill" : verb,
      `@${ref}`,
      ...(text === undefined ? [] : [text]),
    ];
    return {
      cwd: box.cwd,
      toolList: mcp?.toolList,
      pids,
      ref: (text, wanted, nth) => findRef(text, /ref=(e\d+)/, wanted, nth),
      open: (url) => batch(["open", url], ["snapshot", ...snapshotFlags]),
      snapshot: () => run(["snapshot", ...snapshotFlags]),
      readAll: snapshotFlags.length === 0 ? () => run(["snapshot"]) : undefined,
      act: (steps) => batch(...steps.map(toCommand), ["snapshot", "--delta"]),
      async stop() {
        await mcp?.close();
        const [pid] = pids();
        if (pid) await run(["close"]).then(() => eventuallyGone(pid));
        box.remove();
      },
    };
  },
});
