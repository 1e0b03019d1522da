import { Cancelled, HandeyeError } from "../../../core/errors.ts";
import { mapRect, type Rect } from "../../../core/geometry.ts";
import { flatten, type UiNode } from "../../../core/node.ts";
import type { Progress } from "../../../core/progress.ts";
import type { Scope } from "../../../core/surface.ts";
import type { FrameView, PageNode } from "../../../page/agent/see/observe.ts";
import { Frames, type Handle } from "./frames.ts";
import { survey } from "./survey.ts";
import type { World } from "./world.ts";

/** One stuck frame, such as an advertisement, must not hold up the look at the rest. */
const FRAME_ANSWER_MS = { screen: 1000, all: 4000 };

function withoutEmptyFrames(nodes: UiNode[]): UiNode[] {
  return nodes.flatMap((node) => {
    if (!node.children) return node.role === "iframe" ? [] : node;
    const children = withoutEmptyFrames(node.children);
    return children.length > 0 || node.name || node.actionable ? { ...node, children } : [];
  });
}

/** One look at a tab: a document with the content of all its frames in place. */
export class Look {
  readonly worlds: World[] = [];
  private readonly omissions = new Set<string>();
  private matches = 0;
  private cut?: string;

  constructor(
    private readonly frames: Frames,
    private readonly scope: Scope,
    private readonly progress: Progress,
  ) {}

  async at(world: World, within: string | undefined): Promise<FrameView> {
    const view = await this.read(world, { within });
    return {
      ...view,
      nodes: this.worlds.length > 1 || this.omissions.size > 0 ? withoutEmptyFrames(view.nodes) : view.nodes,
      matches: view.matches === undefined ? undefined : this.matches,
      omissions: [...this.omissions],
      cut: this.cut,
    };
  }

  private async read(world: World, part: { within?: string; clip?: Rect }): Promise<FrameView> {
    const scope = { ...this.scope, within: undefined, ...part };
    const { surveyNeed, ...first } = await world.call("observe", scope);
    const view = surveyNeed && (await survey(world, surveyNeed)) ? await world.call("observe", scope) : first;
    this.worlds.push(world);
    this.matches += view.matches ?? 0;
    this.cut ??= view.cut;
    for (const omission of view.omissions) this.omissions.add(omission);

    const nodes = flatten(view.nodes);
    const boxes = nodes.flatMap((node) => node.bounds ?? []);
    if (boxes.length > 0) await moveToTop(world, boxes);
    const filling: Promise<void>[] = [];
    for (const node of nodes) {
      if (node.key === undefined) continue;
      if (node.role === "iframe") filling.push(this.fill(node, { world, key: node.key }));
      node.key = Frames.keyFor(world, node.key);
    }
    await Promise.all(filling);
    return view;
  }

  private async fill(node: PageNode, element: Handle): Promise<void> {
    const clip = node.frameClip;
    node.frameClip = undefined;
    try {
      const reading = this.frames.inside(element).then((world) => this.read(world, { clip }));
      const view = await this.progress.allow(FRAME_ANSWER_MS[this.scope.extent]).race(reading, "");
      if (view.nodes.length > 0) node.children = view.nodes;
      // A frame that scrolls needs a number, so that it can be scrolled.
      if (view.more) Object.assign(node, { more: view.more, actionable: true });
    } catch (error) {
      if (error instanceof Cancelled || !(error instanceof HandeyeError)) throw error;
      this.omissions.add("a frame is loading or does not answer, and is left out");
    }
  }
}

/** Rewrites rectangles of a frame's viewport as rectangles of the tab's. */
export async function moveToTop(world: World, rects: Rect[]): Promise<void> {
  for (const { host } of world.lineage) {
    if (!host) return;
    const placement = await host.world.call("placementOf", host.key);
    for (const rect of rects) Object.assign(rect, mapRect(placement, rect));
  }
}
