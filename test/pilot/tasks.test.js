import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { evaluate } from "../../eval/judge.js";
import { TASKS } from "../../eval/tasks.js";
import { createUser } from "../support/handeye.ts";
import { startModels } from "../support/models.ts";
import { SOLUTIONS } from "../support/solutions.ts";

let models;
beforeAll(async () => {
  models = await startModels();
});
afterAll(() => models.close());

const solving = (view) => SOLUTIONS[TASKS.find(({ goal }) => goal === view.goal).name](view);

async function outcomesWith(mind, env) {
  models.mind = mind;
  const outcomes = [];
  for await (const outcome of evaluate(TASKS, env)) outcomes.push(outcome);
  return outcomes;
}

test.concurrent.each(["jevEnv", "chatEnv"])(
  "with %s, right decisions pass every task, as the server sees it",
  async (env) => {
    const outcomes = await outcomesWith(solving, models[env]);
    const failures = outcomes.filter(({ passed }) => !passed);
    expect(failures.map(({ name, heard, result }) => `${name} ${JSON.stringify(heard)}\n${result.text}`)).toEqual([]);
    expect(outcomes.length).toBeGreaterThanOrEqual(20);
  },
  120_000,
);

test("a model that always says done passes none", async () => {
  const outcomes = await outcomesWith(() => ({ operation: "DONE" }), models.jevEnv);
  expect(outcomes.filter(({ passed, isFalseDone }) => passed || !isFalseDone)).toEqual([]);
}, 120_000);

test("the evaluation takes the models of the user's .env, and says what to set without one", async () => {
  const user = createUser();
  const env = { ...user.env, HANDEYE_HOME: user.cwd };
  const args = ["--import", "./test/support/tsx.js", "eval/main.js", "menu"];
  const run = () => promisify(execFile)(process.execPath, args, { env }).catch((error) => error);
  models.mind = solving;
  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining("TYPESAFE_API_KEY") });
  const lines = Object.entries(models.chatEnv).map(([name, value]) => `${name}=${value}`);
  writeFileSync(path.join(user.cwd, ".env"), lines.join("\r\n"));
  expect((await run()).stdout).toMatch(/pass {2}menu: done, 2 steps, 3 calls[\s\S]*1 of 1 passed/);
  await user.dispose();
});
