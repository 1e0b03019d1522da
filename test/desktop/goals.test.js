import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { heard, useDesktop } from "../support/desk.ts";
import { following, startModels } from "../support/models.ts";
import { statusOf, stepsOf } from "../support/pilot.ts";

const env = {};
let models;
beforeAll(async () => {
  models = await startModels();
  Object.assign(env, models.jevEnv);
});
const desk = useDesktop(env);
beforeEach(() => models.reset());
afterAll(() => models.close());

test("a goal is pursued in a window, through its dialog, and replayed in the next", async () => {
  models.mind = following(
    [
      ["CLICK", "Yes"],
      ["TYPE_TEXT", "Name", "Zoë"],
      ["CLICK", "Terms"],
      ["CLICK", "Erase"],
    ],
    "erased",
  );
  for (const calls of [6, 1]) {
    models.requests.length = 0;
    const { child, reports } = await desk.workbench(undefined, ["clock"]);
    const reply = await desk.call("browse", { goal: "Enter Zoë, accept the terms and erase" });
    expect([statusOf(reply), stepsOf(reply).length, models.requests.length], reply.text).toEqual(["done", 4, calls]);
    await heard(reports, [["terms", true], "erased"]);
    expect(models.requests.map(({ raw }) => raw).join()).not.toContain("Password");
    child.kill();
    await expect.poll(async () => (await desk.call("list_targets")).text).not.toContain("Workbench");
  }
});

test("text that only OCR can read is offered, and a window can be extracted from", async () => {
  const { reports } = await desk.workbench();
  models.mind = following([["CLICK", "Launch"]], "Airborne");
  expect(statusOf(await desk.call("browse", { goal: "Launch" }))).toBe("done");
  await heard(reports, ["launch"]);
  models.reader = ({ page }) => JSON.stringify({ state: /Airborne/.exec(page.text)?.[0] });
  expect((await desk.call("extract", { schema: { state: "string" } })).text).toBe('{"state":"Airborne"}');
});
