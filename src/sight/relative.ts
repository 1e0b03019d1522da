/** The frames of a relative image. */

import type { Rgb } from "./colour-search.ts";

export const ANCHOR_COLOUR: Rgb = [0, 255, 0];
export const TARGET_COLOUR: Rgb = [254, 20, 146];
