import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { BROWSER, BROWSER_FLAGS, connectMcp, findRef, installed, sandbox, together } from "./shared.js";

const FIELD_TYPES = { type: "textbox", select: "combobox", check: "checkbox" };

export const playwright = (name, flags = []) => ({
  name,
  async start() {
    const box = sandbox();
    const config = path.join(box.home, "config.json");
    writeFileSync(config, JSON.stringify({ browser: { launchOptions: { args: BROWSER_FLAGS } } }));
    const args = [
      "--headless",
      "--isolated",
      "--executable-path",
      BROWSER,
      "--config",
      config,
      "--viewport-size",
      "1280x720",
      ...flags,
    ];
    const mcp = await connectMcp(process.execPath, [installed("@playwright/mcp/cli.js"), ...args], box);

    /** After an action it writes the snapshot to a file, which the agent must read to see the new state. */
    const call = async (tool, toolArgs) => {
      const reply = await mcp.call(tool, toolArgs);
      const file = /\[Snapshot\]\((.+?)\)/.exec(reply.text)?.[1];
      return file
        ? { ...reply, text: `${reply.text}\n${readFileSync(path.resolve(box.cwd, file), "utf8")}`, hasState: true }
        : reply;
    };
    const one = async ({ verb, ref: target, text }) => {
      if (verb === "type") return call("browser_type", { target, text });
      if (verb === "select") return call("browser_select_option", { target, values: [text] });
      if (verb === "check") return fill([{ verb, ref: target }]);
      if (verb === "upload")
        return together(await call("browser_click", { target }), await call("browser_file_upload", { paths: [text] }));
      return call(`browser_${verb}`, { target });
    };
    const fill = (steps) =>
      call("browser_fill_form", {
        fields: steps.map(({ verb, ref, text = "true" }) => ({
          target: ref,
          name: ref,
          type: FIELD_TYPES[verb],
          value: text,
        })),
      });

    return {
      cwd: box.cwd,
      toolList: mcp.toolList,
      pids: () => [mcp.pid],
      ref: (text, wanted, nth) => findRef(text, /\[ref=(\w+)\]/, wanted, nth),
      open: (url) => call("browser_navigate", { url }),
      snapshot: () => call("browser_snapshot"),
      readAll: () => call("browser_snapshot"),
      find: (text) => call("browser_find", { text }),
      async act(steps) {
        const fields = steps.slice(0, -1);
        const replies = [...(fields.length > 0 ? [await fill(fields)] : []), await one(steps.at(-1))];
        if (!replies.at(-1).hasState && !replies.at(-1).isError) replies.push(await call("browser_snapshot"));
        return together(...replies);
      },
      async stop() {
        await mcp.call("browser_close");
        await mcp.close();
        box.remove();
      },
    };
  },
});
