/** Searches of the screen for an image or a colour. */

import { readFileSync, statSync } from "node:fs";
import path from "node:path";
import { HandeyeError, UsageError } from "../core/errors.ts";
import { toLines } from "../core/lines.ts";
import { quote } from "../core/text.ts";
import type { Rgb } from "../sight/colour-search.ts";
import type { Call } from "./client.ts";
import type { Pattern } from "./pixel-layer.ts";
import { resolve } from "./resolve.ts";
import type { Target } from "./target.ts";

const MIN_SCORE = 0.8;
const LARGEST_TEMPLATE = 10_000_000;

export interface PatternRequest {
  /** A file that the client may read. */
  image?: string;
  color?: string;
  within?: string;
}

export function imagePattern(
  file: string,
  { minScore = MIN_SCORE, isRelative = /_relative\.png$/i.test(file) } = {},
): Pattern {
  if (statSync(file).size > LARGEST_TEMPLATE)
    throw new HandeyeError(`${quote(file)} is over 10 MB. Cut out only what is to be found.`);
  return { name: path.basename(file), png: readFileSync(file), isRelative, minScore };
}

export function colourPattern(colour: string): Pattern {
  const [, digits] = /^#?([\da-f]{6}|[\da-f]{3})$/i.exec(colour.trim()) ?? [];
  if (!digits) throw new UsageError(`${quote(colour, 40)} is not a colour. Give one such as #ff8800.`);
  const hex = digits.length === 3 ? digits.replace(/./g, "$&$&") : digits;
  return { name: `#${hex.toLowerCase()}`, colour: [...Buffer.from(hex, "hex")] as Rgb };
}

export async function searchScreen(target: Target, request: PatternRequest, call: Call): Promise<string> {
  const { progress } = call;
  const { image, color = "" } = request;
  const pattern = image === undefined ? colourPattern(color) : imagePattern(image);
  const within =
    request.within === undefined ? undefined : (await resolve(target, request.within, "read", progress)).key;
  const { nodes } = await target.observe({ extent: "screen", within, bounds: true, skipsPixels: true }, progress);
  const found = await target.pixels.find(pattern, within === undefined ? undefined : nodes[0]?.bounds, progress);
  const lines = toLines(found, { idOf: (node) => target.ids.idFor(node), textLimit: 200, valueLimit: 200 });
  const summary =
    found.length === 0
      ? `(no match for ${quote(pattern.name, 80)} on screen; take a screenshot to compare)`
      : `(${found.length} ${found.length === 1 ? "match" : "matches"})`;
  return [target.header, summary, ...lines.map(({ text }) => text)].join("\n");
}
