/** From what a script names to the place where input goes, checked at the last moment. */

import { HandeyeError } from "../../core/errors.ts";
import { centreOf, grow, holdsPoint, type Point } from "../../core/geometry.ts";
import type { Judgement } from "../../core/step.ts";
import type { Place } from "../../core/surface.ts";
import { quote } from "../../core/text.ts";
import type { StepOutcome } from "../../engine/acting.ts";
import type { Attempt } from "../../engine/attempt.ts";
import type { Purpose } from "../../engine/description.ts";
import type { Target } from "../../engine/target.ts";
import { until } from "../../engine/waiting.ts";
import { type Found, middleOf } from "../matches.ts";
import type { Session } from "../session.ts";
import { mappingOf, type Scope, scopeOf } from "../stage.ts";
import type { GivenElement, GivenMatch } from "./call.ts";
import { awaitFit, foundOf, measure, parseLocator, targetFor } from "./locating.ts";

const POINT_MARK = 6;

export interface Aim {
  target: Target;
  label: string;
  found?: Found;
  /** From the middle of what was found; with nothing found, the point itself. */
  offset?: Point;
}

/** `scope` is that of a point which names none. */
export async function aimAtMatch(session: Session, given: GivenMatch, scope: Scope | undefined): Promise<Aim> {
  if (given.scope === "image")
    throw new HandeyeError("that match is in a stored image, not on a screen; find it without the image option");
  const found = given.handle === undefined ? undefined : session.shared.matches.get(given.handle);
  if (given.handle !== undefined && !found)
    throw new HandeyeError("that match is from another run, or too old; find it again");
  if (!found)
    return { target: await session.stage.in(given.scope ?? scope), label: `${given.x},${given.y}`, offset: given };
  const middle = middleOf(found.box);
  const [x, y] = [given.x - middle.x, given.y - middle.y];
  if (x === 0 && y === 0) return { target: found.target, label: found.label, found };
  return {
    target: found.target,
    label: `${found.label} moved by ${Math.round(x)},${Math.round(y)}`,
    found,
    offset: { x, y },
  };
}

/** Waits for a locator to fit. */
export async function aimAt(session: Session, given: GivenElement, purpose: Purpose, scope?: Scope): Promise<Aim> {
  if (typeof given !== "string") return aimAtMatch(session, given, scope);
  const locator = parseLocator(given);
  const target = targetFor(session, locator);
  const label = "description" in locator ? given.replace(/\p{Cc}/gu, " ") : quote(given, 100);
  const search = { purpose, limit: 1, isBrief: true };
  const [located] = await awaitFit(session, target, locator, search, { missing: `nothing visible fitted ${label}` });
  return { target, label, found: located && foundOf(target, label, located) };
}

/** The engine's number for an element that was named as itself. */
export function idOf({ found, offset, label }: Aim): string {
  if (found?.id === undefined || offset || found.seen)
    throw new HandeyeError(
      `${label} is a place, not an element; click it, then use uiv.browser.type or uiv.desktop.type`,
    );
  return String(found.id);
}

/** The point in the script's coordinates, once what was found is known to be still there. */
export async function pointOf(session: Session, attempt: Attempt, aim: Aim): Promise<Extract<Place, { point: Point }>> {
  const { target, found, offset = { x: 0, y: 0 } } = aim;
  const moved = ({ x, y }: Point): Point => ({ x: x + offset.x, y: y + offset.y });
  // Our own pointer restyles or covers what it is over.
  const isUnderPointer = found?.seen && session.heldOn(target).over === found;
  if (found?.id !== undefined && !isUnderPointer)
    await attempt.element(String(found.id), "point", { mayBeDisabled: true });
  if (found?.seen) return { point: moved(centreOf(found.seen.region)), view: found.seen.view };

  const now = found?.key === undefined ? undefined : await measure(target, found.key, attempt.progress);
  if (found && !now) throw new HandeyeError("it is out of view; scroll to it first");
  const point = now ? moved(centreOf(now.box)) : offset;
  const { origin, view, bounds } = await mappingOf(target, attempt.progress);
  if (!holdsPoint(bounds, point))
    throw new HandeyeError(
      `${Math.round(point.x)},${Math.round(point.y)} is outside [${target.id}], which is ${bounds.width}x${bounds.height} at ${bounds.x},${bounds.y}`,
    );
  return { point: { x: point.x + origin.x, y: point.y + origin.y }, view };
}

/** An element is aimed at as itself, so that the input is hit-tested against it. */
export async function placeOf(session: Session, attempt: Attempt, aim: Aim, verb: string): Promise<Place> {
  const { target, found, offset, label } = aim;
  const caption = `${session.place}: ${verb} ${label}`;
  const held = session.heldOn(target);
  // What is being dragged lies over the place that it is taken to.
  const isElement = found?.key !== undefined && !offset && held.buttons.size === 0;
  if (isElement) session.shared.matches.mark({ ...found, caption });
  const place = isElement
    ? await attempt.place({ do: "click", on: String(found.id) }, { mayBeDisabled: verb === "hover" })
    : await pointOf(session, attempt, aim);
  if ("point" in place)
    session.shared.matches.mark({ target, caption, region: grow({ ...place.point, width: 0, height: 0 }, POINT_MARK) });
  held.over = found;
  return place;
}

/** A locator in a tab is tried until the timeout, for as long as no input has gone out: it may be covered or disabled for now. */
export async function actOn(
  session: Session,
  given: GivenElement,
  { purpose, verb, scope, mayBeIdle }: { purpose: Purpose; verb: string; scope?: Scope; mayBeIdle?: boolean },
  make: (aim: Aim) => Promise<StepOutcome>,
): Promise<Judgement> {
  const patience = session.call.progress.allow(session.timeoutOf(undefined));
  let aim = await aimAt(session, given, purpose, scope);
  let outcome = await make(aim);
  const mayRetry = typeof given === "string" && !given.startsWith("ref=") && scopeOf(aim.target) === "browser";
  let isFirst = true;
  if (outcome.isUnsent && mayRetry)
    await until(aim.target, patience, async () => {
      if (!isFirst) {
        aim = await aimAt(session, given, purpose, scope);
        outcome = await make(aim);
      }
      isFirst = false;
      return !outcome.isUnsent;
    });
  return session.judge(`${verb} ${aim.label}`, outcome, mayBeIdle);
}
