import { spawnSync } from "node:child_process";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { CASES, startContract } from "../contract/suite.js";
import { startDesktop, startSway } from "../support/desktop.ts";
import { startDisplay } from "../support/processes.ts";

async function nestedSway() {
  const display = await startDisplay();
  const sway = await startSway({ insideOf: display.name });
  return { ...sway, stop: () => sway.stop().then(display.stop) };
}

/** `lacks` gives the words with which the back end must refuse what it cannot do. */
const BACK_ENDS = [
  { name: "X11 and AT-SPI", start: startDesktop },
  { name: "X11 and the xa11y adapter", start: startDesktop, env: { HANDEYE_DESKTOP_BACKEND: "xa11y" } },
  { name: "headless sway", start: startSway, lacks: { mouse: /has no mouse/ } },
  { name: "sway with a mouse", start: nestedSway },
  {
    name: "Wayland, with a compositor that tells nothing",
    start: nestedSway,
    env: { SWAYSOCK: "" },
    lacks: Object.fromEntries(
      ["pictures", "mouse", "closing"].map((what) => [what, /compositor does not let programs/]),
    ),
  },
];

describe.each(BACK_ENDS)("$name", ({ start, env, lacks = {} }) => {
  let desktop;
  let contract;
  beforeAll(async () => {
    desktop = await start();
    contract = startContract({ ...desktop.env, ...env });
  });
  afterAll(async () => {
    await contract.stop();
    await desktop.stop();
  });

  for (const { name, needs, run } of CASES) {
    if (lacks[needs]) test(`says that it cannot: ${name}`, () => expect(run(contract)).rejects.toThrow(lacks[needs]));
    else test(name, () => run(contract));
  }
});

test("on Wayland a macro pastes, but types beside a picture on the clipboard", async () => {
  const desktop = await startSway();
  const contract = startContract(desktop.env);
  onTestFinished(() => contract.stop().finally(desktop.stop));
  await CASES[0].run(contract);
  const paste = () =>
    contract.attempt("run_macro", { script: `uiv.desktop.keyboard.insertText("Pasted", { settle: 200 })` });
  await paste();
  expect((await contract.call("snapshot")).text).toContain("Pasted");
  desktop.start("wl-copy", ["--foreground", "--type", "image/png", "pixels"]);
  const held = () => String(spawnSync("wl-paste", ["--type", "image/png"], { env: desktop.env }).stdout);
  await expect.poll(held).toBe("pixels");
  expect((await paste()).text).toMatch(/the text is typed[\s\S]*"PastedPasted/);
  expect(held()).toBe("pixels");
});
