import { defineConfig } from "vitest/config";

export default defineConfig({
  // One file at a time: each drives a browser of its own, and they would starve each other on a small machine.
  test: { include: ["test/**/*.test.js"], testTimeout: 60_000, hookTimeout: 60_000, fileParallelism: false },
});
