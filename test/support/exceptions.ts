// Leaves out, with the reason, the tests of the browser suite that cannot hold through an extension.
import path from "node:path";
import { beforeAll, beforeEach, expect, inject } from "vitest";
import exceptions from "../web/exceptions.json" with { type: "json" };

const listedFor = ({ filepath }) =>
  exceptions
    .filter(({ on }) => on.includes(inject("extension")))
    .flatMap(({ why, tests }) => (tests[path.basename(filepath, ".test.js")] ?? []).map((title) => ({ title, why })));

const titlesIn = (task) => [task.name, ...(task.tasks ?? []).flatMap(titlesIn)];

// biome-ignore lint/correctness/noEmptyPattern: Vitest reads the pattern
beforeAll(({}, file) => {
  for (const { title } of listedFor(file)) expect(titlesIn(file), "an exception names no test").toContain(title);
});

beforeEach(({ task, skip }) => {
  const exception = listedFor(task.file).find(({ title }) =>
    [task.name, task.suite?.name, task.file.name].includes(title),
  );
  if (exception) skip(exception.why);
});
