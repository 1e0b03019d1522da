import { BROWSER, BROWSER_FLAGS, connectMcp, findRef, installed, sandbox, together } from "./shared.js";

export const devtools = {
  name: "Chrome DevTools MCP",
  async start() {
    const box = sandbox();
    const args = [
      installed(".bin/chrome-devtools-mcp"),
      ...[
        "--headless",
        "--isolated",
        "--executablePath",
        BROWSER,
        "--viewport",
        "1280x720",
        "--no-usage-statistics",
        "--no-performance-crux",
      ],
      ...BROWSER_FLAGS.map((flag) => `--chromeArg=${flag}`),
    ];
    const mcp = await connectMcp(process.execPath, args, box);
    const call = (tool, toolArgs) => mcp.call(tool, { pageId: 1, ...toolArgs });
    const one = ({ verb, ref: uid, text = "true" }) => {
      if (verb === "click" || verb === "hover") return call(verb, { uid, includeSnapshot: true });
      if (verb === "upload") return call("upload_file", { uid, filePaths: [text], includeSnapshot: true });
      return call("fill", { uid, value: text, includeSnapshot: true });
    };
    return {
      cwd: box.cwd,
      toolList: mcp.toolList,
      pids: () => [mcp.pid],
      ref: (text, name, nth) => findRef(text, /uid=(\S+)/, name, nth),
      open: async (url) => together(await call("navigate_page", { type: "url", url }), await call("take_snapshot")),
      snapshot: () => call("take_snapshot"),
      readAll: () => call("take_snapshot"),
      async act(steps) {
        const elements = steps.slice(0, -1).map(({ ref, text = "true" }) => ({ uid: ref, value: text }));
        return together(
          ...(elements.length > 0 ? [await call("fill_form", { elements })] : []),
          await one(steps.at(-1)),
        );
      },
      async stop() {
        await mcp.close();
        box.remove();
      },
    };
  },
};
