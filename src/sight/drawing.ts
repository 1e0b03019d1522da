/** Draws on a picture, so that the interface itself is left untouched. */

import { areaOf, intersect, overlaps, type Rect, roundRect } from "../core/geometry.ts";
import type { Raster } from "../core/surface.ts";
import { bytesOf } from "./raster.ts";

type Colour = [number, number, number];

export interface Mark {
  number: number;
  box: Rect;
}

const WHITE: Colour = [255, 255, 255];
const COVER: Colour = [70, 70, 70];
/** Neighbours get different colours, so that each label is seen to belong to its own frame. */
const COLOURS: Colour[] = [
  [200, 0, 60],
  [0, 90, 200],
  [0, 120, 60],
  [130, 30, 180],
  [170, 80, 0],
];

/** Five by seven dots: one base-32 character for each row. */
const DIGITS = [
  "ehhhhhe",
  "4c4444e",
  "eh1248v",
  "eh161he",
  "26aiv22",
  "vgu11he",
  "68guhhe",
  "v124888",
  "ehhehhe",
  "ehhf12c",
];
const DOT = 2;
const PADDING = 2;
const ADVANCE = 6 * DOT;
const LABEL_HEIGHT = 7 * DOT + 2 * PADDING;
export const FRAME_WIDTH = 2;

function fill(raster: Raster, rect: Rect, colour: Colour): void {
  const { width, height } = raster;
  const data = bytesOf(raster);
  const inside = intersect(roundRect(rect), { x: 0, y: 0, width, height });
  if (areaOf(inside) === 0) return;
  const pixel = Buffer.from([...colour, 255]);
  for (let y = inside.y; y < inside.y + inside.height; y++) {
    data.fill(pixel, (y * width + inside.x) * 4, (y * width + inside.x + inside.width) * 4);
  }
}

export function drawFrame(raster: Raster, box: Rect, colour: Colour): void {
  for (const y of [box.y, box.y + box.height - FRAME_WIDTH]) fill(raster, { ...box, y, height: FRAME_WIDTH }, colour);
  for (const x of [box.x, box.x + box.width - FRAME_WIDTH]) fill(raster, { ...box, x, width: FRAME_WIDTH }, colour);
}

function write(raster: Raster, label: Rect, number: number): void {
  [...String(number)].forEach((digit, place) => {
    [...(DIGITS[Number(digit)] as string)].forEach((dots, row) => {
      for (let column = 0; column < 5; column++) {
        if (!(Number.parseInt(dots, 32) & (16 >> column))) continue;
        const x = label.x + PADDING + place * ADVANCE + column * DOT;
        fill(raster, { x, y: label.y + PADDING + row * DOT, width: DOT, height: DOT }, WHITE);
      }
    });
  });
}

/** A place at the edge of the box that hides no other label and, where it can, no other marked element. */
function placeLabel(raster: Raster, { number, box }: Mark, labels: Rect[], boxes: Rect[]): Rect {
  const width = String(number).length * ADVANCE - DOT + 2 * PADDING;
  const [right, bottom] = [box.x + box.width, box.y + box.height];
  const corners = [
    [box.x, box.y - LABEL_HEIGHT],
    [right, box.y],
    [box.x - width, box.y],
    [box.x, bottom],
    [right - width, box.y],
    [box.x, box.y],
  ] as const;
  const places = corners.map(([x, y]) => ({
    x: Math.round(Math.max(0, Math.min(x, raster.width - width))),
    y: Math.round(Math.max(0, Math.min(y, raster.height - LABEL_HEIGHT))),
    width,
    height: LABEL_HEIGHT,
  }));
  const free = places.filter((place) => !labels.some((label) => overlaps(label, place)));
  const hidesOther = (place: Rect): boolean => boxes.some((other) => other !== box && overlaps(other, place));
  return free.find((place) => !hidesOther(place)) ?? free[0] ?? (places[0] as Rect);
}

export function drawMarks(raster: Raster, marks: Mark[]): void {
  const colourOf = (i: number): Colour => COLOURS[i % COLOURS.length] as Colour;
  const boxes = marks.map(({ box }) => box);
  const labels: Rect[] = [];
  for (const [i, box] of boxes.entries()) drawFrame(raster, box, colourOf(i));
  for (const [i, mark] of marks.entries()) {
    const label = placeLabel(raster, mark, labels, boxes);
    labels.push(label);
    fill(raster, label, colourOf(i));
    write(raster, label, mark.number);
  }
}

export function cover(raster: Raster, box: Rect): void {
  fill(raster, box, COVER);
}
