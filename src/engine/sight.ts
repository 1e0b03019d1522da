import type { Settings } from "../core/settings.ts";
import type { ChannelState } from "../core/surface.ts";
import { Helper } from "../helpers/helper.ts";
import { addedLanguages, paddleWeights } from "../sight/ocr/folders.ts";
import type { EngineChoice, SightService } from "../sight/service.ts";

/** The engines take hundreds of megabytes, so they do not stay loaded for long. */
const IDLE_MS = 180_000;

export type Sight = Helper<SightService>;

export function createSight(): Sight {
  return new Helper({
    name: "Handeye's helper for OCR",
    entry: "./sight.js",
    env: { ORT_DISABLE_TELEMETRY: "1" },
    idleMs: IDLE_MS,
  });
}

export function engineFor(settings: Settings): EngineChoice {
  return { home: settings.home, weights: paddleWeights(settings), languages: addedLanguages(settings.home) };
}

export function ocrState(settings: Settings): ChannelState {
  const { weights, languages } = engineFor(settings);
  const builtIn = `Tesseract (${["eng", "chi_sim", ...languages].join(", ")}); handeye setup installs PP-OCR, which is faster and more exact`;
  return { name: "ocr", ready: true, detail: weights ? "PP-OCR" : builtIn };
}
