import { createHash } from "node:crypto";
import { chmodSync, copyFileSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { buildExtension } from "./build-extension.js";
import { writeNotices } from "./build-notices.js";
import { buildTypes } from "./build-types.js";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));

async function pageBundle(entry) {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    format: "iife",
    target: "es2023",
    minify: true,
    write: false,
  });
  return JSON.stringify(outputFiles[0].text);
}

/** The same sources give the same id, so a rebuild does not turn a running hub into a stranger. */
function buildId() {
  const hash = createHash("sha256");
  const sources = readdirSync("src", { recursive: true }).filter((file) => file.endsWith(".ts"));
  for (const file of sources.sort()) hash.update(readFileSync(path.join("src", file)));
  return hash.digest("hex").slice(0, 8);
}

/** Importing one of Node's own modules loads every part of it that `require` would leave until it is used. */
const requireBuiltins = {
  name: "require-builtins",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === "import-statement" ? { path, namespace: "builtin" } : undefined,
    );
    onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({ contents: `module.exports = require("${path}")` }));
  },
};

// Libraries are bundled too: loading them file by file would take most of our start-up time.
const FOR_NODE = {
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  mainFields: ["module", "main"],
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: "eof",
  // The rest load native code, workers or parts of themselves by path.
  external: "bufferutil utf-8-validate tesseract.js x11 dbus-native koffi clipboardy open @crowecawcaw/xa11y".split(
    " ",
  ),
  plugins: [requireBuiltins],
  banner: {
    js: 'import { createRequire as createRequireForLibraries } from "node:module"; const require = createRequireForLibraries(import.meta.url), __filename = import.meta.filename;',
  },
};

async function toolListing() {
  const outfile = path.resolve("node_modules", ".cache", `handeye-listing-${process.pid}.mjs`);
  await build({ ...FOR_NODE, entryPoints: ["src/mcp/listing.ts"], outfile });
  const { listing } = await import(pathToFileURL(outfile)).finally(() => rmSync(outfile));
  return listing;
}

const listing = await toolListing();

const { outputFiles, metafile } = await build({
  ...FOR_NODE,
  entryPoints: {
    cli: "src/cli/main.ts",
    hub: "src/hub/main.ts",
    index: "src/index.ts",
    sandbox: "src/macros/sandbox/worker.ts",
    sight: "src/sight/main.ts",
    desktop: "src/surfaces/desktop/helper/main.ts",
  },
  outdir: "dist",
  splitting: true,
  metafile: true,
  define: {
    TRACKER_BUNDLE: await pageBundle("src/page/tracker/main.ts"),
    AGENT_BUNDLE: await pageBundle("src/page/agent/main.ts"),
    OPENAI_BUNDLE: await pageBundle("src/page/openai.ts"),
    PRELUDE_BUNDLE: await pageBundle("src/macros/sandbox/prelude.ts"),
    TOOL_LISTING: JSON.stringify(JSON.stringify(listing)),
    PACKAGE_VERSION: JSON.stringify(version),
    BUILD_ID: JSON.stringify(buildId()),
  },
  write: false,
});

// One file of its own, so that an app takes in nothing else of Handeye.
const sdk = await build({ ...FOR_NODE, entryPoints: ["src/sdk/app.ts"], outfile: "dist/app.js", write: false });

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist/languages", { recursive: true });
for (const language of ["eng", "chi_sim"]) {
  const file = `${language}.traineddata.gz`;
  copyFileSync(`node_modules/@tesseract.js-data/${language}/4.0.0_best_int/${file}`, `dist/languages/${file}`);
}
copyFileSync("node_modules/quickjs-wasi/quickjs.wasm", "dist/quickjs.wasm");
copyFileSync("macros/uiv.d.ts", "dist/uiv.d.ts");
cpSync("macros/Demos", "dist/Demos", { recursive: true });
for (const file of [...outputFiles, ...sdk.outputFiles]) writeFileSync(file.path, file.contents);
await buildTypes(listing.tools);
const copied = ["quickjs-wasi", "@tesseract.js-data/eng", "@tesseract.js-data/chi_sim", "tabbable"];
writeNotices([...Object.keys(metafile.inputs), ...copied.map((name) => `node_modules/${name}`)], "dist/NOTICES.txt");
await buildExtension(version);
chmodSync("dist/cli.js", 0o755);
