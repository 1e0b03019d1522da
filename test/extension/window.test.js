import { expect, onTestFinished, test } from "vitest";
import { heard, useDesktop } from "../support/desk.ts";
import { resultOf } from "../support/macros.ts";
import { panelOf } from "../support/panel.ts";
import { startSite } from "../support/site.ts";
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

test("STOP ends and refuses work on the whole screen", async () => {
  const site = await startSite();
  onTestFinished(() => site.close());
  await pair(desk.user);
  await desk.user.cli(["start"]);
  const browser = await startUsersBrowser(desk.user, "chrome", { display: desk.env.DISPLAY, isSteered: true });
  onTestFinished(() => browser.stop());
  await browser.connected();
  const panel = await panelOf(browser);
  const agent = await desk.user.mcp({ env: { HANDEYE_DESKTOP: "full" } });
  await agent.call("open", {
    browser: "chrome",
    url: site.page(`<button style="position: fixed; inset: 0" onclick="report('sent')">Send money</button>`),
  });
  const script =
    "uiv.window.focus(); const { x, y, width, height } = uiv.window.rect(); return [x + width / 2, y + height / 2]";
  const middle = resultOf(await agent.call("run_macro", { script }));
  const send = () => agent.call("run_macro", { script: `uiv.use("screen"); uiv.desktop.click(${middle})` });
  await send();
  await heard(site.reports, ["sent"]);

  const waiting = agent.call("wait", { text: "Never shown", timeout_ms: 40_000 });
  await panel.shows("body", /wait/);
  await panel.press("STOP");
  expect((await waiting).text).toMatch(/stopped/i);
  expect((await send()).text).toMatch(/stopped/i);
  expect(site.reports).toEqual(["sent"]);
});
