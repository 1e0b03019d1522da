/** Answers a consent wall with as little consent as it allows. What is in doubt is left to the model. */

import { CHECKABLE_ROLES, hasState, type UiNode } from "../../core/node.ts";
import { fold } from "../../core/search.ts";
import { quote } from "../../core/text.ts";
import type { Call } from "../../engine/client.ts";
import type { Target } from "../../engine/target.ts";
import { textOf } from "../context.ts";
import type { Scene } from "../scene.ts";
import * as words from "./consent-words.ts";
import { type Box, buttonIn, isNamed, PAGE, readBoxes, works } from "./layers.ts";

const { ACCEPT, REJECT, SAVE, SETTINGS } = words;
const CLICK = { do: "click" } as const;
const MOST_MARKS = 30;
/** How many lines a wall's buttons may stand from its words. */
const REACH = 60;

export interface Wall extends Box {
  /** The text before its words on consent, which may be about something else. */
  preamble: string;
}

/** Costs no look at the page. */
export function mayShowConsentWall({ lines, screen }: Scene): boolean {
  return screen.kind === "tab" && !screen.isOverlay && words.asksConsent(fold(lines.join(" ")));
}

const isAnswer = (node: UiNode): boolean => isNamed(node, REJECT) || isNamed(node, ACCEPT);

/** Where the box first speaks of consent. A link counts only in mid-sentence, since every footer has one. */
function startOfNotice(nodes: UiNode[]): number {
  let text = "";
  let start = 0;
  for (const [at, node] of nodes.entries()) {
    const goesOn = node.role === "link" && /[\p{L},]$/u.test(text) && !nodes[at - 1]?.actionable;
    if (node.actionable && !(goesOn && /^\p{Ll}|^Cookies$/u.test(node.name))) {
      if (node.role !== "link") [text, start] = ["", at + 1];
    } else text += ` ${textOf(node)}`;
    if (words.asksConsent(fold(text))) return words.asksConsent(fold(textOf(node))) ? at : Math.max(start, at - 2);
  }
  return -1;
}

/** The notice and its own buttons: an application may fill the rest of the box. */
function wallIn(box: Box): Wall | undefined {
  const start = startOfNotice(box.nodes);
  if (start < 0) return undefined;
  const rest = box.nodes.slice(start, start + REACH);
  const firstAnswer = rest.findIndex(isAnswer);
  const end = rest.findIndex(
    (node, at) => firstAnswer >= 0 && at > firstAnswer && !node.actionable && /\p{L}{3}/u.test(node.name),
  );
  const before = box.nodes.slice(0, start);
  const above = before.slice(-4).filter((node) => isNamed(node, words.GO_ON_WITHOUT));
  const nodes = [...above, ...(end < 0 ? rest : rest.slice(0, end))];
  const isExplicit = nodes.some((node) => isAnswer(node) && words.EXPLICIT.test(fold(node.name)));
  const isAbout = nodes.some((node) => isAnswer(node) || isNamed(node, SETTINGS) || isNamed(node, SAVE));
  if (nodes.some((node) => node.editable) || !(box.id === PAGE ? isExplicit : isAbout || box.isInTheWay))
    return undefined;
  return { ...box, nodes, preamble: before.map(textOf).join(" ") };
}

export async function findConsentWall(target: Target, call: Call): Promise<Wall | undefined> {
  const walls = (await readBoxes(target, call, "screen")).flatMap((box) => wallIn(box) ?? []);
  return walls.find(({ id }) => id !== PAGE) ?? walls[0];
}

async function answer(target: Target, call: Call, button: UiNode, outcome: string): Promise<string | undefined> {
  const isDone = await works(target, call, CLICK, button);
  return isDone ? `a consent wall was ${outcome} with ${quote(textOf(button), 60)}` : undefined;
}

function isGiven(node: UiNode): boolean {
  const isSet = CHECKABLE_ROLES.has(node.role) ? hasState(node, "checked") : hasState(node, "pressed");
  return isSet && !hasState(node, "disabled") && !isNamed(node, words.OFF);
}

/** The settings may be a box of their own, and may scroll. */
async function rejectInSettings(target: Target, call: Call, wall: Box): Promise<string | undefined> {
  const isPanel = (box: Box): boolean =>
    (box.id === wall.id || box.isInTheWay) && [REJECT, SAVE].some((name) => buttonIn(box, name));
  const readPanel = async (): Promise<Box | undefined> => (await readBoxes(target, call, "all")).findLast(isPanel);
  const panel = await readPanel();
  if (!panel) return undefined;
  const isChoice = (node: UiNode): boolean => node.role === "radio" || node.toggles === true;
  const reject = buttonIn({ ...panel, nodes: panel.nodes.filter((node) => !isChoice(node)) }, REJECT);
  if (reject) return answer(target, call, reject, "rejected");

  const offs = panel.nodes.filter((node) => isChoice(node) && isNamed(node, words.OFF));
  for (const off of offs.slice(0, MOST_MARKS)) await works(target, call, { do: "check" }, off);
  for (const mark of (offs.length > 0 ? await readPanel() : panel)?.nodes.filter(isGiven).slice(0, MOST_MARKS) ?? [])
    await works(target, call, { do: "uncheck" }, mark);
  const now = await readPanel();
  const save = now && !now.nodes.some(isGiven) ? buttonIn(now, SAVE) : undefined;
  return save && answer(target, call, save, "rejected");
}

/** Any button that we do not know may be the way to say no, and any other subject may be what is agreed to. */
function offersOnlyConsent({ nodes, preamble }: Wall): boolean {
  const isKnown = (node: UiNode): boolean =>
    node.role === "link"
      ? !words.MAY_REFUSE.test(fold(node.name))
      : [ACCEPT, words.HARMLESS].some((name) => isNamed(node, name));
  const text = fold([preamble, ...nodes.map(textOf)].join(" "));
  return (
    nodes.every((node) => !node.actionable || node.role === "iframe" || isKnown(node)) &&
    !words.OTHER_SUBJECT.test(text)
  );
}

/** Where a link leads, less the page's own address. */
async function addressOf(target: Target, { progress }: Call, { key }: UiNode): Promise<string> {
  const scope = { extent: "all", within: key, addresses: true } as const;
  const { nodes, url = "" } = await target.observe(scope, progress.allow(progress.patienceMs));
  return (nodes[0]?.value ?? "").replace(url.split("#")[0] as string, "");
}

/** Gives a note on what was answered, or nothing if the wall stands. */
export async function dismissConsentWall(target: Target, call: Call, wall: Wall): Promise<string | undefined> {
  const reject = buttonIn(wall, REJECT);
  if (reject) return answer(target, call, reject, "rejected");

  const settings = buttonIn(wall, SETTINGS);
  // A link may take the run to another page.
  const staysHere = settings && (settings.role !== "link" || /^(#|$)/.test(await addressOf(target, call, settings)));
  if (staysHere) return (await works(target, call, CLICK, settings)) ? rejectInSettings(target, call, wall) : undefined;
  const accept = offersOnlyConsent(wall) ? buttonIn(wall, ACCEPT) : undefined;
  return accept && answer(target, call, accept, "accepted, as it offers nothing else,");
}
