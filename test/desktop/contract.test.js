import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { CASES, startContract } from "../contract/suite.js";
import { startDesktop, startSway } from "../support/desktop.js";
import { startDisplay } from "../support/processes.js";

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
