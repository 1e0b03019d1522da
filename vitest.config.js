const project = (name, test) => ({ extends: true, test: { name, ...test } });

// A file spends most of its time waiting for a browser or a window. Many tests meet real deadlines, such as
// that for a frozen page, so on a shared runner of unknown speed the files run in turn.
const atOnce = (files) => (process.env.CI ? 1 : files);

const throughExtension = (family) =>
  project(family, {
    include: ["test/web/*.test.js"],
    setupFiles: "test/support/exceptions.ts",
    provide: { extension: family },
  });

export default {
  test: {
    chaiConfig: { truncateThreshold: 600 },
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: atOnce(4),
    sequence: { groupOrder: 1 },
    projects: [
      project("unit", { include: ["test/unit/**/*.test.ts"], isolate: false }),
      // Each file's state is in processes and folders of its own, so a worker may keep its modules.
      project("own", {
        include: ["test/**/*.test.{js,ts}"],
        exclude: ["**/node_modules/**", "test/{unit,desktop,node24}/**"],
        isolate: false,
      }),
      project("node24", { include: ["test/node24/*.test.js", "test/doors/{hub,mcp,http}.test.js"], isolate: false }),
      // A window's verdicts rest on time alone, so these get more of the processor.
      project("desktop", {
        include: ["test/desktop/*.test.js"],
        isolate: false,
        maxWorkers: atOnce(3),
        sequence: { groupOrder: 2 },
      }),
      throughExtension("chrome"),
      throughExtension("firefox"),
    ],
  },
};
