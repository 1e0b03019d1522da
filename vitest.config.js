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
    // One file at a time: each drives a browser of its own, and they would starve each other on a small machine.
    fileParallelism: false,
    projects: [
      project("own", { include: ["test/**/*.test.js"] }),
      throughExtension("chrome"),
      throughExtension("firefox"),
    ],
  },
});
