/** The calls that go by pixels. */

import { readFileSync } from "node:fs";
import * as z from "zod";
import { HandeyeError } from "../../core/errors.ts";
import { centreOf, holdsPoint, type Rect, shift } from "../../core/geometry.ts";
import { flatten, type UiNode } from "../../core/node.ts";
import { type Progress, seconds } from "../../core/progress.ts";
import { fold } from "../../core/search.ts";
import { quote } from "../../core/text.ts";
import { colourPattern, imagePattern } from "../../engine/patterns.ts";
import type { Pattern } from "../../engine/pixel-layer.ts";
import { engineFor } from "../../engine/sight.ts";
import type { Target } from "../../engine/target.ts";
import { inReadingOrder, joinWords, type TextLine, type Word } from "../../sight/ocr/lines.ts";
import { bytesOf, decodePng, wholeOf } from "../../sight/raster.ts";
import { matchAt } from "../matches.ts";
import type { Session } from "../session.ts";
import { scopeOf } from "../stage.ts";
import { View } from "../view.ts";
import { sleep } from "./basics.ts";
import {
  type Api,
  type ApiCall,
  area,
  define,
  duration,
  type GivenArea,
  match,
  name,
  options,
  scope,
  text,
  waiting,
} from "./call.ts";

const READING_MS = 60_000;
const MOST_PIXELS = 250_000;
const WATCH = { pollMs: 80, stillMs: 800, timeoutS: 15 };

const PLACE = { scope, area };
const searchOptions = options({
  ...PLACE,
  ...waiting,
  minScore: z.number().min(0.1).max(1),
  relative: z.boolean(),
  image: name,
});
type Options = z.output<typeof searchOptions>;

/** Something on screen. `region` is in the surface's coordinates, and `box` in the script's. */
interface Sighting {
  node: UiNode;
  region: Rect;
  box: Rect;
  words: Word[];
  fields: object;
}

export function targetOf({ stage }: Session, given: { scope?: Options["scope"]; area?: GivenArea }): Promise<Target> {
  const wanted = given.scope ?? (given.area?.scope === "image" ? undefined : given.area?.scope);
  return stage.in(wanted);
}

function sightingOf(target: Target, node: UiNode): Sighting {
  const key = node.key as string;
  const { region } = target.pixels.regionOf(key) as { region: Rect };
  const box = scopeOf(target) === "browser" ? (node.bounds as Rect) : region;
  return { node, region, box, words: target.pixels.wordsOf(key), fields: { score: target.pixels.scoreOf(key) } };
}

const isIn = (box: Rect, within: Rect | undefined): boolean => !within || holdsPoint(within, centreOf(box));

async function seek(
  session: Session,
  given: Options,
  label: string,
  wantsAll: boolean,
  look: (target: Target, progress: Progress) => Promise<Sighting[]>,
): Promise<unknown> {
  const target = await targetOf(session, given);
  const { matches } = session.shared;
  const sightings = await session.poll(
    target,
    given,
    () => `${label} was not seen in [${target.id}]`,
    async (progress) => {
      session.noteCapture();
      target.checkAllowed();
      return (await look(target, progress)).filter(({ box }) => isIn(box, given.area));
    },
  );
  const all = (wantsAll ? sightings : sightings.slice(0, 1)).map(({ node, region, box, fields }, at) => {
    const { view } = target.pixels.regionOf(node.key as string) as { view: string };
    const handle = matches.keep({ target, label, box, id: target.ids.idFor(node), seen: { region, view } });
    if (at === 0) matches.mark({ target, region, caption: `${session.place}: found ${label}` });
    return { ...matchAt(box, scopeOf(target), handle), text: "", visible: true, ...fields };
  });
  return wantsAll ? all : (all[0] ?? null);
}

function patternSearch(kind: "image" | "color", wantsAll: boolean): ApiCall {
  return define([name, searchOptions], (session, what, given) => {
    const pattern: Pattern =
      kind === "color"
        ? colourPattern(what)
        : imagePattern(session.shared.files.imageFile(what, session.program.main), {
            minScore: given.minScore,
            isRelative: given.relative,
          });
    return seek(session, given, `${kind} ${quote(what, 80)}`, wantsAll, async (target, progress) => {
      const sightings = (await target.pixels.find(pattern, undefined, progress)).map((node) =>
        sightingOf(target, node),
      );
      return wantsAll && kind === "image" ? inReadingOrder(sightings) : sightings;
    });
  });
}

async function linesOn(target: Target, progress: Progress): Promise<Sighting[]> {
  const { nodes } = await target.observe({ extent: "screen", channel: "ocr", bounds: true }, progress);
  return flatten(nodes).flatMap((node) => (target.pixels.regionOf(node.key ?? "") ? sightingOf(target, node) : []));
}

async function linesInImage({ call, shared, program }: Session, image: string): Promise<TextLine[]> {
  const png = readFileSync(shared.files.imageFile(image, program.main));
  const whole = wholeOf(decodePng(png));
  const progress = call.progress.allow(READING_MS);
  const [lines = []] = await call.client.sight.call(
    "readText",
    progress,
    engineFor(call.settings),
    "stored image",
    png.toString("base64"),
    [whole],
  );
  return lines;
}

/** `?` is one character and `*` any number of them. A regular expression with many stars could take very long. */
function fitsWildcards(wanted: string, actual: string): boolean {
  let reached = new Set([0]);
  for (const char of wanted) {
    const from = Math.min(...reached);
    const next =
      char === "*"
        ? Array.from({ length: Math.max(0, actual.length - from + 1) }, (_, more) => from + more)
        : [...reached].flatMap((at) =>
            at < actual.length && (char === "?" || actual.startsWith(char, at)) ? at + char.length : [],
          );
    reached = new Set(next);
  }
  return reached.has(actual.length);
}

/** The runs of whole words that spell the text. Spaces and the punctuation around them do not count, since OCR is unsure of them. */
function runsOf(words: Word[], wanted: string): TextLine[] {
  const bare = (spelt: string): string => fold(spelt).replaceAll(" ", "");
  const pattern = bare(wanted);
  const fits = ({ text: spelt }: TextLine): boolean =>
    [spelt, spelt.replace(/^\p{P}+|\p{P}+$/gu, "")].some((form) => fitsWildcards(pattern, bare(form)));
  const runs: TextLine[] = [];
  for (let end = 1, from = 0; end <= words.length; end++) {
    const candidates = words.slice(from, end).map((_, back) => joinWords(words.slice(end - 1 - back, end)));
    const longest = /[*]/.test(wanted) ? wanted.trim().split(/\s+/).length : Number.POSITIVE_INFINITY;
    const run = candidates.find((line) => line.text.split(" ").length <= longest && fits(line));
    if (run) from = end;
    if (run) runs.push(run);
  }
  return runs;
}

function textSearch(wantsAll: boolean): ApiCall {
  return define([text.pipe(z.string().trim().min(1).max(500)), searchOptions], async (session, wanted, given) => {
    const label = `text ${quote(wanted, 80)}`;
    if (given.image === undefined)
      return seek(session, given, label, wantsAll, async (target, progress) =>
        (await linesOn(target, progress)).flatMap((line) =>
          runsOf(line.words, wanted).map(({ text: spelt, box: region }) => ({
            ...line,
            region,
            box: shift(region, line.box.x - line.region.x, line.box.y - line.region.y),
            fields: { text: spelt },
          })),
        ),
      );
    const runs = (await linesInImage(session, given.image)).flatMap(({ words }) => runsOf(words, wanted));
    const all = runs
      .filter(({ box }) => isIn(box, given.area))
      .map((run) => ({ ...matchAt(run.box, "image", 0), text: run.text }));
    if (all.length === 0 && given.required !== false)
      throw new HandeyeError(`${label} is not in ${quote(given.image, 80)}`);
    return wantsAll ? all : (all[0] ?? null);
  });
}

const read = define([searchOptions], async (session, given) => {
  const onScreen = async (): Promise<Word[][]> => {
    const target = await targetOf(session, given);
    session.noteCapture();
    const lines = await session.on(target, ({ progress }) => linesOn(target, progress));
    return lines.map(({ words, box, region }) =>
      words.map((word) => ({ ...word, box: shift(word.box, box.x - region.x, box.y - region.y) })),
    );
  };
  const lines =
    given.image === undefined ? await onScreen() : (await linesInImage(session, given.image)).map(({ words }) => words);
  const kept = lines
    .map((words) => words.filter(({ box }) => isIn(box, given.area)))
    .filter((words) => words.length > 0);
  return kept.map((words) => joinWords(words).text).join("\n");
});

async function pixelsIn(
  session: Session,
  target: Target,
  box: Rect | undefined,
): Promise<{ width: number; height: number; bytes: Buffer }> {
  session.noteCapture();
  const view = await session.on(target, ({ progress }) => View.of(target, progress));
  const raster = box ? view.cut(view.toSurface(box)) : view.raster;
  return { width: raster.width, height: raster.height, bytes: bytesOf(raster) };
}

async function colours(
  session: Session,
  given: { scope?: Options["scope"]; area: GivenArea },
): Promise<{ width: number; height: number; colors: string[] }> {
  const { width, height, bytes } = await pixelsIn(session, await targetOf(session, given), given.area);
  if (width * height > MOST_PIXELS)
    throw new HandeyeError(`that area has over ${MOST_PIXELS} pixels; take a smaller one`);
  return {
    width,
    height,
    colors: Array.from({ length: width * height }, (_, at) => `#${bytes.toString("hex", at * 4, at * 4 + 3)}`),
  };
}

function watching(wantsStill: boolean): ApiCall {
  const watchOptions = options({ ...waiting, scope, stillMs: z.number().min(0).max(600_000), timeout: duration });
  return define([area.optional(), watchOptions], async (session, box, given) => {
    const target = await session.stage.in(given.scope ?? (box?.scope === "browser" ? "browser" : "desktop"));
    const { stillMs = WATCH.stillMs, timeout = WATCH.timeoutS } = given;
    const started = Date.now();
    let last = await pixelsIn(session, target, box);
    for (let since = Date.now(); Date.now() - started < timeout * 1000; ) {
      await sleep(session, WATCH.pollMs);
      const now = await pixelsIn(session, target, box);
      const hasChanged = !now.bytes.equals(last.bytes);
      if (hasChanged) [last, since] = [now, Date.now()];
      if (wantsStill ? Date.now() - since >= stillMs && !hasChanged : hasChanged)
        return { waitedMs: Date.now() - started };
    }
    if (given.required === false) return { waitedMs: Date.now() - started, timedOut: true };
    throw new HandeyeError(
      `the area ${wantsStill ? "did not come to rest" : "did not change"} in ${seconds(timeout * 1000)}`,
    );
  });
}

export const SIGHT: Api = {
  findImage: patternSearch("image", false),
  findImages: patternSearch("image", true),
  findColor: patternSearch("color", false),
  findColors: patternSearch("color", true),
  "ocr.findText": textSearch(false),
  "ocr.findTexts": textSearch(true),
  "ocr.read": read,
  pixels: define([area, options({ scope })], (session, box, given) => colours(session, { ...given, area: box })),
  pixel: define([z.number(), z.number(), options({ scope })], async (session, x, y, given) => {
    const box = { x: Math.floor(x), y: Math.floor(y), width: 1, height: 1, scope: undefined };
    return (await colours(session, { ...given, area: box })).colors[0];
  }),
  offset: define([match, z.number(), z.number()], (_session, { x, y, rect, ...rest }, dx, dy) => ({
    ...{ ...rest, x: x + dx, y: y + dy },
    rect: rect && { ...rect, left: rect.left + dx, top: rect.top + dy },
  })),
  lastCapture: define([], ({ shared: { capture } }) =>
    capture ? { id: capture.id, ageMs: Date.now() - capture.at } : null,
  ),
  "desktop.waitStill": watching(true),
  "desktop.waitChange": watching(false),
};
