/** Makes elements of what only a target's pixels show: lines of text, images and patches of colour. */

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { diffChars } from "diff";
import { Cancelled, HandeyeError, messageOf } from "../core/errors.ts";
import { areaOf, centreOf, intersect, overlaps, type Rect, scaleRect, shift } from "../core/geometry.ts";
import { flatten, type UiNode } from "../core/node.ts";
import type { Progress } from "../core/progress.ts";
import { findText, fold, keepOnly } from "../core/search.ts";
import type { Settings } from "../core/settings.ts";
import type { Action, Frame, Observation, Picture, Place, Scope, Surface } from "../core/surface.ts";
import type { Rgb } from "../sight/colour-search.ts";
import { areInOneRow, joinWords, type TextLine, type Word } from "../sight/ocr/lines.ts";
import { engineFor, type Sight } from "./sight.ts";

/** Reading a whole screen is slow by nature, whatever the user's timeout. */
const READING_MS = 40_000;
const SPOTS_KEPT = 3000;
const MOST_MATCHES = 50;
/** Two rounds of a blinking caret. */
const BLINK_MS = 2400;
/** An engine shrinks a tall picture until it cannot be read. The bands overlap by a line of the largest text. */
const BAND = { height: 1600, overlap: 200 };
const KEY = "pixels ";

/** What to look for, beside text. */
export type Pattern = { name: string } & ({ png: Uint8Array; isRelative: boolean; minScore: number } | { colour: Rgb });

/** Something that was found. Its boxes count from the corner of the screen, as the bounds of nodes do. */
interface Spot {
  node: UiNode;
  box: Rect;
  words: Word[];
  /** Of an image. */
  score?: number;
  frame: Omit<Frame, "image">;
  /** Looks again in the same way. */
  search(progress: Progress): Promise<UiNode[]>;
}

export const isPixelKey = (key: string): boolean => key.startsWith(KEY);

const densityOf = (frame: Frame): number => frame.width / frame.area.width;

function inImage(frame: Frame, box: Rect): Rect {
  return scaleRect(shift(box, frame.screen.x - frame.area.x, frame.screen.y - frame.area.y), densityOf(frame));
}

function onScreen(frame: Frame, box: Rect): Rect {
  return shift(scaleRect(box, 1 / densityOf(frame)), frame.area.x - frame.screen.x, frame.area.y - frame.screen.y);
}

function inBands(part: Rect): Rect[] {
  const step = BAND.height - BAND.overlap;
  const count = areaOf(part) > 0 ? Math.max(1, Math.ceil((part.height - BAND.overlap) / step)) : 0;
  return Array.from({ length: count }, (_, i) =>
    intersect(part, { ...part, y: part.y + i * step, height: BAND.height }),
  );
}

function differByOneMark(one: string, other: string): boolean {
  const changes = diffChars(one.replaceAll(" ", ""), other.replaceAll(" ", ""));
  return (["added", "removed"] as const).every(
    (kind) => changes.reduce((sum, change) => sum + (change[kind] ? change.count : 0), 0) <= 1,
  );
}

/** The shortest run of words that holds the text. */
function boxOfWords(words: Word[], text: string): Rect | undefined {
  for (let length = 1; length <= words.length; length++) {
    const runs = words.slice(length - 1).map((_, start) => joinWords(words.slice(start, start + length)));
    const run =
      runs.find((line) => fold(line.text) === fold(text)) ?? runs.find((line) => fold(line.text).includes(fold(text)));
    if (run) return run.box;
  }
  return undefined;
}

export class PixelLayer {
  private readonly name = randomUUID();
  private readonly spots = new Map<string, Spot>();
  private lastKey = 0;
  private lastRead?: { question: string; stamp: string; lines: TextLine[][] };

  constructor(
    private readonly surface: Surface,
    private readonly sight: Sight,
    private readonly settings: () => Settings,
  ) {}

  async observe(scope: Scope, progress: Progress): Promise<Observation> {
    const spot = this.spots.get(scope.within ?? "");
    if (spot)
      return { ...(await this.surface.observe({ extent: "screen" }, progress)), nodes: [spot.node], more: undefined };
    const isForced = scope.channel === "ocr";
    const asked: Scope = isForced
      ? { extent: "screen", within: scope.within, bounds: true, channel: scope.within ? undefined : "ocr" }
      : scope;
    const observation = await this.surface.observe(asked, progress);
    const all = flatten(observation.nodes);
    const isWhole = observation.isBlind || (isForced && !observation.isOverlay);
    if (scope.skipsPixels && scope.bounds) return observation;
    const blind =
      isWhole || scope.skipsPixels || scope.channel === "tree" ? [] : all.filter((node) => node.isBlind && node.bounds);
    if (!isWhole && blind.length === 0) return scope.bounds ? observation : withoutBounds(observation);

    const areas = isWhole ? [scope.within ? all[0]?.bounds : undefined] : blind.map(({ bounds }) => bounds);
    const hidden = all.flatMap(({ isLegible, bounds }) => (isLegible && bounds) || []);
    const search = async (later: Progress): Promise<UiNode[]> =>
      flatten((await this.observe({ extent: "screen", channel: scope.channel, within: scope.within }, later)).nodes);
    let texts: UiNode[][];
    try {
      texts = await this.readText(areas, hidden, search, progress);
    } catch (error) {
      if (isWhole || error instanceof Cancelled) throw error;
      return withoutBounds({
        ...observation,
        omissions: [...observation.omissions, `the text of a canvas is left out: ${messageOf(error)}`],
      });
    }
    let { matches } = observation;
    if (scope.find !== undefined) {
      const found = texts.map((nodes) => findText(nodes, scope.find as string));
      matches = found.reduce((sum, { count }) => sum + count, isWhole ? 0 : (matches ?? 0));
      if (!scope.keepsRecords) texts = texts.map((nodes, i) => keepOnly(nodes, found[i]?.nodes ?? new Set()));
    }
    for (const [i, node] of blind.entries()) node.children = texts[i]?.length ? texts[i] : undefined;
    const nodes = isWhole ? (texts[0] ?? []) : withoutEmpty(observation.nodes, scope.find);
    const isUnread = isWhole && nodes.length === 0 && scope.find === undefined;
    const omissions = [...observation.omissions, ...(isUnread ? ["no text could be read; take a screenshot"] : [])];
    const result = { ...observation, nodes, matches, omissions, channel: isWhole ? "ocr" : observation.channel };
    return scope.bounds ? result : withoutBounds(result);
  }

  /** The best matches first. */
  async find(pattern: Pattern, area: Rect | undefined, progress: Progress): Promise<UiNode[]> {
    const patient = progress.allow(Math.max(progress.remainingMs, READING_MS));
    const { image, ...frame } = await this.frame(undefined, patient);
    const part = area && inImage(frame, area);
    const matches: { box: Rect; score?: number }[] =
      "colour" in pattern
        ? (await this.sight.call("findColour", patient, image ?? "", part, pattern.colour)).map((box) => ({ box }))
        : await this.sight.call("findImage", patient, image ?? "", part, pattern.png, {
            isRelative: pattern.isRelative,
            minScore: pattern.minScore,
          });
    const search = (later: Progress): Promise<UiNode[]> => this.find(pattern, area, later);
    return matches.slice(0, MOST_MATCHES).map(({ box, score }) => {
      const value = score === undefined ? undefined : `score ${score.toFixed(2)}`;
      return this.keep({
        node: { role: "img", name: pattern.name, value },
        box: onScreen(frame, box),
        words: [],
        score: score && Number(score.toFixed(2)),
        frame,
        search,
      });
    });
  }

  /** The lines in parts of a PNG, piece by piece. All boxes are in the surface's coordinates. */
  async readPicture(picture: Picture, name: string, parts: Rect[], progress: Progress): Promise<TextLine[][]> {
    const { area, base64 } = picture;
    const density = picture.width / area.width;
    const bands = parts.flatMap((part) => inBands(scaleRect(shift(intersect(part, area), -area.x, -area.y), density)));
    const patient = progress.allow(
      Math.max(progress.remainingMs, READING_MS * Math.ceil(picture.height / BAND.height)),
    );
    const engine = engineFor(this.settings());
    const read = await this.sight.call("readText", patient, engine, `${this.name} ${name}`, base64, bands);
    const placed = (word: Word): Word => ({ ...word, box: shift(scaleRect(word.box, 1 / density), area.x, area.y) });
    return read.map((lines) => lines.map(({ words }) => joinWords(words.map(placed))));
  }

  /** Whether OCR has given a snapshot such a line. */
  hasRead(fits: (text: string) => boolean): boolean {
    return [...this.spots.values()].some(({ node }) => node.role === "text" && fits(node.name));
  }

  /** Looks for it afresh. Gives what stands in its place, if that is something else. */
  async reveal(key: string, progress: Progress): Promise<UiNode | undefined> {
    const old = this.spots.get(key);
    if (!old) return undefined;
    let blink: Progress | undefined;
    for (;;) {
      const now = (await old.search(progress)).filter((node) => isPixelKey(node.key ?? ""));
      const found =
        now.find((node) => node.key === key) ??
        now.find((node) => overlaps((this.spots.get(node.key as string) as Spot).box, old.box));
      blink ??= progress.allow(BLINK_MS);
      // A caret is read as a letter while it is lit, so its other phase is waited for.
      const mayBeCaret = found && found.key !== key && differByOneMark(found.name, old.node.name);
      if (!mayBeCaret || blink.remainingMs === 0) return found;
      await sleep(BLINK_MS / 20);
    }
  }

  /** The same action, with points in the place of what we found. */
  translate(action: Action): Action {
    if ("key" in action && isPixelKey(action.key ?? ""))
      throw new HandeyeError('it is known only by its pixels; click it, then leave out "on"');
    if (!("at" in action) || !action.at) return action;
    return { ...action, at: this.placeOf(action.at), ...(action.do === "drag" && { to: this.placeOf(action.to) }) };
  }

  /** Its box in the surface's own coordinates. */
  regionOf(key: string, words?: string): { region: Rect; view: string } | undefined {
    const spot = this.spots.get(key);
    if (!spot) return undefined;
    const box = (words === undefined ? undefined : boxOfWords(spot.words, words)) ?? spot.box;
    return { region: shift(box, spot.frame.screen.x, spot.frame.screen.y), view: spot.frame.view };
  }

  scoreOf(key: string): number | undefined {
    return this.spots.get(key)?.score;
  }

  /** Of a line of text, in the coordinates of `regionOf`. */
  wordsOf(key: string): Word[] {
    const spot = this.spots.get(key);
    return (
      spot?.words.map((word) => ({ ...word, box: shift(word.box, spot.frame.screen.x, spot.frame.screen.y) })) ?? []
    );
  }

  private placeOf(place: Place): Place {
    const found = "key" in place ? this.regionOf(place.key, place.words) : undefined;
    return found ? { point: centreOf(found.region), view: found.view } : place;
  }

  private frame(knownStamp: string | undefined, progress: Progress): Promise<Frame> {
    if (!this.surface.frame) throw new HandeyeError("this target has no pixels; use a plain snapshot");
    return this.surface.frame(knownStamp, progress);
  }

  /** The lines of each area. An area that is unset is all there is. */
  private async readText(
    areas: (Rect | undefined)[],
    hidden: Rect[],
    search: Spot["search"],
    progress: Progress,
  ): Promise<UiNode[][]> {
    const patient = progress.allow(Math.max(progress.remainingMs, READING_MS));
    const engine = engineFor(this.settings());
    const question = JSON.stringify([areas, engine]);
    const known = this.lastRead?.question === question ? this.lastRead : undefined;
    const { image, ...frame } = await this.frame(known?.stamp, patient);
    const parts = areas.map((area) =>
      area ? inImage(frame, area) : scaleRect({ ...frame.area, x: 0, y: 0 }, densityOf(frame)),
    );
    const lines =
      image === undefined
        ? (known?.lines ?? [])
        : await this.sight.call("readText", patient, engine, this.name, image, parts);
    this.lastRead = { question, stamp: frame.stamp, lines };

    return lines.map((found) => {
      const placed = found.map(({ words }) =>
        joinWords(words.map((word) => ({ ...word, box: onScreen(frame, word.box) }))),
      );
      const shown = placed.filter(({ box }) => !hidden.some((field) => overlaps(field, box)));
      const counts = new Map<string, number>();
      for (const { text } of shown) counts.set(text, (counts.get(text) ?? 0) + 1);
      return shown.map(({ text, box, words }) => {
        // The rest of its row tells one "Delete" from the next.
        const row =
          (counts.get(text) ?? 0) > 1
            ? shown.filter((other) => areInOneRow(other.box, box)).map((other) => other.text)
            : [];
        const item =
          row.length > 1
            ? { texts: row, anchors: row.filter((other) => counts.get(other) === 1 && /\p{L}/u.test(other)) }
            : undefined;
        return this.keep({ node: { role: "text", name: text, item }, box, words, frame, search });
      });
    });
  }

  /** The same thing in the same place keeps its key. */
  private keep(spot: Spot): UiNode {
    const { node, box } = spot;
    let key = "";
    for (const [other, known] of this.spots)
      if (known.node.name === node.name && known.node.role === node.role && overlaps(known.box, box)) key = other;
    key ||= `${KEY}${++this.lastKey}`;
    this.spots.delete(key);
    this.spots.set(key, { ...spot, node: { ...node, key, actionable: true } });
    if (this.spots.size > SPOTS_KEPT) this.spots.delete(this.spots.keys().next().value as string);
    return { ...node, key, actionable: true, bounds: box };
  }
}

function withoutBounds(observation: Observation): Observation {
  for (const node of flatten(observation.nodes)) node.bounds &&= undefined;
  return observation;
}

/** A blind part with no text is mentioned only if it can be acted on, and never as the result of a search. */
function withoutEmpty(nodes: UiNode[], find: string | undefined): UiNode[] {
  return nodes.flatMap((node) => {
    if (!node.isBlind) return node.children ? { ...node, children: withoutEmpty(node.children, find) } : node;
    const isWanted = node.actionable && (find === undefined || findText([node], find).count > 0);
    return node.children || isWanted ? node : [];
  });
}
