/** What each verb does, in terms of any surface. */

import { HandeyeError } from "../core/errors.ts";
import { parseChord } from "../core/keys.ts";
import { labelOf } from "../core/lines.ts";
import { CHECKABLE_ROLES, flatten, hasState, type UiNode } from "../core/node.ts";
import { type Direction, type Judgement, type Step, type Verb, valuesOf } from "../core/step.ts";
import { allowedUrl } from "./addresses.ts";
import type { Attempt } from "./attempt.ts";
import { callAction } from "./calls/calling.ts";
import { admitSecret } from "./exposure.ts";
import { readableFile } from "./file-access.ts";
import { meansTheSame } from "./ids.ts";
import { isMarkedAs, judgeChoice, judgeEffects, judgeMark, judgeTyping } from "./judge.ts";
import { confirm, resolve } from "./resolve.ts";
import { select } from "./selecting.ts";
import { slideTo } from "./sliding.ts";

export type Run = (attempt: Attempt, step: Step) => Promise<Judgement>;

const point: Run = async (attempt, step) => {
  const at = await attempt.place(step, { mayBeDisabled: step.do === "hover" });
  return judgeEffects(await attempt.perform({ do: step.do as "click", at }));
};

const drag: Run = async (attempt, step) => {
  const [, x, y] = /^\s*(-?[\d.]+)\s*,\s*(-?[\d.]+)\s*$/.exec(step.to as string) ?? [];
  const { target, progress } = attempt;
  const end = x ? undefined : await resolve(target, step.to as string, "point", progress);
  attempt.meant.to = end && attempt.aimed(end, await confirm(target, end, progress));
  const to = end ? { key: end.key } : attempt.pointOfPicture({ x: Number(x), y: Number(y) });
  return judgeEffects(await attempt.perform({ do: "drag", at: await attempt.place(step), to }));
};

const type: Run = async (attempt, { on, text = "" }) => {
  const field = on === undefined ? undefined : await attempt.element(on, "type");
  if (field?.role === "slider" && !field.editable) return slideTo(attempt, field, text);
  if (field && !field.editable) {
    const advice =
      field.options || field.role === "combobox" ? "use select" : "name a field, or click it and type without on";
    throw new HandeyeError(`${labelOf(field)} takes no text; ${advice}`);
  }
  if (field && hasState(field, "readonly")) throw new HandeyeError("it is read-only; if it has a picker, click it");
  const prepared = attempt.target.secrets.prepare(text);
  if (prepared.unlock) await admitSecret(attempt.target, attempt.progress);
  attempt.target.hasTakenSecret ||= prepared.unlock !== undefined;
  attempt.isConcealed = field?.takes === "password";
  return judgeTyping(await attempt.perform({ do: "type", key: field?.key, ...prepared }));
};

const press: Run = async (attempt, { on, text }) => {
  const key = on === undefined ? undefined : (await attempt.element(on, "type")).key;
  return judgeEffects(await attempt.perform({ do: "press", key, chord: parseChord(text as string) }));
};

/** The element as it is after a step, also when the page has drawn it anew. */
async function findAgain(attempt: Attempt, before: UiNode, after: UiNode | undefined): Promise<UiNode | undefined> {
  if (after && (meansTheSame(before, after) || (!before.item && !after.item))) return after;
  if (attempt.target.surface.ended) return undefined;
  const { nodes } = await attempt.target.observe({ extent: "screen" }, attempt.progress);
  const likes = flatten(nodes).filter((node) => meansTheSame(before, node));
  return likes.length === 1 ? likes[0] : undefined;
}

const check: Run = async (attempt, step) => {
  const checked = step.do === "check";
  const box = await attempt.element(step.on as string, "check");
  if (!CHECKABLE_ROLES.has(box.role) && !box.toggles)
    throw new HandeyeError(`${labelOf(box)} has no check mark; use click`);
  if (isMarkedAs(box, checked)) return { verdict: "matched", detail: "it already was" };
  if (!checked && box.role.endsWith("radio"))
    throw new HandeyeError("a radio button is cleared by checking another of its group");
  const receipt = await attempt.perform({ do: "click", at: { key: box.key } });
  return judgeMark(receipt, await findAgain(attempt, box, receipt.node), checked);
};

const scroll: Run = async (attempt, step) => {
  if (step.text === undefined && step.on !== undefined) {
    const { key, isOutOfView } = await attempt.element(step.on, "point", { mayBeDisabled: true });
    if (isOutOfView) await attempt.perform({ do: "scroll_to", key });
    return { verdict: "matched", detail: "it is in view" };
  }
  const at =
    step.on === undefined && step.x === undefined ? undefined : await attempt.place(step, { mayBeDisabled: true });
  const judgement = judgeEffects(await attempt.perform({ do: "scroll", at, direction: step.text as Direction }));
  return judgement.verdict === "no_change" ? { ...judgement, detail: "it goes no further that way" } : judgement;
};

const upload: Run = async (attempt, step) => {
  const files = valuesOf(step).map((file) => readableFile(file, attempt.settings));
  const { key } = await attempt.element(step.on as string, "point");
  return judgeChoice(await attempt.perform({ do: "upload", key, files }));
};

const goto: Run = async (attempt, step) => {
  const { grant } = attempt.target;
  const settings = { ...attempt.settings, allowHosts: grant.settings.allowHosts };
  const url = allowedUrl(step.text as string, settings);
  grant.settings = settings;
  return judgeEffects(await attempt.perform({ do: "goto", url }));
};

const travel: Run = async (attempt, step) => judgeEffects(await attempt.perform({ do: step.do as "back" }));

export const RUNNERS: Record<Verb, Run> = {
  click: point,
  double_click: point,
  right_click: point,
  hover: point,
  drag,
  type,
  press,
  select,
  check,
  uncheck: check,
  scroll,
  upload,
  goto,
  back: travel,
  forward: travel,
  reload: travel,
  call: callAction,
};
