/** The protocol's own example servers. What a picture shows is read from its pixels. */

import { readFileSync } from "node:fs";
import { hostname } from "node:os";
import path from "node:path";
import { PNG } from "pngjs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createUser, verdicts } from "../support/handeye.ts";
import { exampleFolder } from "../support/mcp-server.ts";
import { eventually, processesWith } from "../support/processes.ts";
import { click, type } from "../support/web.ts";

const EXAMPLES = [
  ["basic-vanillajs", "get-time", /button "Get Server Time"/, /Server Time: ?\d{4}-/],
  ["basic-vue", "get-time", /button "Get Server Time"/, /Server Time: ?\d{4}-/],
  [
    "scenario-modeler",
    "get-scenario-data",
    /options .*Bootstrapped[\s\S]*\$63\.4K/,
    /Scenario Modeler[\s\S]*Total Revenue/,
  ],
  ["system-monitor", "get-system-info", new RegExp(`"${hostname()}"`), /System Monitor[\s\S]*linux/],
];

let user;
let agent;
beforeAll(async () => {
  user = createUser();
  agent = await user.mcp();
  for (const [name] of EXAMPLES)
    await user.cli([
      "client",
      "connect",
      name,
      "--",
      process.execPath,
      path.join(exampleFolder(name), "index.js"),
      "--stdio",
      user.root,
    ]);
});
afterAll(() => user.dispose());

function brightnessOf({ data }) {
  return data.reduce((sum, value, at) => (at % 4 === 1 ? sum + value : sum), 0) / (data.length / 4);
}

test.each(EXAMPLES)("%s is rendered, light and dark", async (server, tool, inSnapshot, inPicture) => {
  const { text, images, isError } = await agent.call("render_app", { server, tool });
  expect([isError, text]).toEqual([false, expect.stringMatching(inSnapshot)]);
  expect(text).not.toContain("problem:");
  expect(brightnessOf(PNG.sync.read(Buffer.from(images[0].data, "base64")))).toBeGreaterThan(180);

  const dark = await user.cli(["client", server, "screenshot", "--tool", tool, "--theme", "dark"]);
  expect(dark.stdout).toMatch(new RegExp(`^${user.cwd}/${tool}-[\\dTZ-]+\\.png$`));
  expect(brightnessOf(PNG.sync.read(readFileSync(dark.stdout)))).toBeLessThan(70);

  const picture = await agent
    .open(`data:text/html,<img src="data:image/png;base64,${images[0].data}">`)
    .then(() => agent.call("snapshot", { channel: "ocr" }));
  expect(picture.text.replace(/"\n\[\d+\] text "/g, " ")).toMatch(inPicture);
});

test.each(["basic-vanillajs", "basic-vue"])("in %s, a button calls back to the server", async (server) => {
  const timeIn = ({ text }) => Date.parse(/\d{4}-\d\d-\d\dT[\d:.]+Z/.exec(text)[0]);
  await agent.call("render_app", { server, tool: "get-time" });
  const before = Date.now();
  const reply = await agent.act(click("Get Server Time"));
  expect(reply.text).toContain("changed\nnote: the view called get-time {}: ok");
  expect(timeIn(reply)).toBeGreaterThanOrEqual(before);
  const sent = await agent.act(click("Send Message"), click("Send Log"), click("Open Link"));
  expect(verdicts(sent)).toEqual(["changed", "changed", "changed"]);
  expect(sent.text).toMatch(/sent the message "This is message text\."[\s\S]*which is not followed/);
});

test("a slider of the modeler changes its figures", async () => {
  const { text } = await agent.call("render_app", { server: "scenario-modeler", tool: "get-scenario-data" });
  const reply = await agent.act(type(/\[(\d+)\] slider/.exec(text)[1], "100000"));
  expect(reply.text).toMatch(/matched[\s\S]*\$127K/);
});

test("a view's server ends with it, and with Handeye", async () => {
  await agent.call("close", { all: true });
  await eventually(() => expect(processesWith("--stdio", user.root)).toHaveLength(EXAMPLES.length));
  await user.cli(["stop"]);
  await eventually(() => expect(processesWith(user.root)).toEqual([]));
});
