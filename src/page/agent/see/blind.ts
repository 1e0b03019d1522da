import { areaOf, intersect } from "../../../core/geometry.ts";
import { boxOf, elementAt, viewport } from "../dom.ts";
import type { Draft } from "./draft.ts";

const LEAST = { width: 40, height: 16 };
const SPOTS = [0.2, 0.5, 0.8];

/** Marks a canvas or a plug-in that may show text. One that lies behind other content is only a backdrop. */
export function markIfBlind(draft: Draft): void {
  if (draft.role !== "img" || !draft.source.matches("canvas, embed, object")) return;
  const shown = intersect(boxOf(draft.source), viewport());
  if (areaOf(shown) === 0 || shown.width < LEAST.width || shown.height < LEAST.height) return;
  const hits = SPOTS.flatMap((x) =>
    SPOTS.map((y) => elementAt({ x: shown.x + x * shown.width, y: shown.y + y * shown.height })),
  );
  if (hits.filter((hit) => hit === draft.source).length >= hits.length - 1)
    Object.assign(draft, { isBlind: true, bounds: shown });
}
