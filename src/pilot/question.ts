/** One step's question, as every decider gets it. Nothing else of a page leaves the machine for a decision. */

import { shorten } from "../core/text.ts";
import { type Move, type Operation, operationsOn } from "./moves.ts";
import type { Entry } from "./ranking.ts";
import type { Control, Scene } from "./scene.ts";

export interface Element {
  index: string;
  role: string;
  label: string;
  context?: string;
  /** Of an action: its arguments and purpose. */
  meaning?: string;
  value?: string;
  checked?: boolean;
  selected?: boolean;
  expanded?: boolean;
  required?: boolean;
  invalid?: boolean;
  off_screen?: boolean;
  takes_secret?: boolean;
  /** What came of acting on it on this very screen. */
  tried?: string;
  operations: Operation[];
  /** By target key. */
  options?: Record<string, string>;
}

export interface RecentAction {
  action: string;
  kind: Operation;
  text?: string;
  page_changed: boolean;
  verdict: string;
  detail?: string;
}

export interface State {
  today: string;
  page: { url?: string; title: string; text: string };
  elements: Element[];
  recent_actions: RecentAction[];
}

export interface Question {
  goal: string;
  state: State;
  /** For each operation on offer, its moves by target key. */
  moves: Map<Operation, Map<string, Move>>;
}

/** The target key of a move that is on no element. */
export const WHOLE_PAGE = "page";

export interface Situation {
  goal: string;
  scene: Scene;
  /** One page of the scene's controls. */
  entries: Entry[];
  /** What can be done besides. */
  others: Move[];
  recent: RecentAction[];
  textLimit: number;
  outcomeOf(move: Move): string | undefined;
}

const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

/** Such as `Friday 2027-01-01`, in the machine's own zone. */
export function today(now = new Date()): string {
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return `${WEEKDAYS[now.getDay()]} ${local.toISOString().slice(0, 10)}`;
}

function elementOf({ node, role, name, context, meaning, value, states, isOnScreen }: Control, index: string): Element {
  const has = (...wanted: string[]): true | undefined => states.some((state) => wanted.includes(state)) || undefined;
  const isMark = node.toggles || /checkbox|radio|switch/.test(role);
  return {
    ...{ index, role, label: name, context, meaning, value },
    checked: isMark ? (has("checked", "pressed") ?? false) : undefined,
    ...{ selected: has("selected"), expanded: has("expanded"), required: has("required"), invalid: has("invalid") },
    off_screen: isOnScreen ? undefined : true,
    takes_secret: node.takes === "password" || undefined,
    operations: [],
  };
}

export function questionOf({ goal, scene, entries, others, recent, textLimit, outcomeOf }: Situation): Question {
  const moves: Question["moves"] = new Map();
  const offer = (key: string, move: Move): void =>
    void moves.set(move.operation, (moves.get(move.operation) ?? new Map()).set(key, move));
  const elements = new Map<Control, Element>();
  for (const { control, option } of entries) {
    const element = elements.get(control) ?? elementOf(control, String(elements.size + 1));
    elements.set(control, element);
    element.operations = operationsOn(control, scene);
    const key = option === undefined ? element.index : `${element.index}:${option + 1}`;
    if (option !== undefined) element.options = { ...element.options, [key]: control.options?.[option] as string };
    for (const operation of element.operations) {
      const move = { operation, control, option };
      offer(key, move);
      if (option === undefined) element.tried ??= outcomeOf(move);
    }
  }
  for (const move of others) offer(WHOLE_PAGE, move);
  const page = { url: scene.url, title: scene.title, text: shorten(scene.lines.join("\n"), textLimit) };
  return { goal, moves, state: { today: today(), page, elements: [...elements.values()], recent_actions: recent } };
}
