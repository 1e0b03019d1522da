/** What a run has done so far: for its caller, and for the model's next decision. */

import type { Redactor } from "../core/redaction.ts";
import { asStep, type Move } from "./moves.ts";
import { describeAction, describeStep, type TakenStep } from "./outcome.ts";
import type { Performed } from "./performing.ts";
import type { RecentAction } from "./question.ts";

const RECENT_ACTIONS = 10;

/** Other notes name local files, or quote a page's console. */
function forModel(note: string): string[] {
  if (note.startsWith("download saved")) return ["a download was saved"];
  if (note.startsWith("still pending")) return ["the page is still working on it"];
  return note.startsWith("alert") ? [note] : [];
}

export class Journal {
  readonly steps: TakenStep[] = [];
  readonly notes: string[] = [];
  private readonly actions: RecentAction[] = [];

  constructor(
    private readonly redactor: Redactor,
    private readonly report: (line: string) => void,
  ) {}

  get recent(): RecentAction[] {
    return this.actions.slice(-RECENT_ACTIONS);
  }

  note(...notes: (string | undefined)[]): void {
    this.notes.push(...notes.filter((note) => note !== undefined));
  }

  replaceNote(start: string, note: string): void {
    const at = this.notes.findIndex((other) => other.startsWith(start));
    this.notes[at < 0 ? this.notes.length : at] = note;
  }

  add(move: Move, { judgement: { verdict, detail }, notes, result }: Performed, isRemembered = false): void {
    const { text, ...words } = asStep(move);
    const step: TakenStep = { ...words, text, verdict, detail, result, remembered: isRemembered || undefined };
    this.steps.push(step);
    this.note(...notes);
    this.report(describeStep(step, this.steps.length - 1));
    // The detail may give a secret's length away.
    const told = [(text?.includes("{{") ? undefined : detail) ?? [], ...notes.map(forModel)].flat().join("; ");
    this.actions.push({
      action: describeAction(words),
      kind: move.operation,
      text,
      page_changed: false,
      verdict,
      detail: this.redactor.inLines(told) || undefined,
    });
  }

  /** Known only from the look after the step. */
  setPageChanged(hasChanged: boolean): void {
    const last = this.actions.at(-1);
    if (last) last.page_changed = hasChanged;
  }
}
