import { execFile } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { startExample } from "../support/apps.ts";
import { useDesktop } from "../support/desk.ts";
import { CLI } from "../support/handeye.ts";
import { startSite } from "../support/site.ts";

const desk = useDesktop({ HANDEYE_HEADLESS: "1" });

const page = readFileSync(new URL("../../docs/recipe.md", import.meta.url), "utf8");
const [commands, recorded, ending, rerun] = [...page.matchAll(/```\w+\n(.*?)```/gs)].map((match) => match[1]);

test("the manual's recipe: browser, editor and app, recorded, and run from the shell on a new report", async () => {
  const [site, app] = [await startSite(), await startExample(desk.user)];
  onTestFinished(() => Promise.all([site.close(), app.stop()]));
  let revenue = 4200;
  site.route("/report", (response) =>
    response
      .setHeader("content-disposition", 'attachment; filename="report.txt"')
      .end(`Orders: 17\nRevenue: ${revenue} EUR\n`),
  );
  const { home } = desk.user;
  const SHOP = site.page('<title>Shop</title><a href="/report">Download report</a>');
  const env = { ...desk.user.env, SHOP, REPORT: path.join(home, "downloads", "report.txt") };
  const shell = (script) =>
    promisify(execFile)("sh", ["-ec", `handeye() { "${process.execPath}" "${CLI}" "$@"; }\n${script}`], {
      env,
      cwd: desk.user.cwd,
    });
  const titles = () => readdirSync(app.folder).map((file) => app.stored(path.parse(file).name).title);

  expect((await shell(commands)).stdout).toContain('textbox = "Orders: 17\\nRevenue: 4200 EUR\\n"');
  expect(titles()).toContain("Revenue: 4200 EUR");
  const macro = path.join(home, "macros", "AI Generated", "revenue.js");
  const bare = (script) => script.replace(/[\s"]/g, "");
  expect(bare(readFileSync(macro, "utf8"))).toBe(bare(recorded.replace("$SHOP", SHOP)));

  writeFileSync(macro, readFileSync(macro, "utf8").replace(/(.*\n){2}$/, ending));
  revenue = 5100;
  await shell(rerun);
  expect(titles()).toContain("Revenue: 5100 EUR");
});
