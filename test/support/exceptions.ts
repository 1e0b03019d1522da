// Leaves out, with the reason, the tests of the browser suite that cannot hold through an extension.
import path from "node:path";
import { beforeAll, beforeEach, expect, inject, type RunnerTask, type RunnerTestFile } from "vitest";
import listed from "../web/exceptions.json" with { type: "json" };

interface Exception {
  on: string[];
  why: string;
  /** The titles, by the name of their file. */
  tests: Partial<Record<string, string[]>>;
}

const exceptions: Exception[] = listed;

const listedFor = ({ filepath }: RunnerTestFile) =>
  exceptions
    .filter(({ on }) => on.some((family) => family === inject("extension")))
    .flatMap(({ why, tests }) => (tests[path.basename(filepath, ".test.js")] ?? []).map((title) => ({ title, why })));

const titlesIn = (task: RunnerTask): string[] => [task.name, ...("tasks" in task ? task.tasks : []).flatMap(titlesIn)];

// biome-ignore lint/correctness/noEmptyPattern: Vitest reads the pattern
beforeAll(({}, { file }) => {
  for (const { title } of listedFor(file)) expect(titlesIn(file), "an exception names no test").toContain(title);
});

beforeEach(({ task, skip }) => {
  const exception = listedFor(task.file).find(({ title }) =>
    [task.name, task.suite?.name, task.file.name].includes(title),
  );
  if (exception) skip(exception.why);
});
