/** A field may change its text only once it is left, after the step that typed it has been judged. */

import { labelOf } from "../../../core/lines.ts";
import { isReformatted } from "../../../core/reformatting.ts";
import { fold } from "../../../core/search.ts";
import { quote } from "../../../core/text.ts";
import { focusedElement } from "../dom.ts";
import { draftOf } from "../see/draft.ts";
import { isPassword } from "../see/passwords.ts";
import { isControl } from "../see/roles.ts";
import { isTextField, type TextField } from "../see/text-fields.ts";
import { trackerStatus } from "./settle.ts";

/** A card's number is often hidden like this, and kept. */
const MASK = /[*•●]{2}/;
const CHOICE = '[role="option"], [role="listbox"]';
/** Such a control is there to change or drop the text. */
const EDITING_NAME = /^[-+−×✕]$|\b(cancel|clear|close|reset|discard|(in|de)cre(ase|ment))\b/i;
/** Such as `1,000.00`, `$5`, `20 kg` or a date. */
const FIGURE = /^(?=.*\d)\P{L}+\p{L}{0,3}$/u;
const LEADS_ELSEWHERE = '[href]:not([href=""], [href="#"], [href="#!"], [href="#0"], [href^="javascript:" i])';

export interface Alteration {
  words: string;
  /** What was typed is lost, and not as the step's purpose. */
  isGrave: boolean;
}

let lastTyped: Element | undefined;
let late: { field: TextField; given: string; text: string; words: string } | undefined;

export function noteTypingInto(field: Element): void {
  lastTyped = field;
  if (late?.field === field) late = undefined;
}

/** Whether `sender` may send what has become of the text that the field was `given`. */
function maySend(sender: Element, { value }: TextField, given = ""): boolean {
  if (sender instanceof HTMLFormElement) return true;
  const { role, name } = draftOf(sender);
  if (role === "button") return true;
  // Anything else may be a suggestion, whose field is emptied, put back or filled in as it is left, but not limited.
  const isLimited = (FIGURE.test(given) && FIGURE.test(value)) || (value !== "" && given.startsWith(value));
  // A text that is put back can look limited too.
  const isSuggestion = FIGURE.test(name) || fold(name).startsWith(fold(given));
  return isLimited && /^(link|clickable)$/.test(role) && !sender.matches(LEADS_ELSEWHERE) && !isSuggestion;
}

/** Tells, once, of a field that changed after an earlier click, if `sender` may be about to send it. */
export function takeLateAlteration(sender: Element): string | undefined {
  if (!late) return undefined;
  const { field, given, text, words } = late;
  if (
    field.form?.contains(sender) === false ||
    !maySend(sender, field, given) ||
    EDITING_NAME.test(draftOf(sender).name)
  )
    return undefined;
  late = undefined;
  return field.isConnected && field.value === text ? words : undefined;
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
    const { field, given = "", change } = this;
    // A step that has worked is not failed for what came after it, lest it be repeated.
    if (change?.isLoss && this.timing === "late" && !this.hasSentForm)
      late = { field, given, text: field.value, words: change.words };
  }

  get alteration(): Alteration | undefined {
    const { change } = this;
    return change && { words: change.words, isGrave: change.isLoss && this.timing !== "late" };
  }

  lossSentBy(sender: Element): string | undefined {
    const { alteration } = this;
    return alteration?.isGrave && maySend(sender, this.field, this.given) ? alteration.words : undefined;
  }

  /** What has become of its text, unless that is as good as the same. */
  private get change(): { words: string; isLoss: boolean } | undefined {
    const { field, given } = this;
    const now = field.value;
    if (!given || !field.isConnected || now === given || isReformatted(given, now) || MASK.test(now)) return undefined;
    const label = labelOf(draftOf(field));
    if (now === "") {
      const isLoss = !this.isStepsPurpose;
      const isNews = isLoss || (this.isPointer && this.timing === "before");
      const isGone = isNews && !this.mayBeDoneWith && !showsAsTags(field, given);
      return isGone ? { words: `${label} was emptied as it was left`, isLoss } : undefined;
    }
    const isCompleted = /\p{L}/u.test(given) && fold(now).includes(fold(given));
    return {
      words: `${label} changed its text${isPassword(field) ? "" : ` to ${quote(now, 100)}`} as it was left`,
      isLoss: !isCompleted && !this.isStepsPurpose,
    };
  }

  /** When it changed: before the click, by the click, or by itself before or after all that the click has sent. */
  private get timing(): "before" | "by click" | "meanwhile" | "late" {
    const { field, atAction = field.value } = this;
    if (field.value === atAction) return "before";
    const { requests, requestsAtRewrite } = trackerStatus();
    if (requestsAtRewrite === undefined) return "by click";
    return requests.length === requestsAtRewrite ? "late" : "meanwhile";
  }

  private get isStepsPurpose(): boolean {
    const { field, target, key = "Tab", timing } = this;
    if (!/^(Tab|Enter)$/.test(key) || timing === "by click") return true;
    if (!this.isPointer) return false;
    // What has no role may be one of the field's suggestions.
    if (!target || !(isControl(target) || (timing === "before" && maySend(target, field, this.given)))) return true;
    const { role, name } = draftOf(target);
    // So may a button or link, or it has taken the text.
    const hasUsedIt = timing !== "before" && /^(button|link)$/.test(role) && fold(name).includes(fold(field.value));
    return hasUsedIt || EDITING_NAME.test(name);
  }

  /** Enter has taken its text, or it is a search, or the work goes on outside its form. */
  private get mayBeDoneWith(): boolean {
    const { field, target } = this;
    const isElsewhere = field.form !== null && target !== undefined && !field.form.contains(target);
    return this.key === "Enter" || isElsewhere || /search/i.test(labelOf(draftOf(field)));
  }
}
