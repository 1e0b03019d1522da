/** Answers a consent wall with as little consent as it allows. */

import { CHECKABLE_ROLES, hasState, type UiNode } from "../../core/node.ts";
import { fold } from "../../core/search.ts";
import { quote } from "../../core/text.ts";
import type { Call } from "../../engine/client.ts";
import type { Target } from "../../engine/target.ts";
import { textOf } from "../context.ts";
import type { Scene } from "../scene.ts";
import { ACCEPT, asksConsent, EXPLICIT, IS_ABOUT_CONSENT, REJECT, SAVE, SETTINGS } from "./consent-words.ts";
import { type Box, buttonIn, PAGE, readBoxes, works } from "./layers.ts";

const CLICK = { do: "click" } as const;
const MOST_MARKS = 30;

export function isAboutConsent(goal: string): boolean {
  return IS_ABOUT_CONSENT.test(fold(goal));
}

/** Costs no look at the page. */
export function mayShowConsentWall({ lines, screen }: Scene): boolean {
  return screen.kind === "tab" && !screen.isOverlay && asksConsent(fold(lines.join(" ")));
}

function isConsentWall(box: Box): boolean {
  const words = box.nodes.filter((node) => !node.actionable || node.role === "link").map(textOf);
  if (!asksConsent(fold(words.join(" ")))) return false;
  if (box.id !== PAGE) return !box.nodes.some((node) => node.editable);
  const answers = [REJECT, ACCEPT].flatMap((name) => buttonIn(box, name) ?? []);
  return answers.some((node) => node.role !== "link" && EXPLICIT.test(fold(node.name)));
}

export async function findConsentWall(target: Target, call: Call): Promise<Box | undefined> {
  const walls = (await readBoxes(target, call, "screen")).filter(isConsentWall);
  return walls.find(({ id }) => id !== PAGE) ?? walls[0];
}

async function answer(target: Target, call: Call, button: UiNode, outcome: string): Promise<string | undefined> {
  const isDone = await works(target, call, CLICK, button);
  return isDone ? `a consent wall was ${outcome} with ${quote(textOf(button), 60)}` : undefined;
}

/** The settings may be a box of their own, and may scroll. */
async function rejectInSettings(target: Target, call: Call, wall: Box): Promise<string | undefined> {
  const isPanel = (box: Box): boolean =>
    (box.id === wall.id || box.isInTheWay) && [REJECT, SAVE].some((name) => buttonIn(box, name));
  const readPanel = async (): Promise<Box | undefined> => (await readBoxes(target, call, "all")).findLast(isPanel);
  const panel = await readPanel();
  if (!panel) return undefined;
  const reject = buttonIn(panel, REJECT);
  if (reject) return answer(target, call, reject, "rejected");

  const isGiven = (node: UiNode): boolean =>
    CHECKABLE_ROLES.has(node.role) && node.role !== "radio" && hasState(node, "checked") && !hasState(node, "disabled");
  for (const mark of panel.nodes.filter(isGiven).slice(0, MOST_MARKS))
    await works(target, call, { do: "uncheck" }, mark);
  const now = (await readPanel()) ?? panel;
  const save = buttonIn(now, SAVE);
  const kept = now.nodes.filter(isGiven).length;
  return save && answer(target, call, save, kept === 0 ? "rejected" : `rejected, but for ${kept} of its choices,`);
}

/** Gives a note on what was answered, or nothing if the wall stands. */
export async function dismissConsentWall(target: Target, call: Call, wall: Box): Promise<string | undefined> {
  const reject = buttonIn(wall, REJECT);
  if (reject) return answer(target, call, reject, "rejected");

  const settings = buttonIn(wall, SETTINGS);
  // Such a link would take the run to another page.
  const staysHere = settings && (settings.role !== "link" || /^(#|$)/.test(await addressOf(target, call, settings)));
  let now: Box | undefined = wall;
  if (staysHere && (await works(target, call, CLICK, settings))) {
    const note = await rejectInSettings(target, call, wall);
    if (note) return note;
    now = await findConsentWall(target, call);
  }
  const accept = now && !buttonIn(now, REJECT) && buttonIn(now, ACCEPT);
  return accept ? answer(target, call, accept, "accepted, for want of a way to reject it,") : undefined;
}

/** Where a link leads, less the page's own address. */
async function addressOf(target: Target, { progress }: Call, { key }: UiNode): Promise<string> {
  const scope = { extent: "all", within: key, addresses: true } as const;
  const { nodes, url = "" } = await target.observe(scope, progress.allow(progress.patienceMs));
  return (nodes[0]?.value ?? "").replace(url.split("#")[0] as string, "");
}
