// A limit on the size of files gives the same short write and error as a full disk, and needs no root.
import { spawnSync } from "node:child_process";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import path from "node:path";
import { beforeEach, expect, test } from "vitest";
import { CLI, createUser } from "../support/handeye.ts";
import { put } from "../support/macros.ts";

let user;
beforeEach(() => {
  user = createUser({ HANDEYE_DESKTOP: "off" });
  return user.dispose;
});

/** Runs a command, and the hub that it starts, with room for 40 blocks in any one file. */
function withLittleRoom(args, input) {
  const command = ["-c", 'ulimit -f 40; exec "$@"', "sh", process.execPath, CLI, ...args];
  const { status, stdout, stderr } = spawnSync("sh", command, {
    cwd: user.cwd,
    env: user.env,
    encoding: "utf8",
    input,
  });
  return { status, text: stdout + stderr };
}

const lines = (count) => Array.from({ length: count }, (_, at) => `${at},Customer ${at}\n`).join("");

test.each([
  ["csv.write", lines(3001), `uiv.csv.write("./data.csv", uiv.csv.read("./data.csv"))`],
  ["text.write", "small", `uiv.text.write("./data.csv", "x".repeat(90000), { replace: true })`],
  ["csv.append", lines(10), `uiv.csv.append("./data.csv", ["x".repeat(90000)])`],
])("%s fails, and leaves the file as it was", (_, content, script) => {
  const file = put(path.join(user.cwd, "data.csv"), content);
  const { status, text } = withLittleRoom(["run", put(path.join(user.root, "job.js"), script)]);
  expect([status, text]).toEqual([1, expect.stringContaining("left as it was. Free some space")]);
  expect(readFileSync(file, "utf8")).toBe(content);
  expect(readdirSync(user.cwd)).toEqual(["data.csv"]);
});

test("a new file is not left half written", () => {
  const script = put(path.join(user.root, "job.js"), `uiv.csv.append("./new.csv", ["x".repeat(90000)])`);
  expect(withLittleRoom(["run", script]).status).toBe(1);
  expect(readdirSync(user.cwd)).toEqual([]);
});

test("setup leaves a client's config as it was", () => {
  const config = JSON.stringify({ history: "x".repeat(90_000) });
  const file = put(path.join(user.root, ".claude.json"), config);
  const { status, text } = withLittleRoom(["setup", "--no-ocr"]);
  expect([status, text]).toEqual([1, expect.stringMatching(/Claude Code: .*Free some space/)]);
  expect(readFileSync(file, "utf8")).toBe(config);
  expect(readdirSync(user.root).filter((name) => /backup|tmp/.test(name))).toEqual([]);
});

test("the stored secrets survive a secret that does not fit", async () => {
  put(
    path.join(user.home, "secrets.json"),
    JSON.stringify({
      version: 1,
      secrets: Array.from({ length: 900 }, (_, at) => ({ name: `KEY_${at}`, hosts: ["a.test"], value: "dummy-value" })),
    }),
  );
  const before = readFileSync(path.join(user.home, "secrets.json"), "utf8");
  expect(withLittleRoom(["secret", "set", "NEW", "--host", "a.test"], "dummy-new").status).toBe(1);
  expect(readFileSync(path.join(user.home, "secrets.json"), "utf8")).toBe(before);
});

test("a file that is replaced keeps its permissions, and a link to it stays a link", async () => {
  const real = put(path.join(user.cwd, "real.txt"), "old");
  chmodSync(real, 0o640);
  const link = put(path.join(user.home, "data", "other.txt"), "").replace("other", "link");
  symlinkSync(real, link);
  await user.cli(["run", put(path.join(user.root, "job.js"), `uiv.text.write("link.txt", "new")`)]);
  expect([readFileSync(real, "utf8"), statSync(real).mode & 0o777, lstatSync(link).isSymbolicLink()]).toEqual([
    "new",
    0o640,
    true,
  ]);
});
