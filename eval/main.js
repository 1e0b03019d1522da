/** Measures the user's own models on the local tasks. Arguments keep only the tasks whose names hold them. */

import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { parse } from "dotenv";
import { evaluate } from "./judge.js";
import { TASKS } from "./tasks.js";

function modelSettings() {
  const file = path.join(process.env.HANDEYE_HOME || path.join(homedir(), ".handeye"), ".env");
  const saved = existsSync(file) ? parse(readFileSync(file)) : {};
  const given = [...Object.entries(saved), ...Object.entries(process.env)];
  return Object.fromEntries(
    given.filter(([name, value]) => value && /^(TYPESAFE_|TEXT_MODEL|NODE_EXTRA_CA)/.test(name)),
  );
}

async function main(filters) {
  const tasks = TASKS.filter(({ name }) => filters.length === 0 || filters.some((filter) => name.includes(filter)));
  if (tasks.length === 0)
    throw new Error(`No task has such a name. They are:\n${TASKS.map(({ name }) => name).join("\n")}`);
  const outcomes = [];
  for await (const outcome of evaluate(tasks, modelSettings())) {
    const { name, passed, seconds, result, heard } = outcome;
    outcomes.push(outcome);
    const cost = `${result.steps.length} steps, ${result.model_calls} calls, ${result.tokens} tokens, ${seconds.toFixed(1)} s`;
    console.log(`${passed ? "pass" : "FAIL"}  ${name}: ${result.status}, ${cost}`);
    if (!passed) console.log(`      the server heard ${JSON.stringify(heard)}. ${result.detail ?? ""}`);
    if (result.reason === "model_error" && result.tokens === 0)
      throw new Error("The model does not answer. Run: handeye selftest");
  }
  const count = (test) => outcomes.filter(test).length;
  const tokens = outcomes.reduce((sum, { result }) => sum + result.tokens, 0);
  console.log(
    `\n${count(({ passed }) => passed)} of ${outcomes.length} passed; ${count(({ isFalseDone }) => isFalseDone)} wrongly reported as done; ${tokens} tokens`,
  );
}

await main(process.argv.slice(2)).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
