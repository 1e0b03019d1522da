import { defineConfig } from "vitest/config";

const project = (name, test) => ({ extends: true, test: { name, ...test } });

const throughExtension = (family) =>
  project(family, {
    include: ["test/web/*.test.js"],
    setupFiles: "test/support/exceptions.js",
    provide: { extension: family },
  });

export default defineConfig({
  test: {
    chaiConfig: { truncateThreshold: 600 },
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // A file spends most of its time waiting for a browser or a window. Many tests meet real deadlines, such as
    // that for a frozen page, so on a shared runner of unknown speed the files run in turn.
    maxWorkers: process.env.CI ? 1 : 4,
    projects: [
      // Each file's state is in processes and folders of its own, so a worker may keep its modules.
      project("own", { include: ["test/**/*.test.js"], isolate: false }),
      throughExtension("chrome"),
      throughExtension("firefox"),
    ],
  },
});
