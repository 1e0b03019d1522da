/**
 * The last check, made when the real event arrives. Input that would reach the wrong element is
 * swallowed before the page hears it.
 */

import { isSameItem } from "../../../core/item.ts";
import { labelInContext, labelOf } from "../../../core/lines.ts";
import type { UiNode } from "../../../core/node.ts";
import { isInput } from "../../bridge.ts";
import { boxOf, elementAt, focusedElement, holds } from "../dom.ts";
import { draftOf } from "../see/draft.ts";
import { namePartsOf } from "../see/name-columns.ts";
import { publish } from "../see/observe.ts";
import { isPassword } from "../see/passwords.ts";
import { boxesFrom } from "../see/text-fields.ts";
import { describeCover, reaches } from "./aim.ts";
import { type LastEntry, takeLateAlteration } from "./last-entry.ts";

const POINTER_EVENTS = "pointerdown mousedown pointerup mouseup click dblclick auxclick contextmenu".split(" ");
const TAKING_EVENTS = ["copy", "cut", "dragstart"];
const KEY_EVENTS = "keydown keypress keyup beforeinput input change".split(" ");

export function readNode(element: Element): UiNode {
  const draft = draftOf(element);
  const node = publish([draft], { keepsRecords: true })[0] as UiNode;
  if (node.item && draft.itemBox) node.item.nameParts = namePartsOf(draft.itemBox);
  return node;
}

export interface GuardReport {
  /** An event of ours reached this document. */
  arrived: boolean;
  /** Why the input was swallowed whole. */
  refusal?: string;
  /** Why only its beginning got through. */
  mishap?: string;
}

export class Guard {
  readonly report: GuardReport = { arrived: false };
  /** Key events are ours alone, and the page must not hear them, until this many keys have come up. */
  mutedKeys = 0;
  /** Text may go only to this field. */
  field?: Element;
  private boxAtPress?: string;

  constructor(
    private readonly pointer: { target?: Element; expected?: UiNode } | undefined,
    private readonly lastEntry: LastEntry | undefined,
    private readonly onPress: () => void,
  ) {}

  /** Whether the page may hear the event. */
  admits(event: Event): boolean {
    if (TAKING_EVENTS.includes(event.type)) return this.admitsTaking(event);
    if (event.type === "submit") return this.admitsForm(event.target as Element);
    return event instanceof MouseEvent ? this.admitsPointer(event) : this.admitsKey(event);
  }

  private admitsForm(form: Element): boolean {
    const objection = this.objectionToEntry("form", form);
    this.report.mishap ??= objection;
    return !objection;
  }

  private objectionToEntry(held: "form" | "click", sender: Element): string | undefined {
    const words = this.lastEntry?.lossSentBy(sender) ?? takeLateAlteration(sender);
    return words && `${words}, so the ${held} was held back; type what the field keeps, or repeat this step`;
  }

  private admitsTaking(event: Event): boolean {
    const field = event.type === "dragstart" ? (event.target as Element) : focusedElement();
    if (!field || !isPassword(field)) return true;
    this.report.mishap = "a password or secret is not let out of its field";
    return false;
  }

  private admitsPointer(event: MouseEvent): boolean {
    const { report, pointer } = this;
    if (event.type === "pointerdown" && !report.arrived) {
      report.arrived = true;
      report.refusal = pointer && this.objectionToPress(event);
      if (!report.refusal) this.onPress();
    } else if (event.type === "pointerup" && pointer?.target?.isConnected && this.boxAtPress) {
      // Some controls act on the release already.
      report.mishap ??= this.objectionToEntry("click", pointer.target);
    } else if (event.type === "click" && event.detail === 1 && pointer?.target && !report.refusal && this.boxAtPress) {
      report.mishap ??= this.objectionToClick(event, pointer.target);
      this.boxAtPress = undefined;
    }
    return !report.refusal && !report.mishap;
  }

  private objectionToPress(event: MouseEvent): string | undefined {
    const { target, expected } = this.pointer ?? {};
    const hit = elementAt({ x: event.clientX, y: event.clientY });
    if (!target?.isConnected || !reaches(hit, target)) {
      return `${describeCover(hit, target)} came under the pointer at the last moment, so the click was held back; look and try again`;
    }
    const now = readNode(target);
    if (expected?.actionable && (now.name !== expected.name || !isSameItem(expected.item, now.item))) {
      return `it turned into ${labelInContext(now)} at the last moment, so the click was held back; take a new snapshot`;
    }
    this.boxAtPress = JSON.stringify(boxOf(target));
    return undefined;
  }

  /** The press takes the focus from a field, and a page may answer that by moving things. */
  private objectionToClick(event: MouseEvent, target: Element): string | undefined {
    if (!target.isConnected) return undefined;
    const now = readNode(target);
    if (now.item && !isSameItem(this.pointer?.expected?.item, now.item)) {
      return `the press turned it into ${labelInContext(now)}, so the click was held back`;
    }
    const objection = this.objectionToEntry("click", target);
    if (objection) return objection;
    const box = boxOf(target);
    const hasMoved = box.width > 0 && JSON.stringify(box) !== this.boxAtPress;
    if (hasMoved && !holds(target, elementAt({ x: event.clientX, y: event.clientY }))) {
      return "it moved away between press and release, so it was not clicked; try again";
    }
    return undefined;
  }

  private admitsKey(event: Event): boolean {
    const { report, field } = this;
    report.arrived = true;
    if (this.mutedKeys > 0) {
      if (event.type === "keyup") this.mutedKeys--;
      return false;
    }
    const focused = focusedElement();
    if (
      field &&
      (event.type === "keydown" || event.type === "beforeinput") &&
      !holds(field, focused) &&
      !boxesFrom(field).includes(focused as HTMLInputElement)
    ) {
      report.mishap = `the focus moved to ${focused ? labelOf(draftOf(focused)) : "nothing"}, so the rest was held back`;
      return false;
    }
    return true;
  }
}

let guard: Guard | undefined;

export function setGuard(next: Guard | undefined): void {
  guard = next;
}

function screen(event: Event): void {
  const isMuted = (guard?.mutedKeys ?? 0) > 0;
  if (!isInput(event) || !guard || guard.admits(event)) return;
  event.stopImmediatePropagation();
  if (!isMuted) event.preventDefault();
}

/** Safe to repeat, as it must be after `document.open()`. */
export function installGuard(): void {
  for (const type of [...POINTER_EVENTS, ...KEY_EVENTS, ...TAKING_EVENTS, "submit"])
    addEventListener(type, screen, { capture: true });
}
