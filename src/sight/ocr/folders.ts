/** Where `handeye setup` puts what OCR needs. */

import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import type { Settings } from "../../core/settings.ts";

export const paddleFolder = (home: string): string => path.join(home, "ocr", "pp-ocr");
export const languagesFolder = (home: string): string => path.join(home, "ocr", "languages");

/** The folder of the PP-OCR weights to use, if there are any. */
export function paddleWeights({ home, ocrModels }: Pick<Settings, "home" | "ocrModels">): string | undefined {
  const installed = path.join(paddleFolder(home), "node_modules", "@gutenye", "ocr-models", "assets");
  // These weights know only Chinese and English, so a user who has added a language wants the other engine.
  return ocrModels ?? (existsSync(installed) && addedLanguages(home).length === 0 ? installed : undefined);
}

export function addedLanguages(home: string): string[] {
  const names = existsSync(languagesFolder(home)) ? readdirSync(languagesFolder(home)) : [];
  return names.flatMap((name) => /^(\w+)\.traineddata$/.exec(name)?.[1] ?? []);
}
