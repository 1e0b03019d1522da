import { readFileSync } from "node:fs";
import path from "node:path";
import { CLI } from "../../test/support/handeye.ts";
import { eventuallyGone } from "../processes.js";
import { BROWSER, connectMcp, findRef, sandbox, together } from "./shared.js";

export const handeye = {
  name: "Handeye",
  async start() {
    const box = sandbox();
    const mcp = await connectMcp(process.execPath, [CLI, "mcp"], {
      ...box,
      env: { ...box.env, HANDEYE_BROWSER: BROWSER },
    });
    const hubPid = () => JSON.parse(readFileSync(path.join(box.home, ".handeye", "hub.json"), "utf8")).pid;
    const toStep = ({ verb, ref, text }) => ({ do: verb, on: ref, text });
    let hasOpened = false;
    return {
      cwd: box.cwd,
      toolList: mcp.toolList,
      pids: () => (hasOpened ? [mcp.pid, hubPid()] : []),
      ref: (text, name, nth) => findRef(text, /\[(\d+)\]/, name, nth),
      open(url) {
        hasOpened = true;
        return mcp.call("open", { url });
      },
      snapshot: () => mcp.call("snapshot"),
      find: (find) => mcp.call("snapshot", { find }),
      scrollTo: (url) => mcp.call("act", { steps: [{ do: "goto", text: url }], look: "none" }),
      async readAll() {
        const pages = [await mcp.call("snapshot", { full: true })];
        const count = Number(/\(page 1 of (\d+)/.exec(pages[0].text)?.[1] ?? 1);
        for (let page = 2; page <= count; page++) pages.push(await mcp.call("snapshot", { full: true, page }));
        return together(...pages);
      },
      act: (steps) => mcp.call("act", { steps: steps.map(toStep) }),
      async stop() {
        const pid = hasOpened && hubPid();
        await mcp.close();
        if (pid) {
          process.kill(pid);
          await eventuallyGone(pid);
        }
        box.remove();
      },
    };
  },
};
