import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import type { Step } from "../core/step.ts";
import { HubConnection, stopHub } from "../hub/connection.ts";
import { readSettings } from "../hub/settings.ts";
import { DEMO_PAGE } from "./demo-page.ts";
import { EXIT } from "./output.ts";

const SCENES: [string, Step[]][] = [
  ["This button is dead. The click arrives, and nothing follows.", [{ do: "click", on: "Save for later" }]],
  ["This field keeps only six characters.", [{ do: "type", on: "Coupon", text: "WELCOME10" }]],
  [
    "One call fills in the form. The answer comes after a timer and a request, and is still in the reply.",
    [
      { do: "type", on: "Name", text: "Ada" },
      { do: "select", on: "Bread", text: "Rye" },
      { do: "check", on: "Sliced" },
      { do: "type", on: "Coupon", text: "" },
      { do: "click", on: "Place order" },
    ],
  ],
];

function bakery(orders: string[]): Server {
  return createServer(async (request, response) => {
    if (request.method !== "POST") return response.setHeader("content-type", "text/html").end(DEMO_PAGE);
    orders.push(await text(request));
    return response.end(`Order ${orders.length} is in the oven.`);
  });
}

/** Runs in a home of its own, so that it leaves nothing behind and disturbs no running work. */
export async function runDemo(): Promise<void> {
  const { browserPath, headless } = readSettings(process.env, process.cwd());
  const home = await mkdtemp(path.join(tmpdir(), "handeye-demo-"));
  const env = {
    ...process.env,
    HANDEYE_HOME: home,
    ...{ HANDEYE_CDP_URL: "", HANDEYE_EXTENSION: "", HANDEYE_PORT: "", HANDEYE_ALLOW_HOSTS: "" },
    HANDEYE_BROWSER: browserPath,
    HANDEYE_HEADLESS: headless?.toString(),
  };
  const orders: string[] = [];
  const server = bakery(orders).listen(0, "127.0.0.1");
  const hub = new HubConnection({ env });
  try {
    await once(server, "listening");
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
    const opened = await hub.call("open", { url });
    console.log(`> open ${url}\n${opened.text}`);
    if (!opened.isError) {
      for (const [caption, steps] of SCENES) {
        console.log(`\n# ${caption}\n> act ${JSON.stringify(steps)}\n${(await hub.call("act", { steps })).text}`);
      }
      console.log(`\n# What the bakery's server received: ${orders.join(", ") || "nothing"}`);
    }
    if (orders.length === 0) process.exitCode = EXIT.failed;
  } finally {
    await hub.close();
    await stopHub(env, process.cwd());
    server.close().closeAllConnections();
    await rm(home, { recursive: true, force: true, maxRetries: 5 });
  }
}
