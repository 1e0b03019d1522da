import { createHash } from "node:crypto";
import { HandeyeError, unlessCancelled } from "../../../core/errors.ts";
import { grow, intersect, type Point, type Rect, roundRect, scaleRect, shift } from "../../../core/geometry.ts";
import { flatten, type UiNode } from "../../../core/node.ts";
import type { Progress } from "../../../core/progress.ts";
import { findText, keepOnly } from "../../../core/search.ts";
import type { CaptureRequest, Frame, Observation, Picture, Raster, Scope } from "../../../core/surface.ts";
import { crop, encode, isFlat } from "../../../sight/raster.ts";
import { resize } from "../../../sight/resize.ts";
import { MOST_NODES, type Platform } from "./platform.ts";
import { isWorking } from "./processes.ts";
import { type Content, captureGroup, type Group, groupOf, readContent, SCREEN } from "./scene.ts";
import { Signs } from "./signs.ts";

const MOST_ZOOM = 4;
const BORDER = 4;
const REST_MS = 80;
const CUT = `a part is left out: a reading ends at ${MOST_NODES} objects or after a few seconds, and takes only a stretch of a long list`;

/** All that can be known of a window at one moment. */
export interface Sample {
  at: number;
  group: Group;
  content: Content;
  /** Unset where the platform gives no pictures. */
  raster?: Raster;
}

export const viewOf = ({ home: { x, y, width, height } }: Group): string => `window at ${[x, y, width, height]}`;

/** One window that a client has taken, or the whole screen. */
export class BoundWindow {
  readonly signs: Signs;
  /** It has been seen to stay as it is when left alone, so that any change is a step's doing. */
  isCalm = false;
  /** How the last step left it. */
  lastSample?: Sample;
  /** Its menus, dialogs and process, as last seen. */
  members: Pick<Group, "windows"> = { windows: [] };
  /** Where we last put it. */
  pointer?: Point;
  seenSigns = 0;
  private captured?: { signs: number; raster: Raster; stamp?: string };

  constructor(
    readonly id: string,
    readonly platform: Platform,
  ) {
    this.signs = new Signs(platform.system.onChange !== undefined);
  }

  async group(progress: Progress): Promise<Group> {
    const group = await groupOf(this.platform, this.id, progress);
    this.members = group;
    return group;
  }

  async sample(progress: Progress, extent: Scope["extent"] = "screen"): Promise<Sample> {
    const group = await this.group(progress);
    const picturing = this.pixels(group).catch(unlessCancelled);
    const [content, raster] = await Promise.all([readContent(this.platform, group, extent, progress), picturing]);
    return { at: Date.now(), group, content, raster };
  }

  /** Gives it once it has stopped drawing, or nothing if it does not answer. */
  async rest(progress: Progress): Promise<Sample | undefined> {
    await this.startWatching(progress);
    await this.signs.quietFor(REST_MS, progress.allow(REST_MS * 10), () => isWorking(this.members.windows[0]?.pid));
    return this.sample(progress.allow(REST_MS * 10)).catch(() => undefined);
  }

  /** A window's painting is reported once it has been captured. */
  async startWatching(progress: Progress): Promise<void> {
    const group = await this.group(progress);
    if (!this.captured) await this.pixels(group).catch(() => {});
  }

  async observe(scope: Scope, progress: Progress): Promise<Omit<Observation, "kind">> {
    this.seenSigns = this.signs.count;
    const group = await this.group(progress);
    const base = { title: group.windows[0]?.title ?? "Whole screen", document: this.id };
    const content =
      scope.channel === "ocr" ? undefined : await readContent(this.platform, group, scope.extent, progress);
    if (content?.absence && scope.channel === "tree")
      throw new HandeyeError(`${content.absence}. Leave out channel, to read its pixels.`);
    const omissions = group.usable.length < group.windows.length ? ["the dialog blocks the rest of the window"] : [];
    if (!content || content.absence) return { ...base, nodes: [], omissions, isBlind: true };

    let { nodes } = content;
    await this.unmarkFlat(
      flatten(nodes).filter(({ isBlind }) => isBlind),
      group,
    );
    nodes = withoutEmptyBoxes(nodes);
    if (scope.within !== undefined) nodes = [this.find(content, scope.within)];
    let matches: number | undefined;
    if (scope.find !== undefined) {
      const found = findText(nodes, scope.find);
      matches = found.count;
      nodes = keepOnly(
        nodes,
        new Set([
          ...found.nodes,
          ...flatten(nodes).filter((node) => node.isBlind || (scope.keepsRecords && node.actionable)),
        ]),
      );
    }
    const cut = content.isCut ? CUT : undefined;
    if (cut) omissions.push(cut);
    for (const node of flatten(nodes))
      node.bounds =
        node.bounds && (scope.bounds || node.isBlind) ? shift(node.bounds, -group.home.x, -group.home.y) : undefined;
    return { ...base, channel: "tree", nodes, matches, omissions, cut };
  }

  find(content: Content, key: string): UiNode {
    const node = flatten(content.nodes).find((candidate) => candidate.key === key);
    if (!node) throw new HandeyeError("it is no longer there; take a new snapshot");
    return node;
  }

  async frame(knownStamp: string | undefined, progress: Progress): Promise<Frame> {
    const group = await this.group(progress);
    const raster = await this.pixels(group);
    const captured = this.captured?.raster === raster ? this.captured : { stamp: undefined };
    captured.stamp ??= `${raster.width} ${createHash("sha1").update(raster.data).digest("base64")}`;
    const { stamp } = captured;
    return {
      stamp,
      area: group.area,
      screen: group.home,
      view: viewOf(group),
      width: raster.width,
      image: stamp === knownStamp ? undefined : raster,
    };
  }

  async capture({ area: wanted, maxSide, maxBytes }: CaptureRequest, progress: Progress): Promise<Picture> {
    const group = await this.group(progress);
    let asked: Rect | undefined = group.area;
    if (typeof wanted === "object" && "key" in wanted)
      asked = this.find(await readContent(this.platform, group, "screen", progress), wanted.key).bounds;
    else if (typeof wanted === "object") asked = requireView(group, wanted.view) && wanted.region;
    const area = intersect(roundRect(asked ?? { x: 0, y: 0, width: 0, height: 0 }), group.area);
    if (area.width * area.height === 0)
      throw new HandeyeError("it is out of view, so there is nothing to show; scroll to it first");

    const whole = await this.pixels(group);
    const density = whole.width / group.area.width;
    const part = crop(whole, scaleRect(shift(area, -group.area.x, -group.area.y), density));
    const most = typeof wanted === "object" && "region" in wanted && !wanted.keepsSize ? MOST_ZOOM : 1;
    const raster = resize(part, Math.min(most, maxSide / Math.max(part.width, part.height)));
    const { width, height } = raster;
    return {
      ...(await encode(raster, maxBytes)),
      width,
      height,
      area,
      screen: group.home,
      isCut: false,
      view: viewOf(group),
    };
  }

  /** Most boxes that tell nothing are simply empty, and not worth an OCR. */
  private async unmarkFlat(blind: UiNode[], group: Group): Promise<void> {
    if (blind.length === 0) return;
    const whole = await this.pixels(group).catch(() => undefined);
    for (const node of blind) {
      const inner = grow(shift(node.bounds as Rect, -group.area.x, -group.area.y), -BORDER);
      node.isBlind = whole !== undefined && !isFlat(whole, scaleRect(inner, whole.width / group.area.width));
    }
  }

  /** Takes no new picture where the platform says that nothing was painted. */
  private async pixels(group: Group): Promise<Raster> {
    const signs = this.signs.count;
    if (this.signs.areComplete && this.captured?.signs === signs) return this.captured.raster;
    const raster = await captureGroup(this.platform, group);
    this.captured = { signs, raster };
    return raster;
  }

  /** Whether a sign from the window system, or from a tree, is about this window. */
  isConcerned(painted: string | undefined): boolean {
    return painted === undefined || this.id === SCREEN || this.members.windows.some(({ id }) => id === painted);
  }
}

export function requireView(group: Group, view: string): true {
  if (view === viewOf(group)) return true;
  throw new HandeyeError("the window has moved or changed its size since the last screenshot; take a new one");
}

function withoutEmptyBoxes(nodes: UiNode[]): UiNode[] {
  return nodes.flatMap((node) =>
    node.isBlind === false && !node.actionable
      ? []
      : { ...node, children: node.children && withoutEmptyBoxes(node.children) },
  );
}
