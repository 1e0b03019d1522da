import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import { PNG } from "pngjs";
import { CLI, npmEnv } from "../../test/support/handeye.ts";
import { missedLabels, SCREENS } from "../../test/support/screens.ts";
import { BROWSER, BROWSER_FLAGS } from "../contenders/shared.js";
import { median, table } from "../report.js";
import { boxesIn, onDesktop, timed } from "./shared.js";

const [WIDTH, HEIGHT] = [1280, 800];
const SIDE = 40;
const ICON_PLACES = [
  [171, 42],
  [933, 317],
  [402, 705],
];
const MIN_SCORE = 0.8;

function render(desk, html) {
  const [page, picture] = ["page.html", "page.png"].map((name) => path.join(desk.root, name));
  writeFileSync(page, `<!doctype html><meta charset="utf-8">${html}`);
  const flags = ["--headless", ...BROWSER_FLAGS, `--window-size=${WIDTH},${HEIGHT}`, `--screenshot=${picture}`];
  execFileSync(BROWSER, [...flags, page], { env: desk.env, stdio: "ignore" });
  return PNG.sync.read(readFileSync(picture));
}

function save(folder, name, { width, height, data }, tint = 0) {
  const file = path.join(folder, name);
  // A tint that no eye sees makes every line new to Handeye's memory of lines.
  const tinted = data.map((value, i) => (i % 4 < 3 ? value ^ ((tint >> (2 * (i % 4))) & 3) : value));
  writeFileSync(file, PNG.sync.write({ width, height, data: tinted }));
  return file;
}

async function recallOf(desk, screens) {
  const shares = [];
  for (const { labels, picture } of screens) {
    await desk.display(picture);
    const missed = missedLabels(labels, (await desk.call("snapshot")).text.split("\n"));
    shares.push(100 - (100 * missed.length) / labels.length);
  }
  return shares;
}

async function ocrTimes(desk, screens, rounds) {
  process.env.ORT_DISABLE_TELEMETRY = "1";
  const plain = await (await import("@gutenye/ocr-node")).default.create();
  const grey = render(desk, '<body style="background: #888">');
  const times = { first: [], plain: [], oneLine: [], unchanged: [] };
  const look = async () => (await timed(() => desk.call("snapshot"))).ms;
  await plain.detect(await desk.display(screens[0].picture));
  for (let round = 1; round <= rounds; round++) {
    const { picture, edited } = screens[round % screens.length];
    await desk.display(grey);
    await look();
    const file = await desk.display(picture, round);
    times.first.push(await look());
    times.unchanged.push(await look(), await look(), await look());
    times.plain.push((await timed(() => plain.detect(file))).ms);
    await desk.display(edited, round);
    const { ms, result } = await timed(() => desk.call("snapshot"));
    if (!result.text.includes("Parcel")) throw new Error("The changed line was not read.");
    times.oneLine.push(ms);
  }
  return Object.fromEntries(Object.entries(times).map(([name, each]) => [name, median(each)]));
}

/** On the OpenCV that our search has loaded. */
function plainSearch(scene, template) {
  const cv = createRequire(CLI)("@techstark/opencv-js");
  const [whole, part] = [scene, template].map((picture) => cv.matFromImageData(picture));
  for (const mat of [whole, part]) cv.cvtColor(mat, mat, cv.COLOR_RGBA2RGB);
  const scores = new cv.Mat();
  return () => {
    cv.matchTemplate(whole, part, scores, cv.TM_CCOEFF_NORMED);
    const [all, columns] = [scores.data32F, scores.cols];
    const hits = [];
    for (let i = 0; i < all.length; i++) {
      if (all[i] >= MIN_SCORE && [-1, 1, -columns, columns].every((step) => !(all[i + step] > all[i])))
        hits.push([i % columns, Math.floor(i / columns)]);
    }
    return hits;
  };
}

/** Our search by itself, on pixels in memory, as the plain one runs. */
async function ownSearch(scene, template) {
  const outfile = path.join(path.dirname(CLI), "../node_modules/.cache/image-search.mjs");
  const entry = fileURLToPath(new URL("../../src/sight/image-search.ts", import.meta.url));
  await build({ entryPoints: [entry], outfile, bundle: true, format: "esm", platform: "node", packages: "external" });
  const { findImage } = await import(pathToFileURL(outfile));
  return () => findImage(scene, { template, minScore: MIN_SCORE, isRelative: false }, { throwIfOver() {} });
}

async function searchTimes(desk, rounds) {
  const icon = ([x, y]) => `<svg style="position: absolute; left: ${x}px; top: ${y}px" width="${SIDE}" height="${SIDE}">
    <rect width="40" height="40" fill="#26a"/><circle cx="15" cy="14" r="9" fill="#fd0"/><path d="M2 38 22 18 38 38" fill="#eee"/></svg>`;
  const scene = render(desk, SCREENS[0].html + ICON_PLACES.map(icon).join(""));
  const template = new PNG({ width: SIDE, height: SIDE });
  PNG.bitblt(scene, template, ...ICON_PLACES[0], SIDE, SIDE);
  const image = save(desk.user.cwd, "icon.png", template);
  const own = await ownSearch(scene, template);
  await own();
  const search = plainSearch(scene, template);
  const [ours, whole, plain] = [[], [], []];
  for (let round = 0; round <= rounds; round++) {
    await desk.display(scene, round);
    ours.push(await timed(own));
    whole.push(await timed(() => desk.call("snapshot", { image })));
    plain.push(await timed(search));
  }
  const places = (boxes) => String(boxes.map(([x, y]) => `${x} ${y}`).sort());
  return {
    ours: median(ours.slice(1).map(({ ms }) => ms)),
    whole: median(whole.slice(1).map(({ ms }) => ms)),
    plain: median(plain.slice(1).map(({ ms }) => ms)),
    areHitsSame: [
      ...ours.map(({ result }) => result.map(({ box }) => [box.x, box.y])),
      ...whole.map(({ result }) => boxesIn(result)),
      ...plain.map(({ result }) => result),
    ].every((hits) => places(hits) === places(ICON_PLACES)),
  };
}

export function sightTable(rounds) {
  return onDesktop(`${WIDTH}x${HEIGHT}`, async (desk) => {
    const screens = SCREENS.map(({ labels, html }) => ({
      labels,
      picture: render(desk, html),
      edited: render(desk, html.replace(labels[24], "Parcel is late")),
    }));
    const show = desk.converse("/usr/bin/python3", "viewer.py", { NO_AT_BRIDGE: "1" });
    desk.display = async (picture, tint) => {
      const file = save(desk.root, "shown.png", picture, tint);
      await show(file);
      return file;
    };
    await desk.take("Viewer");
    const builtIn = await recallOf(desk, screens);
    const { stdout } = await desk.user.cli(["setup"], { env: npmEnv(desk.user) });
    if (!stdout.includes("PP-OCR: installed")) throw new Error(stdout);
    const paddle = await recallOf(desk, screens);
    const ocr = await ocrTimes(desk, screens, rounds);
    const search = await searchTimes(desk, rounds);

    const row = (work, measured, bound, isMet) => [work, measured, bound, isMet ? "met" : "MISSED"];
    const recall = (engine, shares, least) =>
      row(
        `Recall of ${engine}: ${SCREENS.map(({ name }) => name).join(", ")}`,
        shares.map((share) => `${share.toFixed(1)}%`).join(", "),
        `at least ${least}%`,
        Math.min(...shares) >= least,
      );
    const faster = (work, ours, other, least, isRight = true) =>
      row(
        work,
        `${(other / ours).toFixed(1)}x (${ours.toFixed(1)} ms against ${Math.round(other)})`,
        `at least ${least}x`,
        other / ours >= least && isRight,
      );
    const share = ocr.first / ocr.plain;
    return table(
      ["Work", "Measured", "Bound", ""],
      [
        recall("PP-OCR", paddle, 98),
        recall("the built-in OCR", builtIn, 90),
        row(
          "First OCR, share of the plain pipeline's time",
          `${share.toFixed(2)} (${Math.round(ocr.first)} ms against ${Math.round(ocr.plain)})`,
          "at most 1.15",
          share <= 1.15,
        ),
        faster("OCR after one line changed, against the first", ocr.oneLine, ocr.first, 15),
        faster("OCR of an unchanged screen, against the first", ocr.unchanged, ocr.first, 100),
        faster(
          `A 40x40 template, against colour matchTemplate (${search.areHitsSame ? "same" : "OTHER"} hits)`,
          search.ours,
          search.plain,
          5,
          search.areHitsSame,
        ),
        ["The same through MCP, with a new capture", `${search.whole.toFixed(1)} ms`, "", ""],
      ],
    );
  });
}
