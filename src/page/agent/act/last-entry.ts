/** A field may change its text only once it is left, after the step that typed it has been judged. */

import { labelOf } from "../../../core/lines.ts";
import { isReformatted } from "../../../core/reformatting.ts";
import { fold } from "../../../core/search.ts";
import { quote } from "../../../core/text.ts";
import { focusedElement } from "../dom.ts";
import { draftOf } from "../see/draft.ts";
import { isPassword } from "../see/passwords.ts";
import { isTextField, type TextField } from "../see/text-fields.ts";

/** A card's number is often hidden like this, and kept. */
const MASK = /[*•●]{2}/;

let lastTyped: Element | undefined;

export function noteTypingInto(field: Element): void {
  lastTyped = field;
}

export class LastEntry {
  /** Its text as it was handed over. What a stepper or a shortcut did before that is no doing of the field's. */
  private given?: string;
  /** Its text as the step's click arrived, or its form was sent. What follows may be their doing. */
  private atAction?: string;
  /** A key other than Tab may mean to send or drop the text. */
  isCommanded = false;
  private readonly listening = new AbortController();

  private constructor(
    private readonly field: TextField,
    private readonly mayBeAbandoned: boolean,
  ) {
    const onLeaving = (): void => {
      this.given ??= field.value;
    };
    for (const type of ["change", "blur"])
      field.addEventListener(type, onLeaving, { capture: true, signal: this.listening.signal });
  }

  /** The field that was typed in last, if it still has the focus, and the step is not aimed at its list of choices. */
  static before(target: Element | undefined, isPointer: boolean): LastEntry | undefined {
    const field = focusedElement();
    if (field !== lastTyped || !isTextField(field) || target?.closest('[role="option"], [role="listbox"]'))
      return undefined;
    // A search box may well empty itself when the work goes on elsewhere.
    return new LastEntry(field, isPointer && !field.form?.contains(target ?? null));
  }

  hear(event: Event): void {
    if (event.type === "click" || event.type === "submit") this.atAction ??= this.field.value;
    else if (event.type === "keydown") this.isCommanded = (event as KeyboardEvent).key !== "Tab";
  }

  end(): void {
    this.listening.abort();
  }

  /** What has become of its text, unless that is as good as the same. */
  get alteration(): string | undefined {
    const { field, given } = this;
    const now = field.value;
    if (!given || !field.isConnected || now !== (this.atAction ?? now)) return undefined;
    if (now === given || isReformatted(given, now) || MASK.test(now)) return undefined;
    const label = labelOf(draftOf(field));
    if (now) return `${label} changed its text${isPassword(field) ? "" : ` to ${quote(now, 100)}`} as it was left`;
    // A field for tags empties itself too, and shows the text beside it.
    const isKept = this.mayBeAbandoned || fold((field.form ?? document.body).innerText).includes(fold(given));
    return isKept ? undefined : `${label} lost its text as it was left`;
  }
}
