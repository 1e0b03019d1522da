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
    // A file spends most of its time waiting for a browser or a window. With more at once, they starve each other.
    maxWorkers: 1,
    projects: [
      project("own", { include: ["test/**/*.test.js"] }),
      throughExtension("chrome"),
      throughExtension("firefox"),
    ],
  },
});
