/** The mouse, in a tab and on the desktop. */

import * as z from "zod";
import { HandeyeError } from "../../core/errors.ts";
import { familyOf } from "../../core/extension.ts";
import type { Judgement } from "../../core/step.ts";
import type { Action, MouseButton, Place } from "../../core/surface.ts";
import type { Attempt } from "../../engine/attempt.ts";
import { checkMiddleClick } from "../../engine/clipboard.ts";
import { judgeEffects } from "../../engine/judge.ts";
import type { Target } from "../../engine/target.ts";
import type { Session } from "../session.ts";
import { type Scope, scopeOf, scriptingOf } from "../stage.ts";
import { type Aim, actOn, placeOf, pointOf } from "./aiming.ts";
import { type Api, type ApiCall, define, element, type GivenElement, options, scope as scopeName } from "./call.ts";

export const pointerOptions = options({
  button: z.enum(["left", "right", "middle"]),
  clickCount: z.int().min(1).max(2),
  scope: scopeName,
});
type Options = z.output<typeof pointerOptions>;

/** The same place for the real mouse, in the browser's window. */
async function onDesktop(session: Session, aim: Aim): Promise<Aim> {
  const { target, label } = aim;
  const { client, settings } = session.call;
  const scripting = scriptingOf(target);
  let offset = { x: 0, y: 0 };
  const outcome = await session.attempt(target, { do: "hover" }, async (attempt) => {
    await scripting.changeWindow({ do: "focus" }, attempt.progress);
    const { point } = await pointOf(session, attempt, aim);
    const { area, corner, pixelRatio } = await scripting.viewport(attempt.progress);
    offset = { x: (point.x - area.x + corner.x) * pixelRatio, y: (point.y - area.y + corner.y) * pixelRatio };
    return { verdict: "matched" };
  });
  if (outcome.result.verdict !== "matched") session.judge(`aim at ${label}`, outcome);

  const { title } = await session.on(target, ({ progress }) =>
    target.observe({ extent: "screen", skipsPixels: true }, progress),
  );
  const listed = settings.headless || !title ? [] : await session.on(target, (call) => client.list(call));
  const [window, another] = listed.filter(
    ({ identity, withheldTitle }) =>
      identity.kind === "window" &&
      (withheldTitle && familyOf(identity.app ?? "") ? withheldTitle : identity.title).startsWith(`${title} - `),
  );
  if (!window || another)
    throw new HandeyeError(
      "the real mouse needs a visible browser window with a title of its own; use uiv.browser.* instead",
    );
  return { target: session.stage.turnTo(await client.find(window.id, session.call)), label, offset };
}

async function inScope(session: Session, aim: Aim, scope: Scope | undefined): Promise<Aim> {
  const own = scopeOf(aim.target);
  if (own === "browser") return scope === "desktop" ? onDesktop(session, aim) : aim;
  // A control of a window, by the snapshot's words, is for `page.*` too.
  if (scope === "browser" || (scope === undefined && aim.found?.key === undefined))
    throw new HandeyeError(`${aim.label} is on the desktop; use uiv.desktop.click`);
  return aim;
}

function pointing(
  session: Session,
  given: GivenElement,
  scope: Scope | undefined,
  { verb, mayBeIdle, pointScope }: { verb: string; mayBeIdle?: boolean; pointScope?: Scope },
  send: (attempt: Attempt, at: Place) => Promise<Judgement>,
): Promise<Judgement> {
  return actOn(
    session,
    given,
    { purpose: "point", verb, scope: pointScope ?? scope ?? "browser", mayBeIdle },
    async (named) => {
      const aim = await inScope(session, named, scope);
      return session.attempt(aim.target, { do: "click" }, async (attempt) =>
        send(attempt, await placeOf(session, attempt, aim, verb)),
      );
    },
  );
}

const perform = async (attempt: Attempt, action: Action): Promise<Judgement> =>
  judgeEffects(await attempt.perform(action));

function pushButton(session: Session, attempt: Attempt, button: MouseButton, isDown: boolean): Promise<Judgement> {
  if (button === "middle" && isDown) checkMiddleClick(attempt.meant.on?.role, session.call);
  session.heldOn(attempt.target).buttons[isDown ? "add" : "delete"](button);
  return perform(attempt, { do: "button", button, isDown });
}

export function click(
  session: Session,
  given: GivenElement,
  scope: Scope | undefined,
  how: Options,
): Promise<Judgement> {
  const { button = "left", clickCount, scope: pointScope } = how;
  const verb = button === "right" ? "right_click" : clickCount === 2 ? "double_click" : "click";
  return pointing(session, given, scope, { verb, pointScope }, async (attempt, at) => {
    if (button !== "middle") return perform(attempt, { do: verb, at });
    await attempt.perform({ do: "hover", at });
    const down = await pushButton(session, attempt, button, true);
    const up = await pushButton(session, attempt, button, false);
    return up.verdict === "no_change" ? down : up;
  });
}

async function usingDevice(
  session: Session,
  target: Target,
  label: string,
  send: (attempt: Attempt) => Promise<Judgement>,
  mayBeIdle = true,
): Promise<Judgement> {
  return session.judge(label, await session.attempt(target, { do: "click" }, send), mayBeIdle);
}

/** Takes a locator, a match or `x, y`, and then options. With `mayStay`, the place may be left out. */
function pointerCall(
  run: (session: Session, at: GivenElement | undefined, given: Options) => Promise<Judgement>,
  mayStay = false,
): ApiCall {
  const place = z.union([z.number(), element]);
  const first = mayStay ? z.union([place, pointerOptions]) : place;
  return define([first, z.union([z.number(), pointerOptions]), pointerOptions], (session, at, second, third) => {
    if (typeof at === "number" && typeof second === "number") return run(session, { x: at, y: second }, third);
    if (typeof at === "number" || typeof second === "number") throw new HandeyeError("a point is two numbers: x, y");
    return typeof at === "string" || "x" in at ? run(session, at, second) : run(session, undefined, at);
  });
}

function mouseIn(scope: Scope): Api {
  const button = (isDown: boolean): ApiCall =>
    pointerCall(async (session, at, { button: which = "left", scope: pointScope }) => {
      const verb = isDown ? "down" : "up";
      if (at === undefined)
        return usingDevice(session, await session.stage.in(scope), verb, (attempt) =>
          pushButton(session, attempt, which, isDown),
        );
      return pointing(session, at, scope, { verb, mayBeIdle: true, pointScope }, async (attempt, place) => {
        await attempt.perform({ do: "hover", at: place });
        return pushButton(session, attempt, which, isDown);
      });
    }, true);
  const calls = {
    click: pointerCall((session, at, given) => click(session, at as GivenElement, scope, given)),
    move: pointerCall((session, at, { scope: pointScope }) =>
      pointing(session, at as GivenElement, scope, { verb: "hover", mayBeIdle: true, pointScope }, (attempt, place) =>
        perform(attempt, { do: "hover", at: place }),
      ),
    ),
    down: button(true),
    up: button(false),
  };
  const wheel = define([z.number(), z.number()], async (session, x, y) =>
    usingDevice(
      session,
      await session.stage.in(scope),
      `wheel ${x},${y}`,
      (attempt) => perform(attempt, { do: "wheel", by: { x, y } }),
      false,
    ),
  );
  const named = Object.entries(calls).flatMap(([name, call]) => [
    [`${scope}.${name}`, call],
    [`${scope}.mouse.${name}`, call],
  ]);
  return { ...Object.fromEntries(named), [`${scope}.mouse.wheel`]: wheel };
}

const BROWSER = mouseIn("browser");

export const POINTER: Api = { ...BROWSER, "browser.hover": BROWSER["browser.move"] as ApiCall, ...mouseIn("desktop") };
