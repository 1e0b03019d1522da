/** The built-in engine, which needs no installation. */

import { fileURLToPath } from "node:url";
import type { PSM, Worker } from "tesseract.js";
import { HandeyeError } from "../../core/errors.ts";
import { type Rect, scaleRect } from "../../core/geometry.ts";
import type { Raster } from "../../core/surface.ts";
import { quote } from "../../core/text.ts";
import { greyOf } from "../raster.ts";
import { resize } from "../resize.ts";
import { findLines } from "./edges.ts";
import { inkOf } from "./ink.ts";
import { type OcrEngine, UNSPACED, type Word } from "./lines.ts";

/** The build copies the built-in languages here. */
const BUILT_IN = fileURLToPath(new URL("./languages", import.meta.url));
const LINE_HEIGHT = 44;
const MARGIN = 12;
const ONE_LINE = "7" as PSM;
/** Below this, Chinese is tried too. */
const SURE = 88;
const LEAST_CONFIDENCE = 45;

interface Attempt {
  words: Word[];
  confidence: number;
}

/** Tesseract looks for a language in its cache first, so the folder of added ones serves as that. */
async function startWorker(languages: string[], addedFolder: string): Promise<Worker> {
  const { createWorker } = await import("tesseract.js");
  const worker = await new Promise<Worker>((resolve, reject) => {
    const errorHandler = (): void =>
      reject(new HandeyeError(`an OCR language did not load; delete what you added last to ${quote(addedFolder)}`));
    const options = { langPath: BUILT_IN, cachePath: addedFolder, cacheMethod: "readOnly", errorHandler };
    createWorker(languages, 1, options).then(resolve, errorHandler);
  });
  await worker.setParameters({ tessedit_pageseg_mode: ONE_LINE, tessedit_do_invert: "0", user_defined_dpi: "300" });
  return worker;
}

/** Black on white, enlarged and with a margin, as a PGM file. */
function toPage(line: Raster, scale: number): Buffer {
  const data = new Uint8Array(line.data.length);
  for (const [i, ink] of inkOf(line).entries()) data.fill(255 - ink, i * 4, i * 4 + 4);
  const scaled = resize({ ...line, data }, scale);
  const grey = greyOf(scaled);
  const [width, height] = [scaled.width + 2 * MARGIN, scaled.height + 2 * MARGIN];
  const page = Buffer.alloc(width * height, 255);
  for (let y = 0; y < scaled.height; y++)
    page.set(grey.subarray(y * scaled.width, (y + 1) * scaled.width), (y + MARGIN) * width + MARGIN);
  return Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), page]);
}

async function attempt(worker: Worker, page: Buffer, scale: number): Promise<Attempt> {
  const { data } = await worker.recognize(page, {}, { text: false, blocks: true });
  const found = (data.blocks ?? []).flatMap(({ paragraphs }) =>
    paragraphs.flatMap(({ lines }) => lines.flatMap(({ words }) => words)),
  );
  const words = found.map(({ text, bbox: { x0, y0, x1, y1 } }, i) => ({
    text,
    box: scaleRect({ x: x0 - MARGIN, y: y0 - MARGIN, width: x1 - x0, height: y1 - y0 }, 1 / scale),
    isJoined: UNSPACED.test(text[0] ?? "") && UNSPACED.test(found[i - 1]?.text.at(-1) ?? ""),
  }));
  const total = found.reduce((sum, { confidence }) => sum + confidence, 0);
  return { words, confidence: total / (found.length || 1) };
}

export class Tesseract implements OcrEngine {
  private chinese?: Promise<Worker>;

  private constructor(
    private readonly usual: Worker,
    private readonly addedFolder: string,
  ) {}

  /** The added languages are read beside English. */
  static async load(added: string[], addedFolder: string): Promise<Tesseract> {
    return new Tesseract(await startWorker([...new Set([...added, "eng"])], addedFolder), addedFolder);
  }

  async detect(raster: Raster): Promise<Rect[]> {
    return findLines(raster);
  }

  async recognize(line: Raster): Promise<Word[]> {
    const scale = LINE_HEIGHT / line.height;
    const page = toPage(line, scale);
    let best = await attempt(this.usual, page, scale);
    if (best.confidence < SURE && line.width > line.height * 1.5) {
      this.chinese ??= startWorker(["chi_sim", "eng"], this.addedFolder);
      const other = await attempt(await this.chinese, page, scale);
      if (other.confidence > best.confidence && other.words.some(({ text }) => UNSPACED.test(text))) best = other;
    }
    return best.confidence >= LEAST_CONFIDENCE ? best.words : [];
  }
}
