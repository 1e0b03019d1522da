/** Between the coordinates of a frame's own viewport and those of the document that holds it. */

import { mapPoint, mapRect, type Point, type Rect, type Transform } from "../../core/geometry.ts";
import { ancestorsOf, boxOf } from "./dom.ts";

/** How an element is turned, skewed or mirrored. Where that puts it is measured afterwards. */
function turnOf(element: Element): DOMMatrix {
  const { transform, rotate, scale } = getComputedStyle(element);
  const functions = [
    /^\S+deg$/.test(rotate) ? `rotate(${rotate})` : [],
    scale === "none" ? [] : `scale(${scale.split(" ", 2)})`,
    transform === "none" ? [] : transform,
  ];
  const { a, b, c, d } = new DOMMatrix(functions.flat().join(" "));
  return new DOMMatrix([a, b, c, d, 0, 0]);
}

/** From the frame's viewport to this document's. */
export function placementOf(frame: Element): Transform {
  const { offsetWidth, offsetHeight, clientLeft, clientTop } = frame as HTMLElement;
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const turn = ancestorsOf(frame).reduce((inner, element) => turnOf(element).multiply(inner), new DOMMatrix());
  const turned = mapRect(turn, { x: 0, y: 0, width: offsetWidth, height: offsetHeight });
  const box = boxOf(frame);
  const { a, b, c, d, e, f } = new DOMMatrix()
    .translate(box.x, box.y)
    .scale(box.width / turned.width || 1, box.height / turned.height || 1)
    .translate(-turned.x, -turned.y)
    .multiply(turn)
    .translate(clientLeft + Number.parseFloat(paddingLeft), clientTop + Number.parseFloat(paddingTop));
  return { a, b, c, d, e, f };
}

export function clipInsideFrame(frame: Element, clip: Rect): Rect {
  return mapRect(DOMMatrix.fromMatrix(placementOf(frame)).inverse(), clip);
}

export function pointOutsideFrame(frame: Element, point: Point): Point {
  return mapPoint(placementOf(frame), point);
}
