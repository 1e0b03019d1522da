/** Sorts the changes during a step into those that it caused and those that it did not. */

import { toLines } from "../../../core/lines.ts";
import { flatten } from "../../../core/node.ts";
import type { Effect } from "../../../core/surface.ts";
import { quote } from "../../../core/text.ts";
import type { Cause } from "../../bridge.ts";
import { boxOf, closest, flowsInline, focusedElement, holds, isElement, parentOf } from "../dom.ts";
import type { Draft } from "../see/draft.ts";
import { problemWith } from "../see/fields.ts";
import { type MotionListener, subjectOf, wasMoving } from "./motion.ts";

/** With more background changes than this, the screen as a whole proves nothing. */
const MAX_RESTLESS = 300;
/** Classes and attributes that only say that a control is under the pointer, has the focus, or has had it. */
const STYLING = /focus|hover|ripple|pressed|using-(mouse|keyboard)|what-?(input|intent)|modality|touched|user-valid/i;
const UNSEEN = "head, head *, style, script, link";

function asElement(node: Node): Element | undefined {
  return isElement(node) ? node : node instanceof ShadowRoot ? node.host : parentOf(node);
}

function isAboutTooltip({ target, addedNodes }: MutationRecord): boolean {
  return [target, ...addedNodes].some((node) => asElement(node)?.closest('[role="tooltip"]'));
}

function attributeMatters(name: string, before: string | null, now: string | null): boolean {
  if ((before ?? "") === (now ?? "") && (before === now || name === "class" || name === "style")) return false;
  if (name === "aria-pressed") return true;
  if (name !== "class") return !STYLING.test(name) && name !== "tabindex" && name !== "aria-describedby";
  const [old, current] = [before, now].map((classes) => classes?.split(/\s+/).filter(Boolean) ?? []) as [
    string[],
    string[],
  ];
  const changed = [
    ...old.filter((token) => !current.includes(token)),
    ...current.filter((token) => !old.includes(token)),
  ];
  return changed.some((token) => !STYLING.test(token));
}

export class Evidence implements MotionListener {
  readonly effects: Effect[] = [];
  /** Counts scroll events, so that a smooth scroll can be waited out. */
  scrolls = 0;
  private hasNewContent = false;
  private readonly oldAttributes = new Map<Element, Map<string, string | null>>();
  private readonly added = new Set<Element>();
  private readonly removed = new Set<Element>();
  private readonly restlessTrees = new Set<Element>();
  private readonly restlessParents = new Set<Element>();
  private backgroundMovedLayout = false;
  private touchedTooltip = false;
  private restyled = false;

  private readonly restingPlace?: string;

  /** With `isMotion`, the target may restyle itself as it likes, as long as it ends up where it was. */
  constructor(
    private readonly target: Element | undefined,
    isMotion: boolean,
  ) {
    if (target && isMotion) this.restingPlace = JSON.stringify(boxOf(target));
  }

  onMutations(records: MutationRecord[], cause: Cause): void {
    const traced: MutationRecord[] = [];
    for (const record of records) {
      if (cause === "step" || cause === "press") traced.push(record);
      else if (cause === "background" || wasMoving(subjectOf(record))) this.noteBackground(record);
      else if (cause === "tick") traced.push(record);
    }
    this.touchedTooltip ||= cause === "step" && traced.some(isAboutTooltip);
    if (!this.hasNewContent)
      this.noteTraced(
        traced.filter((record) => this.canBeSeen(record)),
        cause === "tick" ? "step" : cause,
      );
  }

  onStateEvent(event: Event): void {
    if (event.type === "scroll") {
      if (wasMoving(event.target as EventTarget)) return;
      this.scrolls++;
      this.addEffect({ kind: "scroll" });
    } else if (event.type === "invalid") {
      const problem = problemWith(event.target as Element);
      // A page's own check of its form raises the same event.
      const maySubmit = focusedElement()?.matches(
        'button:not([type="button"]), input:not([type="checkbox"], [type="radio"])',
      );
      this.addEffect({
        kind: maySubmit ? "invalid" : "state",
        detail: `the form was not sent${problem ? `: ${quote(problem, 120)}` : ""}`,
      });
    } else {
      this.addEffect({ kind: "state", detail: event.type === "copy" ? "copied" : undefined });
    }
  }

  addEffect(effect: Effect): void {
    if (!this.effects.some(({ kind, detail }) => kind === effect.kind && detail === effect.detail))
      this.effects.push(effect);
  }

  /** Whether the step has left the document other than it was. */
  get changedContent(): boolean {
    if (this.hasNewContent) return true;
    const isRipple = (element: Element): boolean =>
      this.target !== undefined && holds(this.target, element) && !element.matches("svg, svg *, img, i");
    if ([...this.added].some((element) => element.isConnected && !isRipple(element))) return true;
    if ([...this.removed].some((element) => !element.isConnected && !this.added.has(element))) return true;
    const isDressing = (element: Element, name: string): boolean =>
      element === this.target &&
      (name === "style" || name === "draggable") &&
      JSON.stringify(boxOf(element)) === this.restingPlace;
    return [...this.oldAttributes].some(
      ([element, attributes]) =>
        element.isConnected &&
        !closest(element, (ancestor) => this.added.has(ancestor)) &&
        [...attributes].some(
          ([name, before]) => attributeMatters(name, before, element.getAttribute(name)) && !isDressing(element, name),
        ),
    );
  }

  private get isSwamped(): boolean {
    return this.restlessTrees.size + this.restlessParents.size > MAX_RESTLESS;
  }

  /** Whether something in the background may have restyled any part of the page. */
  get mayBeRestyled(): boolean {
    return this.isSwamped || this.restyled;
  }

  isRestless(element: Element): boolean {
    return closest(element, (ancestor) => this.restlessTrees.has(ancestor)) !== undefined;
  }

  /** Whether two looks differ in anything but focus and what moves by itself. The net under the marks. */
  differ(before: Draft[], after: Draft[], layoutShifted: boolean): boolean {
    // A tooltip mostly follows the pointer or the focus, but a click may answer with one, such as "Copied".
    const tips = (drafts: Draft[]): string[] =>
      flatten(drafts).flatMap(({ role, name }) => (role === "tooltip" ? name : []));
    if (this.touchedTooltip && tips(after).some((tip) => !tips(before).includes(tip))) return true;
    if (this.isSwamped || (layoutShifted && this.backgroundMovedLayout)) return false;
    const parents = [...this.restlessParents];
    const blocks = new Set(
      parents.map((parent) => closest(parent, (element) => !flowsInline(getComputedStyle(element).display))),
    );
    const movesByItself = ({ source, role, cells }: Draft): boolean =>
      this.isRestless(source) ||
      (role === "text" && !cells ? blocks.has(source) : parents.some((parent) => holds(source, parent)));
    const outline = (drafts: Draft[]): string => {
      const steady = flatten(drafts).filter((draft) => draft.role !== "tooltip" && !movesByItself(draft));
      const nodes = steady.map((draft) => ({
        ...draft,
        children: undefined,
        states: draft.states?.filter((state) => state !== "focused"),
      }));
      return toLines(nodes, { idOf: () => undefined, textLimit: 2000, valueLimit: 2000 })
        .map((line) => line.text)
        .join("\n");
    };
    return outline(before) !== outline(after);
  }

  private canBeSeen(record: MutationRecord): boolean {
    const element = asElement(record.target);
    if (element?.localName === "title") return true;
    return element !== undefined && !element.matches(UNSEEN) && !element.closest('[role="tooltip"]');
  }

  private noteBackground(record: MutationRecord): void {
    const element = asElement(subjectOf(record));
    if (!element || this.isSwamped) return;
    this.restlessParents.add(element);
    const isRoot = element === document.body || element === document.documentElement;
    if (record.type === "attributes" && !isRoot) this.restlessTrees.add(element);
    else this.restyled ||= record.type === "attributes" || element.matches(UNSEEN);
    for (const node of [...record.addedNodes, ...record.removedNodes]) {
      if (!isElement(node)) continue;
      this.restlessTrees.add(node);
      this.backgroundMovedLayout = true;
    }
  }

  private noteTraced(records: MutationRecord[], cause: Cause): void {
    const added: Node[] = [];
    const removed: Node[] = [];
    const isContent = (node: Node): boolean =>
      isElement(node) ? !node.matches(`${UNSEEN}, [role="tooltip"]`) : node instanceof Text && /\S/.test(node.data);
    for (const record of records) {
      const { type, target, attributeName, oldValue } = record;
      if (type === "characterData") this.hasNewContent ||= target instanceof Text && target.data !== oldValue;
      else if (type === "childList") {
        for (const node of record.addedNodes) if (isContent(node)) added.push(node);
        for (const node of record.removedNodes) if (isContent(node)) removed.push(node);
      } else if (cause === "step" && attributeName) {
        const attributes = this.oldAttributes.get(target as Element) ?? new Map<string, string | null>();
        if (!attributes.has(attributeName)) attributes.set(attributeName, oldValue);
        this.oldAttributes.set(target as Element, attributes);
      }
    }

    const isRedrawn =
      added.length === removed.length &&
      added.every((node, i) => node !== removed[i] && node.isEqualNode(removed[i] as Node));
    if (isRedrawn) return;
    // Text counts at once, even if it is gone again by the end. Empty boxes count only if they last.
    const hasText = (node: Node): boolean => /\S/.test(node.textContent ?? "");
    this.hasNewContent ||=
      added.some((node) => node.isConnected && hasText(node)) ||
      removed.some((node) => hasText(node) && !added.includes(node));
    for (const node of added) if (isElement(node) && (cause === "step" || !this.target)) this.added.add(node);
    for (const node of removed)
      if (isElement(node) && cause === "step" && !added.includes(node)) this.removed.add(node);
  }
}
