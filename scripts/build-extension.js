// Builds the extension of each family into dist/extension, and a zip of each for its store into dist/store.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { zipSync } from "fflate";
import { PNG } from "pngjs";
import { manifestsFor } from "../extension/manifest.js";

const SAMPLES = 4;
const [ORANGE, WHITE, DARK] = [
  [232, 113, 10, 255],
  [255, 255, 255, 255],
  [27, 29, 34, 255],
];

/** An eye on a rounded square, from -1 to 1. */
function colourAt(x, y) {
  if (Math.hypot(x, y) < 0.27) return DARK;
  if (Math.hypot(x, Math.abs(y) + 0.45) < 0.92) return WHITE;
  return x ** 6 + y ** 6 < 1 ? ORANGE : [...ORANGE.slice(0, 3), 0];
}

function icon(size) {
  const sums = new Array(size * size * 4).fill(0);
  const fine = size * SAMPLES;
  for (let y = 0; y < fine; y++)
    for (let x = 0; x < fine; x++) {
      const pixel = Math.floor(y / SAMPLES) * size + Math.floor(x / SAMPLES);
      for (const [part, value] of colourAt((2 * x + 1) / fine - 1, (2 * y + 1) / fine - 1).entries())
        sums[pixel * 4 + part] += value / SAMPLES ** 2;
    }
  return PNG.sync.write({ width: size, height: size, data: Buffer.from(sums) });
}

/** Not minified, so that a store's reviewers and the user can read what runs. */
async function bundles(entryPoints, options) {
  const { outputFiles } = await build({
    entryPoints,
    bundle: true,
    target: "es2023",
    outdir: "out",
    write: false,
    ...options,
  });
  return Object.fromEntries(outputFiles.map((file) => [path.basename(file.path), file.contents]));
}

/** Two loads of one address, or a load and a late injection, may each bring a script. It must run once. */
function pageScript(name) {
  const here = JSON.stringify(`handeye-${name}`);
  const banner = `if (performance.dispatchEvent(new Event(${here}, { cancelable: true }))) {
    performance.addEventListener(${here}, (event) => event.preventDefault());`;
  const options = { define: { CHANNEL: '"handeye-"' }, banner: { js: banner }, footer: { js: "}" } };
  return bundles({ [name]: `extension/firefox/${name}/main.ts` }, options);
}

export async function buildExtension(version) {
  for (const [family, manifest] of Object.entries(manifestsFor(version))) {
    const files = {
      "manifest.json": Buffer.from(JSON.stringify(manifest, null, 2)),
      "panel.html": readFileSync("extension/panel/panel.html"),
      "panel.css": readFileSync("extension/panel/panel.css"),
      ...Object.fromEntries(Object.entries(manifest.icons).map(([size, name]) => [name, icon(Number(size))])),
      ...(await bundles({ background: `extension/${family}/main.ts`, panel: "extension/panel/main.ts" })),
      ...(family === "firefox" && { ...(await pageScript("content")), ...(await pageScript("page")) }),
    };
    mkdirSync(`dist/extension/${family}`, { recursive: true });
    for (const [name, contents] of Object.entries(files)) writeFileSync(`dist/extension/${family}/${name}`, contents);
    mkdirSync("dist/store", { recursive: true });
    writeFileSync(`dist/store/handeye-${family}.zip`, zipSync(files));
  }
}
