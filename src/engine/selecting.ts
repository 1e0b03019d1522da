/** The `select` verb, on native lists and on those that an interface draws itself. */

import { HandeyeError } from "../core/errors.ts";
import { labelOf } from "../core/lines.ts";
import { flatten, hasState, type UiNode } from "../core/node.ts";
import { fold } from "../core/search.ts";
import { type Judgement, type Step, succeeded, valuesOf } from "../core/step.ts";
import type { Receipt } from "../core/surface.ts";
import { quote } from "../core/text.ts";
import type { Attempt } from "./attempt.ts";
import { bestMatches, holdsWords } from "./description.ts";
import { judgeChoice, judgeEffects } from "./judge.ts";
import { confirm, listCandidates, matchesFor } from "./resolve.ts";

type List = UiNode & { key: string };

const MATCHED: Judgement = { verdict: "matched" };

async function readAgain({ target, progress }: Attempt, list: List): Promise<UiNode | undefined> {
  return target.surface.ended ? undefined : target.reveal(list.key, progress).catch(() => undefined);
}

async function isOpen(attempt: Attempt, list: List): Promise<boolean> {
  const now = list.role === "listbox" ? undefined : await readAgain(attempt, list);
  return now !== undefined && hasState(now, "expanded");
}

function noteLooseChoices(attempt: Attempt, asked: string[], taken: string[]): void {
  for (const label of taken.filter((other) => !asked.some((text) => fold(text) === fold(other))))
    attempt.notes.push(`the option chosen is ${quote(label, 80)}`);
}

async function clickOption(attempt: Attempt, option: UiNode): Promise<Receipt> {
  const key = option.key as string;
  await confirm(attempt.target, { ...option, key, id: attempt.target.ids.idFor(option) }, attempt.progress);
  return attempt.perform({ do: "click", at: { key } });
}

/** Chooses from a list that the page draws itself, as a person would: open it, click the option. */
async function chooseByClicking(attempt: Attempt, list: List, text: string, chosen: UiNode[]): Promise<Judgement> {
  const { target, progress } = attempt;
  const findOptions = async (): Promise<UiNode[]> => {
    const { best } = await matchesFor(target, { name: text }, "option", progress);
    if (best.length > 0) return best;
    // A menu may be known only by its pixels.
    const { nodes } = await target.observe({ extent: "screen" }, progress);
    const lines = nodes.flatMap(({ role, isBlind, children }) => (role === "menu" && isBlind && children) || []);
    return bestMatches(lines, { name: text }, "point").best;
  };
  if (list.role !== "listbox" && !(await isOpen(attempt, list)))
    await attempt.perform({ do: "click", at: { key: list.key } });
  let options = await findOptions();
  if (list.editable && !options.some((option) => option.actionable)) {
    await attempt.perform({ do: "type", key: list.key, text });
    options = await findOptions();
  }
  const [option, another] = options;
  if (!option?.key || another) {
    const offered = another
      ? options
      : flatten((await target.observe({ extent: "screen" }, progress)).nodes).filter((node) => node.role === "option");
    const problem = `${another ? "several options fit" : "no option fits"} ${quote(text, 60)}`;
    return {
      verdict: "no_match",
      detail: `the list is open, but ${problem}${offered.length > 0 ? `; it shows ${listCandidates(target, offered)}` : ""}`,
    };
  }
  if (hasState(option, "disabled")) return { verdict: "no_match", detail: "that option is disabled" };
  chosen.push(option);
  noteLooseChoices(attempt, [text], [option.name]);
  // In a list that takes several, a second click would take the choice back. The list is closed afterwards.
  if (hasState(option, "selected") && (list.role === "listbox" || (await chosenBeside(attempt, option))))
    return MATCHED;

  const receipt = await clickOption(attempt, option);
  const after = await readAgain(attempt, list);
  const isShown =
    after && holdsWords(fold(`${after.value ?? ""} ${after.name === list.name ? "" : after.name}`), fold(option.name));
  if (isShown || (receipt.node && (hasState(receipt.node, "selected") || hasState(receipt.node, "checked"))))
    return MATCHED;
  if (after?.value) return { verdict: "no_match", detail: `it holds ${quote(after.value, 100)}` };
  const judgement = judgeEffects(receipt);
  return judgement.verdict === "changed"
    ? { verdict: "changed", detail: "the option was clicked, but the list does not say what it holds" }
    : judgement;
}

/** What is chosen in the open list that offers this option. Gives nothing unless that list takes several. */
async function chosenBeside({ target, progress }: Attempt, option: UiNode): Promise<UiNode[] | undefined> {
  const { nodes } = await target.observe({ extent: "all" }, progress);
  const offers = (box: UiNode): boolean => flatten([box]).some(({ key }) => key === option.key);
  const box = flatten(nodes).find((node) => node.takesSeveral && offers(node));
  return box && flatten([box]).filter((node) => node.role === "option" && hasState(node, "selected"));
}

/** As in a native list, a choice replaces the one before. Says what is amiss, if anything. */
async function keepOnlyChosen(attempt: Attempt, chosen: UiNode[]): Promise<string | undefined> {
  const [last] = chosen.slice(-1);
  const selected = last && (await chosenBeside(attempt, last));
  if (!selected) return undefined;
  const isAmong = (options: UiNode[], { name }: UiNode): boolean => options.some((option) => option.name === name);
  const lost = chosen.find((option) => !isAmong(selected, option));
  if (lost) return `${quote(lost.name, 60)} did not stay chosen`;
  for (const option of selected.filter((other) => !isAmong(chosen, other))) {
    const { node } = await clickOption(attempt, option);
    if (node && hasState(node, "selected")) return `${quote(option.name, 60)} stays chosen too`;
  }
  return undefined;
}

export async function select(attempt: Attempt, step: Step): Promise<Judgement> {
  const list = await attempt.element(step.on as string, "select");
  const wanted = valuesOf(step);
  if (list.options) {
    const receipt = await attempt.perform({ do: "select", key: list.key, options: wanted });
    noteLooseChoices(attempt, wanted, receipt.reading?.wanted ?? []);
    return judgeChoice(receipt);
  }
  if (list.role !== "combobox" && list.role !== "listbox" && !list.opensList) {
    throw new HandeyeError(`${labelOf(list)} is not a list of options; use click${list.editable ? " or type" : ""}`);
  }
  let judgement = MATCHED;
  const chosen: UiNode[] = [];
  for (const text of wanted) {
    const next = await chooseByClicking(attempt, list, text, chosen);
    if (!succeeded(next.verdict)) return next;
    if (next.verdict === "changed") judgement = next;
  }

  const staysOpen = await isOpen(attempt, list);
  const fault = staysOpen || list.role === "listbox" ? await keepOnlyChosen(attempt, chosen) : undefined;
  if (staysOpen) await attempt.perform({ do: "press", chord: { modifiers: [], key: "Escape" } });
  return fault ? { verdict: "no_match", detail: fault } : judgement;
}
