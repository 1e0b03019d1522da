/** A field may change its text only once it is left, after the step that typed it has been judged. */

import { labelOf } from "../../../core/lines.ts";
import { isReformatted } from "../../../core/reformatting.ts";
import { quote } from "../../../core/text.ts";
import { focusedElement } from "../dom.ts";
import { draftOf } from "../see/draft.ts";
import { isPassword } from "../see/passwords.ts";
import { isTextField, type TextField } from "../see/text-fields.ts";

export class LastEntry {
  private readonly text: string;

  private constructor(private readonly field: TextField) {
    this.text = field.value;
  }

  /** The field that has the focus as a step begins, unless the step is aimed at it or at its list of choices. */
  static besides(target: Element | undefined): LastEntry | undefined {
    const field = focusedElement();
    const isChoice = target?.closest('[role="option"], [role="listbox"]');
    return isTextField(field) && field.value && field !== target && !isChoice ? new LastEntry(field) : undefined;
  }

  get isCut(): boolean {
    return this.text.startsWith(this.field.value);
  }

  /** What has become of its text. A field that is emptied has mostly been sent. */
  get alteration(): string | undefined {
    const { field, text } = this;
    const now = field.value;
    if (!field.isConnected || field === focusedElement() || now === "" || now === text || isReformatted(text, now))
      return undefined;
    return `${labelOf(draftOf(field))} changed its text${isPassword(field) ? "" : ` to ${quote(now, 100)}`} as it was left`;
  }
}
