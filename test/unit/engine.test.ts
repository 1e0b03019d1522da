import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, test } from "vitest";
import { DeliveryUnknown } from "../../src/core/errors.ts";
import type { UiNode } from "../../src/core/node.ts";
import type { Identity, Provider, Surface } from "../../src/core/surface.ts";
import { Engine } from "../../src/engine/engine.ts";
import { readSettings } from "../../src/hub/settings.ts";
import { Runner } from "../../src/tools/runner.ts";

/** A surface with no browser, URL, pixels or change signal: the least that the engine may rely on. */
function lampWindow() {
  const lamp = { isOn: false, clicks: 0, losesInput: false };
  const nodes = (): UiNode[] => [
    { key: "switch", role: "switch", name: "Lamp", actionable: true, states: lamp.isOn ? ["checked"] : undefined },
    { role: "text", name: lamp.isOn ? "Bright" : "Dark" },
  ];
  const identity: Identity = { kind: "window", title: "Lamp" };
  const surface: Surface = {
    ended: undefined,
    describe: () => identity,
    observe: async () => ({ ...identity, document: "only", nodes: nodes(), omissions: [] }),
    reveal: async () => nodes()[0],
    close: async () => undefined,
    takeNotes: () => [],
    async perform() {
      lamp.clicks++;
      if (lamp.losesInput) throw new DeliveryUnknown("the window did not answer");
      lamp.isOn = !lamp.isOn;
      return { channel: "tree", effects: [{ kind: "state" }], node: nodes()[0], pending: [] };
    },
  };
  const provider: Provider = {
    kind: "window",
    candidates: async () => [{ handle: "lamp", identity, bind: async () => surface, release: async () => {} }],
    channels: async () => [],
    dispose: async () => {},
  };
  const runner = new Runner(new Engine([provider]).addClient(), () => {});
  const home = path.join(tmpdir(), `handeye-none-${randomUUID()}`);
  const settings = readSettings({ HANDEYE_HOME: home, HANDEYE_TIMEOUT_MS: "500", HANDEYE_DESKTOP: "windows" }, home);
  const deaf = { onProgress() {}, onStep() {}, onBrowser() {}, onBrowserWindow() {}, onEnd() {} };
  const call = async (tool: string, args?: unknown) =>
    (await runner.call({ tool, args, settings }, new AbortController(), deaf)).text;
  return { lamp, call };
}

test("the same tools, lines and verdicts serve a surface that is no browser", async () => {
  const { lamp, call } = lampWindow();
  expect(await call("open", { target: "Lamp" })).toBe('[w1] window "Lamp"\n[1] switch "Lamp"\n"Dark"');
  expect(await call("act", { steps: [{ do: "check", on: "Lamp" }] })).toBe(
    '1. check [1]: matched\n~ [1] switch "Lamp" checked\n+ "Bright"\n- "Dark"',
  );
  expect(lamp.isOn).toBe(true);
  expect(await call("screenshot")).toContain("has no pixels");
});

test("input whose delivery is unknown is said to be so, and is not sent again", async () => {
  const { lamp, call } = lampWindow();
  await call("open", { target: "w1" });
  lamp.losesInput = true;
  const steps = [
    { do: "click", on: 1 },
    { do: "click", on: 1 },
  ];
  expect(await call("act", { steps })).toBe(
    "1. click [1]: failed (delivery unknown: the window did not answer)\n2. click [1]: skipped",
  );
  expect(lamp.clicks).toBe(1);
});
