/** What the loop knows of a target at one moment. Its text is fit to leave the machine. */

import type { DeclaredAction } from "../core/declared.ts";
import { DeadlinePassed } from "../core/errors.ts";
import { flatten, hasState, type State, type UiNode } from "../core/node.ts";
import type { Progress } from "../core/progress.ts";
import type { Observation } from "../core/surface.ts";
import { shorten } from "../core/text.ts";
import type { Target } from "../engine/target.ts";
import { isOffered, meaningOf } from "./actions.ts";
import { addressForModel } from "./address.ts";
import { contextsIn, textOf } from "./context.ts";
import { type Challenge, challengeIn } from "./walls/challenge.ts";

/** An element that the loop may act on. */
export interface Control {
  node: UiNode;
  role: string;
  name: string;
  /** Its row, group or heading. */
  context?: string;
  /** Which it is among those with the same role, name and context, from 0. */
  nth: number;
  value?: string;
  states: State[];
  /** Those of a native pick-list, in the order of the node's own. */
  options?: string[];
  isOnScreen: boolean;
  /** Set where it is no element but a declared action. As it was observed, so not for a model. */
  action?: DeclaredAction;
  /** That action's arguments and purpose. */
  meaning?: string;
}

export interface Scene {
  title: string;
  url?: string;
  /** The text on screen. */
  lines: string[];
  /** Of the whole document, in reading order. */
  controls: Control[];
  challenge?: Challenge;
  /** It asks for a password, and the goal names no secret. */
  lacksSecret?: boolean;
  /** As it was observed, so not for a model. */
  screen: Observation;
}

const NAME_LIMIT = 200;
const VALUE_LIMIT = 300;
const MEANING_LIMIT = 600;
/** Of the text that a model is shown, results take at most this much. */
const RESULTS_LIMIT = 4000;

type Clean = (text: string, limit?: number) => string;

function lineOf(node: UiNode): string {
  const value = node.value && !node.concealed ? `: ${node.value}` : "";
  const remark = node.problem ?? (hasState(node, "disabled") ? "disabled" : undefined);
  // An app's line is told by its role: route, status, narration.
  const lead = node.slot === node.role ? `${node.role}: ` : "";
  return `${lead}${textOf(node)}${value}${remark ? ` (${remark})` : ""}`;
}

/** A window does not say whether there is more. Where the rest takes too long, scrolling still leads there. */
async function readPastScreen(target: Target, screen: Observation, progress: Progress): Promise<UiNode[] | undefined> {
  const hasMore = screen.kind === "window" || screen.more || flatten(screen.nodes).some((node) => node.more);
  if (!hasMore || screen.isBlind || screen.channel === "ocr") return undefined;
  try {
    const whole = await target.observe({ extent: "all", everyOption: true, skipsPixels: true }, progress);
    return whole.document === screen.document ? whole.nodes : undefined;
  } catch (error) {
    if (error instanceof DeadlinePassed) return undefined;
    throw error;
  }
}

function controlsOf(screen: UiNode[], whole: UiNode[] | undefined, clean: Clean): Control[] {
  const isControl = (node: UiNode): boolean => node.actionable === true && node.key !== undefined;
  const shown = new Map(flatten(screen).flatMap((node) => (isControl(node) ? [[node.key, node]] : [])));
  const contexts = new Map<string | undefined, { node: UiNode; context?: string }>();
  // What is known only by its pixels is in the screen alone.
  for (const forest of whole ? [whole, screen] : [screen])
    for (const entry of contextsIn(forest, ({ key }) => shown.has(key)))
      if (isControl(entry.node) && !contexts.has(entry.node.key)) contexts.set(entry.node.key, entry);

  const counts = new Map<string, number>();
  return [...contexts.values()].map((entry) => {
    const node = shown.get(entry.node.key) ?? entry.node;
    const name = clean(textOf(node), NAME_LIMIT);
    const context = entry.context && clean(entry.context, NAME_LIMIT);
    const likeness = `${node.role}\n${name}\n${context}`;
    const nth = counts.get(likeness) ?? 0;
    counts.set(likeness, nth + 1);
    return {
      ...{ node, role: node.role, name, context, nth, isOnScreen: shown.has(node.key) },
      value: node.concealed ? "(filled)" : node.value ? clean(node.value, VALUE_LIMIT) : undefined,
      states: node.states?.filter((state) => state !== "focused") ?? [],
      options: node.options?.labels.map((label) => clean(label, NAME_LIMIT)),
    };
  });
}

function actionsOf({ actions = [] }: Observation, clean: Clean): Control[] {
  return actions.filter(isOffered).map((action) => ({
    ...{ node: { role: "action", name: action.name }, role: "action", name: clean(action.name, NAME_LIMIT) },
    ...{ nth: 0, states: [], isOnScreen: true, action, meaning: clean(meaningOf(action), MEANING_LIMIT) },
  }));
}

/** The latest first, so that a cut costs the oldest. */
function resultLines(results: Map<string, unknown>, clean: Clean): string[] {
  let room = RESULTS_LIMIT;
  return [...results].reverse().flatMap(([name, result]) => {
    const line = room > 0 ? clean(`Result of ${name}: ${JSON.stringify(result)}`, room) : "";
    room -= line.length;
    return line || [];
  });
}

function without(nodes: UiNode[], isUnwanted: (node: UiNode) => boolean): UiNode[] {
  return nodes.flatMap((node) => {
    if (isUnwanted(node)) return [];
    return node.children ? { ...node, children: without(node.children, isUnwanted) } : node;
  });
}

/** Password fields are left out unless there is a secret to type. `results` are those of the run's calls. */
export async function readScene(
  target: Target,
  showsPasswords: boolean,
  progress: Progress,
  results: Map<string, unknown> = new Map(),
): Promise<Scene> {
  const screen = await target.observe({ extent: "screen", everyOption: true }, progress);
  const whole = await readPastScreen(target, screen, progress);
  const challenge = challengeIn(screen, whole);
  const isWithheld = ({ takes, key }: UiNode): boolean =>
    takes === "files" || (takes === "password" && !showsPasswords) || (challenge?.keys.has(key) ?? false);
  const shown = without(screen.nodes, isWithheld);
  const { redactor } = target.secrets;
  const clean: Clean = (text, limit = Number.POSITIVE_INFINITY) => shorten(redactor.inText(text), limit);
  return {
    title: clean(screen.title, NAME_LIMIT),
    url: addressForModel(screen.url, redactor),
    lines: [...resultLines(results, clean), ...flatten(shown).flatMap((node) => clean(lineOf(node)) || [])],
    controls: [...actionsOf(screen, clean), ...controlsOf(shown, whole && without(whole, isWithheld), clean)],
    challenge,
    lacksSecret: !showsPasswords && flatten(screen.nodes).some((node) => node.takes === "password" && !node.concealed),
    screen,
  };
}

/** What is left of a tab or window that a step has closed. */
export function closedScene(target: Target): Scene {
  const { kind, title } = target.surface.describe();
  return {
    title: target.secrets.redactor.inText(title),
    lines: [`The ${kind} was closed`],
    controls: [],
    screen: { kind, title, document: "closed", isOverlay: true, nodes: [], omissions: [] },
  };
}

/** The control of this scene that has this description. */
export function controlLike({ controls }: Scene, wanted: Partial<Control>): Control | undefined {
  return controls.find(
    ({ role, name, context, nth }) =>
      role === wanted.role && name === wanted.name && context === wanted.context && nth === (wanted.nth ?? 0),
  );
}

export function describeControl({ role, name, context, value, states, options, meaning }: Control): string {
  return `${role}\t${name}\t${context ?? ""}\t${value ?? ""}\t${states}\t${options ?? meaning ?? ""}`;
}
