import { expect, onTestFinished, test } from "vitest";
import { useDesktop } from "../support/desk.ts";
import { panelOf } from "../support/panel.ts";
import { pair, startUsersBrowser } from "../support/users-browser.ts";
import { press } from "../support/web.ts";

const desk = useDesktop();

test("STOP holds for the browser's window, and for no other", async () => {
  await pair(desk.user);
  await desk.user.cli(["start"]);
  const browser = await startUsersBrowser(desk.user, "chrome", { display: desk.env.DISPLAY, isSteered: true });
  onTestFinished(() => browser.stop());
  await browser.connected();
  const panel = await panelOf(browser);
  await desk.take("about:blank");

  await panel.press("STOP");
  await expect.poll(async () => (await desk.act(press("F6"))).text).toContain("has stopped agents");
  await desk.workbench();
  expect((await desk.call("open", { target: "Handeye - Chromium" })).text).toContain("has stopped agents");

  await panel.press("Switch on");
  await desk.take("about:blank");
});
