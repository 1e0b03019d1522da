/** PP-OCR: one network finds the lines, and another reads each. */

import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import path from "node:path";
import type * as Onnx from "onnxruntime-common";
import { codeOf, HandeyeError, messageOf } from "../../core/errors.ts";
import { grow, type Rect, scaleRect } from "../../core/geometry.ts";
import type { Raster } from "../../core/surface.ts";
import { quote } from "../../core/text.ts";
import { regionsIn } from "../regions.ts";
import { resize } from "../resize.ts";
import { inkOf } from "./ink.ts";
import { type OcrEngine, UNSPACED, type Word } from "./lines.ts";

/** A screen with more pixels than this has large letters too. */
const MOST_PIXELS = 2_400_000;
const TEXT_LIKELIHOOD = 0.3;
/** The detector marks a shrunken core of each line. This is the ratio by which its training shrank them. */
const UNSHRINK = 1.5;
const LINE_HEIGHT = 48;
const LEAST_CONFIDENCE = 0.55;
const INKED = 70;

interface Letter {
  text: string;
  x: number;
  /** How likely the network thinks a space before it. */
  spaceBefore: number;
}

function findWeights(folder: string): { detector: string; recognizer: string; letters: string } {
  let names: string[];
  try {
    names = readdirSync(folder);
  } catch (error) {
    throw new HandeyeError(
      `the OCR weights in ${quote(folder)} cannot be read (${codeOf(error)}); check HANDEYE_OCR_MODELS`,
    );
  }
  const find = (pattern: RegExp, what: string): string => {
    const [name, another] = names.filter((candidate) => pattern.test(candidate));
    if (name && !another) return path.join(folder, name);
    throw new HandeyeError(`${quote(folder)} must hold exactly one ${what}; check HANDEYE_OCR_MODELS`);
  };
  return {
    detector: find(/det.*\.onnx$/i, "*det*.onnx"),
    recognizer: find(/rec.*\.onnx$/i, "*rec*.onnx"),
    letters: find(/\.txt$/i, "list of characters, *.txt"),
  };
}

/** Planes of blue, green and red from -1 to 1, padded with the edge's own pixels. */
function toPlanes({ width, height, data }: Raster, paddedWidth: number, paddedHeight: number): Float32Array {
  const plane = paddedWidth * paddedHeight;
  const values = new Float32Array(3 * plane);
  for (let y = 0, i = 0; y < paddedHeight; y++) {
    const row = Math.min(y, height - 1) * width;
    for (let x = 0; x < paddedWidth; x++, i++) {
      const at = (row + Math.min(x, width - 1)) * 4;
      values[i] = (data[at + 2] as number) / 127.5 - 1;
      values[plane + i] = (data[at + 1] as number) / 127.5 - 1;
      values[2 * plane + i] = (data[at] as number) / 127.5 - 1;
    }
  }
  return values;
}

/** The network drops many spaces and knows only roughly where a letter is, so the ink decides both. */
function toWords(letters: Letter[], line: Raster): Word[] {
  const { width, height } = line;
  const ink = inkOf(line);
  const rows = Array.from({ length: height }, (_, y) =>
    ink.subarray(y * width, (y + 1) * width).map((value) => Number(value > INKED)),
  );
  // A row that is inked from end to end is a border or an underline.
  const inked = rows.map((row) => row.includes(1) && row.reduce((sum, value) => sum + value, 0) < width * 0.85);
  const [top, bottom] = inked.includes(true) ? [inked.indexOf(true), inked.lastIndexOf(true) + 1] : [0, height];
  const columns = Array.from({ length: width }, (_, x) => (rows.some((row, y) => inked[y] && row[x]) ? "#" : " ")).join(
    "",
  );
  const gaps = [...columns.matchAll(/ +/g)].map(({ index, 0: gap }) => ({ from: index, to: index + gap.length }));

  const words: Word[] = [];
  const begin = (text: string, x: number, isJoined: boolean): void =>
    void words.push({ text, isJoined, box: { x, y: top, width: 0, height: bottom - top } });
  const end = (x: number): void => {
    const box = words.at(-1)?.box;
    if (box) box.width = Math.max(1, x - box.x);
  };
  const [first, ...rest] = letters as [Letter, ...Letter[]];
  begin(first.text, Math.max(columns.indexOf("#"), first.x - height / 2), false);
  rest.forEach(({ text, x, spaceBefore }, i) => {
    const before = letters[i] as Letter;
    const between = gaps.filter(({ from, to }) => (from + to) / 2 > before.x && (from + to) / 2 <= x);
    const middle = (before.x + x) / 2;
    const [gap = { from: middle, to: middle }] = between.sort((a, b) => b.to - b.from - (a.to - a.from));
    const share = (gap.to - gap.from) / (bottom - top);
    const unspaced = [before.text, text].filter((char) => UNSPACED.test(char)).length;
    const isSpace =
      unspaced === 2
        ? share > 0.8
        : spaceBefore > 0.5 || share > 0.6 || (share > 0.28 && (spaceBefore > 0.01 || unspaced === 1));
    if (isSpace || unspaced > 0) {
      end(gap.from);
      begin(text, gap.to, !isSpace);
    } else (words.at(-1) as Word).text += text;
  });
  end(Math.min(columns.lastIndexOf("#") + 1, (letters.at(-1)?.x ?? 0) + height / 2));
  return words;
}

export class Paddle implements OcrEngine {
  private constructor(
    private readonly onnx: typeof Onnx,
    private readonly detector: Onnx.InferenceSession,
    private readonly recognizer: Onnx.InferenceSession,
    /** By the network's classes: none, the list's characters, a space. */
    private readonly alphabet: string[],
  ) {}

  /** `folder` is where setup has installed the runtime. */
  static async load(folder: string, weightsFolder: string): Promise<Paddle> {
    const weights = findWeights(weightsFolder);
    const letters = new TextDecoder().decode(readFileSync(weights.letters)).replace(/[\r\n]+$/, "");
    try {
      const onnx: typeof Onnx = createRequire(path.join(folder, "package.json"))("onnxruntime-node");
      // Left spinning after a run, its threads would take the cores from the rest of the reply.
      const extra = { session: { force_spinning_stop: "1" } };
      const options = { intraOpNumThreads: Math.min(4, availableParallelism()), enableMemPattern: false, extra };
      const detector = await onnx.InferenceSession.create(weights.detector, { ...options, enableCpuMemArena: false });
      const recognizer = await onnx.InferenceSession.create(weights.recognizer, options);
      return new Paddle(onnx, detector, recognizer, ["", ...letters.split(/\r?\n/), " "]);
    } catch (error) {
      throw new HandeyeError(
        `PP-OCR did not load: ${quote(messageOf(error), 200)}. Check HANDEYE_OCR_MODELS, or delete ${quote(folder)} and run: handeye setup`,
      );
    }
  }

  async detect(raster: Raster): Promise<Rect[]> {
    const scale = Math.min(1, Math.sqrt(MOST_PIXELS / (raster.width * raster.height)));
    const scaled = resize(raster, scale);
    const [width, height] = [scaled.width, scaled.height].map((side) => Math.ceil(side / 32) * 32) as [number, number];
    const { data } = await this.run(this.detector, scaled, width, height);
    const mask = new Uint8Array(data.length);
    for (let i = 0; i < mask.length; i++) mask[i] = Number((data[i] as number) > TEXT_LIKELIHOOD);
    return regionsIn(mask, width)
      .filter((core) => Math.min(core.width, core.height) >= 3)
      .map((core) =>
        scaleRect(grow(core, 1 + (core.width * core.height * UNSHRINK) / (2 * (core.width + core.height))), 1 / scale),
      );
  }

  async recognize(line: Raster): Promise<Word[]> {
    const scaled = resize(line, LINE_HEIGHT / line.height);
    const width = Math.ceil(scaled.width / 8 + 1) * 8;
    const { data, dims } = await this.run(this.recognizer, scaled, width, LINE_HEIGHT);
    const [, steps = 0, classes = 0] = dims;
    if (classes !== this.alphabet.length)
      throw new HandeyeError("the list of characters is not that of these OCR weights; check HANDEYE_OCR_MODELS");

    const letters: Letter[] = [];
    let [last, confidence, spaceBefore] = [0, 0, 0];
    for (let step = 0; step < steps; step++) {
      const odds = (data as Float32Array).subarray(step * classes, (step + 1) * classes);
      let best = 0;
      for (let i = 1; i < classes; i++) if ((odds[i] as number) > (odds[best] as number)) best = i;
      const text = this.alphabet[best] as string;
      spaceBefore = Math.max(spaceBefore, odds[classes - 1] as number);
      if (best !== last && text.trim()) {
        letters.push({ text, x: ((step + 0.5) * width * line.width) / (steps * scaled.width), spaceBefore });
        confidence += odds[best] as number;
        spaceBefore = 0;
      }
      last = best;
    }
    return confidence > letters.length * LEAST_CONFIDENCE ? toWords(letters, line) : [];
  }

  private async run(
    session: Onnx.InferenceSession,
    raster: Raster,
    width: number,
    height: number,
  ): Promise<Onnx.Tensor> {
    const input = new this.onnx.Tensor("float32", toPlanes(raster, width, height), [1, 3, height, width]);
    return (await session.run({ [session.inputNames[0] as string]: input }))[
      session.outputNames[0] as string
    ] as Onnx.Tensor;
  }
}
