import { realpathSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { createUser } from "../support/handeye.ts";

test("the tests, the MCP server and the hub all run on Node 24", async () => {
  expect(process.version).toMatch(/^v24\./);
  const user = createUser();
  onTestFinished(user.dispose);
  const { call, transport } = await user.mcp();
  await call("list_targets");
  for (const pid of [transport.pid, user.hubPid()])
    expect(realpathSync(`/proc/${pid}/exe`)).toBe(realpathSync(process.execPath));
});
