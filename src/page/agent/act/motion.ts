/** Hears every change to the document, and knows which parts move by themselves. */

import { ask, type Cause, isInput } from "../../bridge.ts";
import { within } from "../clock.ts";
import { expectEscapees } from "../see/observe.ts";
import { rememberPassword } from "../see/passwords.ts";
import { searchLater } from "../see/strays.ts";
import { isScrollingOurselves } from "./scrolling.ts";

/** Something that changed by itself this recently is still taken to be moving. */
const MOVING_MS = 5000;
const OPTIONS = {
  subtree: true,
  childList: true,
  characterData: true,
  characterDataOldValue: true,
  attributes: true,
  attributeOldValue: true,
};
/** Changes that leave no mutation behind. */
const STATE_EVENTS = "input toggle invalid scroll play pause volumechange seeking fullscreenchange copy cut".split(" ");

/** After these, CSS alone may show something. */
const STYLING_EVENTS = "pointerover pointerup focusin resize animationstart load".split(" ");

export interface MotionListener {
  onMutations(records: MutationRecord[], cause: Cause): void;
  onStateEvent(event: Event): void;
}

const lastMoved = new WeakMap<EventTarget, number>();
let listener: MotionListener | undefined;
let isStale = false;
let wakers: (() => void)[] = [];

export function wasMoving(target: EventTarget): boolean {
  return performance.now() - (lastMoved.get(target) ?? -MOVING_MS) < MOVING_MS;
}

/** Text is replaced as often as it is edited, so its element stands for it. */
export function subjectOf(record: MutationRecord): Node {
  return record.type === "characterData" ? (record.target.parentNode ?? record.target) : record.target;
}

function noteChange(): void {
  isStale = true;
  for (const wake of wakers) wake();
  wakers = [];
}

/** A drawing loop writes the same text again in every frame, and that is no motion. */
function isRewrite({ type, target, oldValue, attributeName, addedNodes, removedNodes }: MutationRecord): boolean {
  if (type === "characterData") return (target as Text).data === oldValue;
  if (type === "attributes") return (target as Element).getAttribute(attributeName as string) === oldValue;
  const [added, removed] = [addedNodes[0], removedNodes[0]];
  return addedNodes.length + removedNodes.length === 2 && added instanceof Text && added.isEqualNode(removed ?? null);
}

const observer = new MutationObserver((all) => {
  const cause = ask("cause") ?? "unknown";
  // The step's own records stay whole, since the first one says what an attribute was before.
  const records = cause === "background" || cause === "unknown" ? all.filter((record) => !isRewrite(record)) : all;
  if (records.length === 0) return;
  noteChange();
  expectEscapees();
  listener?.onMutations(records, cause);
  const now = performance.now();
  for (const record of records) {
    if (record.type === "attributes") searchLater(record.target);
    else record.addedNodes.forEach(searchLater);
    if (record.attributeName === "type" && record.oldValue === "password") rememberPassword(record.target as Element);
    if (cause === "background" || (cause === "unknown" && !listener && hasBeenSeen))
      lastMoved.set(subjectOf(record), now);
  }
});

function onStateEvent(event: Event): void {
  noteChange();
  if (event.type !== "scroll") expectEscapees();
  if (!isInput(event) || isScrollingOurselves() || !event.target) return;
  if (listener) listener.onStateEvent(event);
  else if (event.type === "scroll") lastMoved.set(event.target, performance.now());
}

let hasBeenSeen = false;
const watched = new WeakSet<Node>();

/** Safe to repeat. */
export function watchMotionIn(root: Document | ShadowRoot): void {
  if (!watched.has(root)) expectEscapees();
  watched.add(root);
  observer.observe(root, OPTIONS);
  const target = root instanceof Document ? window : root;
  for (const type of STATE_EVENTS) target.addEventListener(type, onStateEvent, { capture: true, passive: true });
  if (target === window)
    for (const type of STYLING_EVENTS) addEventListener(type, expectEscapees, { capture: true, passive: true });
}

export function setMotionListener(next: MotionListener | undefined): void {
  listener = next;
}

export function markSeen(): void {
  hasBeenSeen = true;
  isStale = false;
}

/** Resolves once anything has changed since the last look, or after `ms`. */
export async function nextChange(ms: number): Promise<void> {
  if (!isStale) await within(ms, (done) => wakers.push(done));
}
