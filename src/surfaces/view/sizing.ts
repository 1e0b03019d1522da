/** The frame follows the view's own size, as it does in a chat. */

import { LARGEST_VIEW, type ViewRequest } from "../../core/views.ts";
import { USUAL_WIDTH } from "./context.ts";
import type { Size } from "./stage.ts";

/** What a view that fills its frame gets. */
const FIRST_HEIGHT = 600;

export class Sizing {
  size: Size;
  /** The view asks for no height at all. */
  isCollapsed = false;
  private lastChange = 0;
  /** It is as high as its frame and this much more, so following it would never end. */
  private overhang?: number;

  constructor(private readonly request: Pick<ViewRequest, "width" | "height">) {
    this.size = { width: request.width ?? USUAL_WIDTH, height: request.height ?? FIRST_HEIGHT };
  }

  get isCut(): boolean {
    return this.request.height === undefined && this.size.height === LARGEST_VIEW;
  }

  /** Says whether the frame has to change. */
  follow(wanted: { width?: number; height: number }): boolean {
    const { request, size } = this;
    const change = Math.ceil(wanted.height) - size.height;
    if (change !== 0 && change === this.lastChange) this.overhang = change;
    this.isCollapsed = request.height === undefined && wanted.height < 1;
    const keepsHeight = this.isCollapsed || change === this.overhang;
    this.size = {
      width: request.width ?? Math.min(Math.ceil(Math.max(0, wanted.width ?? 0)) || size.width, LARGEST_VIEW),
      height: request.height ?? (keepsHeight ? size.height : Math.min(size.height + change, LARGEST_VIEW)),
    };
    this.lastChange = this.size.height - size.height;
    return this.size.width !== size.width || this.size.height !== size.height;
  }
}
