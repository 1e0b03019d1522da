import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { startSite } from "../test/support/site.ts";
import { agreementTable } from "./agreement.js";
import { appTable } from "./apps.js";
import { agentBrowser } from "./contenders/agent-browser.js";
import { devtools } from "./contenders/devtools.js";
import { handeye } from "./contenders/handeye.js";
import { playwright } from "./contenders/playwright.js";
import { BROWSER } from "./contenders/shared.js";
import { guardTable } from "./desktop/guards.js";
import { sightTable } from "./desktop/sight.js";
import { windowTable } from "./desktop/windows.js";
import { extensionTable } from "./extension.js";
import { goalLoopTable } from "./goals.js";
import { macroTable } from "./macros.js";
import { goalTable, speedTable } from "./report.js";
import { scaleTable } from "./scale.js";
import { measureSpeed } from "./speed.js";
import { truthTable } from "./truth.js";
import { viewTable } from "./views.js";

const SPEED_PARTS = ["start", "form", "pages", "stdtypes", "table"];

const PARTS = [
  ...SPEED_PARTS,
  "truth",
  "names",
  "windows",
  "sight",
  "goals",
  "macros",
  "guards",
  "apps",
  "views",
  "extension",
  "scale",
];

const { values, positionals: parts } = parseArgs({
  options: { rounds: { type: "string", default: "7" } },
  allowPositionals: true,
});
const rounds = Number(values.rounds);
if (!(Number.isInteger(rounds) && rounds > 0) || parts.some((part) => !PARTS.includes(part))) {
  console.error(`Usage: npm run bench -- [--rounds N] [${PARTS.join("] [")}]`);
  process.exit(2);
}
const wanted = (part) => parts.length === 0 || parts.includes(part);

const browserVersion = execFileSync(BROWSER, ["--version"], {
  encoding: "utf8",
  stdio: ["ignore", "pipe", "ignore"],
}).trim();
console.log(
  `${browserVersion}; Node ${process.version}; ${cpus().length} cores of ${cpus()[0].model}; medians of ${rounds}\n`,
);

const site = await startSite();
try {
  if (SPEED_PARTS.some(wanted)) {
    const contenders = [
      handeye,
      playwright("Playwright MCP, settle 0", ["--timeout-settle", "0"]),
      devtools,
      agentBrowser("agent-browser"),
      agentBrowser("agent-browser, -i", ["-i"]),
    ];
    const results = await measureSpeed(site, contenders, rounds, wanted);
    console.log(
      `${speedTable(
        results,
        contenders.map(({ name }) => name),
      )}\n\n${goalTable(results, handeye.name)}\n`,
    );
  }
  if (wanted("truth")) {
    const contenders = [handeye, playwright("Playwright MCP"), devtools, agentBrowser("agent-browser")];
    console.log(`${await truthTable(site, contenders)}\n`);
  }
  if (wanted("names")) console.log(`${await agreementTable(site)}\n`);
  if (wanted("windows")) console.log(`${await windowTable(rounds)}\n`);
  if (wanted("sight")) console.log(`${await sightTable(rounds)}\n`);
  if (wanted("goals")) console.log(`${await goalLoopTable(site, rounds)}\n`);
  if (wanted("macros")) console.log(`${await macroTable(site, rounds)}\n`);
  if (wanted("guards")) console.log(`${await guardTable(site, rounds)}\n`);
  if (wanted("apps")) console.log(`${await appTable(rounds)}\n`);
  if (wanted("extension")) console.log(`${await extensionTable(site, rounds)}\n`);
  if (wanted("scale")) console.log(`${await scaleTable(site, rounds)}\n`);
  if (wanted("views")) console.log(`${await viewTable(rounds)}\n`);
} finally {
  site.close();
}
