/** How a `uiv.*` call is defined, and the forms of argument that several share. */

import * as z from "zod";
import type { Session } from "../session.ts";

export interface ApiCall {
  args: z.ZodType[];
  run(session: Session, ...args: unknown[]): unknown;
  /** Its value comes from the script or the user's own file, not from a screen, so secrets in it are left alone. */
  isOwnData?: boolean;
}

export type Api = Record<string, ApiCall>;

type Values<Shapes> = { [At in keyof Shapes]: z.output<Shapes[At]> };

export function define<const Shapes extends z.ZodType[]>(
  args: Shapes,
  run: (session: Session, ...args: Values<Shapes>) => unknown,
): ApiCall {
  return { args, run: run as ApiCall["run"] };
}

export const ownData = (call: ApiCall): ApiCall => ({ ...call, isOwnData: true });

/** Options that may be left out. One that we do not know draws a warning. */
export const options = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z
    .object(shape)
    .partial()
    .prefault({} as never);

export const LONGEST_WAIT_S = 86_400;

export const name = z.string().min(1).max(2000);
export const text = z.union([z.string(), z.number().transform(String), z.boolean().transform(String)]);
export const scope = z.enum(["browser", "desktop"]);
export const duration = z.number().min(0).max(LONGEST_WAIT_S);
export const waiting = { timeout: duration, required: z.boolean() };
export const regExp = z.object({ source: z.string(), flags: z.string() });

const rect = z.object({ left: z.number(), top: z.number(), width: z.number(), height: z.number() });

/** A finder's result, or a point that the script has made up. */
export const match = z.looseObject({
  x: z.number(),
  y: z.number(),
  handle: z.number().optional(),
  rect: rect.optional(),
  scope: z.enum(["browser", "desktop", "image"]).optional(),
});
export type GivenMatch = z.output<typeof match>;

/** A locator or a match. */
export const element = z.union([name, match]);
export type GivenElement = z.output<typeof element>;

const size = { width: z.number().positive(), height: z.number().positive() };
const fromCorner = ({ left, top, ...rest }: z.output<typeof rect>) => ({ x: left, y: top, ...rest });

/** A match or a rectangle. */
export const area = z.union([
  z
    .object({ rect, scope: match.shape.scope })
    .transform((given) => ({ ...fromCorner(given.rect), scope: given.scope })),
  z.object({ x: z.number(), y: z.number(), ...size, scope: match.shape.scope }),
  rect.transform((given) => ({ ...fromCorner(given), scope: undefined })),
]);
export type GivenArea = z.output<typeof area>;
