/** A field may change its text only once it is left, after the step that typed it has been judged. */

import { labelOf } from "../../../core/lines.ts";
import { isReformatted } from "../../../core/reformatting.ts";
import { fold } from "../../../core/search.ts";
import { quote } from "../../../core/text.ts";
import type { TrackerStatus } from "../../bridge.ts";
import { focusedElement } from "../dom.ts";
import { draftOf } from "../see/draft.ts";
import { isPassword } from "../see/passwords.ts";
import { isControl } from "../see/roles.ts";
import { isTextField, type TextField } from "../see/text-fields.ts";

/** A card's number is often hidden like this, and kept. */
const MASK = /[*•●]{2}/;
const CHOICE = '[role="option"], [role="listbox"]';
/** Such a control is there to change or drop the text. */
const EDITING_NAME = /^[-+−×✕]$|\b(cancel|clear|close|reset|discard|(in|de)cre(ase|ment))\b/i;

export interface Alteration {
  words: string;
  /** What was typed is lost, and not as the step's purpose. */
  isGrave: boolean;
}

let lastTyped: Element | undefined;

export function noteTypingInto(field: Element): void {
  lastTyped = field;
}

/** A field for tags empties itself, and shows each part of its text on its own. */
function showsAsTags(field: TextField, text: string): boolean {
  const missing = new Set(text.split(/[,;]/).map(fold).filter(Boolean));
  const walker = document.createTreeWalker(field.form ?? document.body, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node && missing.size > 0; node = walker.nextNode()) {
    const [shown, holder] = [fold(node.nodeValue ?? ""), node.parentElement];
    if (missing.has(shown) && holder?.checkVisibility() && !holder.closest(CHOICE)) missing.delete(shown);
  }
  return missing.size === 0;
}

export class LastEntry {
  /** Its text as it was handed over. What a stepper or a shortcut did before that is no doing of the field's. */
  private given?: string;
  /** Its text as the step's click arrived, or its form was sent. What follows may be their doing. */
  private atAction?: string;
  private key?: string;
  private hasSentForm = false;
  private readonly listening = new AbortController();

  private constructor(
    private readonly field: TextField,
    private readonly target: Element | undefined,
    private readonly isPointer: boolean,
  ) {
    const on = (source: EventTarget, types: string[], listener: (event: Event) => void): void => {
      for (const type of types)
        source.addEventListener(type, listener, { capture: true, signal: this.listening.signal });
    };
    on(field, ["change", "blur"], () => {
      this.given ??= field.value;
    });
    on(window, ["pointerup", "click", "submit"], ({ type }) => {
      this.atAction ??= field.value;
      this.hasSentForm ||= type === "submit";
    });
    on(field, ["keydown"], (event) => {
      this.key = (event as KeyboardEvent).key;
    });
  }

  /** The field that was typed in last, if it still has the focus, and the step is not aimed at its list of choices. */
  static before(target: Element | undefined, isPointer: boolean): LastEntry | undefined {
    const field = focusedElement();
    const isFollowed = field === lastTyped && isTextField(field) && !target?.closest(CHOICE);
    return isFollowed ? new LastEntry(field, target, isPointer) : undefined;
  }

  end(): void {
    this.listening.abort();
  }

  /** What has become of its text, unless that is as good as the same. */
  alteration(status: TrackerStatus): Alteration | undefined {
    const { field, given } = this;
    const now = field.value;
    if (!given || !field.isConnected || now === given || isReformatted(given, now) || MASK.test(now)) return undefined;
    const label = labelOf(draftOf(field));
    const isHarmless = this.isStepsPurpose || this.isAfterAction(status);
    if (now === "") {
      const isLost = !isHarmless && !this.mayBeDoneWith && !showsAsTags(field, given);
      return isLost ? { words: `${label} was emptied as it was left`, isGrave: true } : undefined;
    }
    const isCompleted = /\p{L}/u.test(given) && fold(now).includes(fold(given));
    return {
      words: `${label} changed its text${isPassword(field) ? "" : ` to ${quote(now, 100)}`} as it was left`,
      isGrave: !isCompleted && !isHarmless,
    };
  }

  /** The click has changed it, or has sent it as it was typed. */
  private isAfterAction({ rewritesLeftField, requests }: TrackerStatus): boolean {
    const { field, target, atAction = field.value } = this;
    if (field.value === atAction) return false;
    const isButton = target !== undefined && draftOf(target).role === "button";
    return !rewritesLeftField || this.hasSentForm || (isButton && requests.length > 0);
  }

  private get isStepsPurpose(): boolean {
    const { target, key = "Tab" } = this;
    if (!/^(Tab|Enter)$/.test(key)) return true;
    // What has no role may be one of the field's suggestions.
    return this.isPointer && (!target || !isControl(target) || EDITING_NAME.test(draftOf(target).name));
  }

  /** Enter has taken its text, or it is a search, or the work goes on outside its form. */
  private get mayBeDoneWith(): boolean {
    const { field, target } = this;
    const isElsewhere = field.form !== null && target !== undefined && !field.form.contains(target);
    return this.key === "Enter" || isElsewhere || /search/i.test(labelOf(draftOf(field)));
  }
}
