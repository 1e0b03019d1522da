import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const FILES = { "": ["index.html", "text/html"], "page.js": ["page.js", "text/javascript"] };

/** Serves the web UI and gives its address, whose random path keeps other users and sites out. */
export async function serveWebUi(workspace, actions) {
  const base = `/${randomBytes(12).toString("hex")}/`;
  const view = () => ({
    route: workspace.route,
    folder: workspace.store.folder,
    sessions: workspace.list(),
    current: workspace.current,
    isReplying: workspace.reply !== undefined,
    question: workspace.question?.text,
  });

  function stream(response) {
    const push = () => response.write(`data: ${JSON.stringify(view())}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" }).on("close", () => workspace.off("change", push));
    workspace.on("change", push);
    push();
  }

  function perform({ action, args }) {
    if (action === "answer") return workspace.question?.answer(args.isYes === true);
    const availability = actions[action].available?.() ?? true;
    if (availability !== true) throw new Error(availability);
    return actions[action].run(args);
  }

  const server = createServer(async (request, response) => {
    const name = request.url.startsWith(base) ? request.url.slice(base.length) : undefined;
    try {
      if (name === "events") stream(response);
      else if (name === "do") response.end(JSON.stringify(perform(await json(request))));
      else if (Object.hasOwn(FILES, name)) {
        const [file, type] = FILES[name];
        response.setHeader("content-type", type).end(readFileSync(new URL(file, import.meta.url)));
      } else response.writeHead(404).end();
    } catch (error) {
      response.writeHead(400, { "content-type": "text/plain" }).end(error.message);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}${base}`;
}
