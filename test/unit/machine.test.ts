import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, test } from "vitest";
import { LOG_LIMIT_BYTES, Log } from "../../src/hub/log.ts";
import { safeFileName } from "../../src/surfaces/browser/downloads.ts";
import { browserCandidates } from "../../src/surfaces/browser/locate.ts";

test("the log is bounded, and keeps the newest entries", () => {
  const home = mkdtempSync(path.join(tmpdir(), "handeye-test-"));
  const log = new Log(home);
  for (let count = 1; count <= 5000; count++) log.write({ count, padding: "x".repeat(1000) });
  const files = readdirSync(path.join(home, "logs")).map((name) => path.join(home, "logs", name));
  expect(files).toHaveLength(2);
  for (const file of files) expect(statSync(file).size).toBeLessThanOrEqual(LOG_LIMIT_BYTES);
  const lines = readFileSync(path.join(home, "logs", "hub.jsonl"), "utf8")
    .trim()
    .split("\n");
  expect(JSON.parse(lines.at(-1) ?? "")).toMatchObject({ count: 5000 });
  rmSync(home, { recursive: true });
});

test("browsers are looked for where each system installs them", () => {
  expect(browserCandidates("darwin", { HOME: "/Users/a" })).toEqual(
    expect.arrayContaining([
      "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
      "/Users/a/Applications/Brave Browser.app/Contents/MacOS/Brave Browser",
    ]),
  );
  expect(browserCandidates("win32", { SystemDrive: "D:", LocalAppData: "D:\\Local" })).toEqual(
    expect.arrayContaining([
      "D:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe",
      "D:\\Local\\Chromium\\Application\\chrome.exe",
    ]),
  );
});

test.each([
  ["../../.bashrc", "_.._.bashrc"],
  [".env", "env"],
  ["nul.txt", "_nul.txt"],
  ["...", "download"],
  ["in\u202evoice é.pdf", "in_voice é.pdf"],
])("a download named %j is saved as %j", (suggested, name) => expect(safeFileName(suggested)).toBe(name));
