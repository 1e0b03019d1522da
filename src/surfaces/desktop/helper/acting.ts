/** How each action is put to a window: through its tree, then by a posted message, then with the real devices. */

import type { ClipboardGuard } from "../../../core/clipboard.ts";
import {
  Cancelled,
  DeadlinePassed,
  DeliveryUnknown,
  HandeyeError,
  messageOf,
  NO_LINE_END,
  unlessCancelled,
} from "../../../core/errors.ts";
import { areaOf, centreOf, holdsPoint, intersect, type Point, type Rect } from "../../../core/geometry.ts";
import { SELECT_ALL } from "../../../core/keys.ts";
import { flatten, type UiNode } from "../../../core/node.ts";
import type { Progress } from "../../../core/progress.ts";
import type { Action, Place, Receipt } from "../../../core/surface.ts";
import { type BoundWindow, requireView, type Sample } from "./bound-window.ts";
import { withClipboardGuard } from "./clipboard-guard.ts";
import { Hands } from "./hands.ts";
import type { NativeWindow, TreeNode } from "./platform.ts";
import { hasTaken, isReadWhole, readingOf } from "./read-back.ts";
import { isInView, wheelTo } from "./scrolling.ts";
import { learnWhetherCalm, type Outcome, Verifier } from "./verify.ts";

type ActionOf<Verb> = Extract<Action, { do: Verb }>;

/** Hover styling is in place after this long without a sign. */
const HOVER_QUIET_MS = 40;
const HOVER_MS = 400;
const TALLEST_LINE = 100;
const NOTCHES = { step: 5, end: 200 };
/** A click into these places the caret, which no action of the tree does. */
const NEEDS_POINTER = new Set(["textbox", "spinbutton", "slider", "text", "img", "region"]);

const NOTCH_PIXELS = 100;

const notchesFor = (pixels: number): number => Math.min(NOTCHES.end, Math.ceil(Math.abs(pixels) / NOTCH_PIXELS));

const hasFocus = (source: TreeNode | undefined): boolean =>
  source !== undefined && flatten([source]).some(({ states }) => states.includes("focused"));

const isLineBeingEdited = (source: TreeNode): boolean =>
  Boolean(source.isEditable && source.value) &&
  (source.bounds?.height ?? 0) < TALLEST_LINE &&
  !source.states.includes("readonly") &&
  hasFocus(source);

export class StepInWindow {
  private readonly hands: Hands;
  private before!: Sample;
  private channel = "tree";

  constructor(
    private readonly window: BoundWindow,
    private readonly progress: Progress,
  ) {
    this.hands = new Hands(window, progress);
  }

  async perform(action: Action, guard?: ClipboardGuard): Promise<Receipt> {
    this.before = await this.window.sample(this.progress);
    learnWhetherCalm(this.window, this.before);
    this.window.signs.toggled = new Set();
    const send = (): Promise<Receipt> => this.send(action);
    return guard
      ? withClipboardGuard({ action, before: this.before, guard }, this.system, this.progress, send)
      : send();
  }

  private async send(action: Action): Promise<Receipt> {
    switch (action.do) {
      case "click":
      case "double_click":
      case "right_click":
        return this.click(action);
      case "hover": {
        const point = await this.aim(action.at);
        return this.withDevices("mouse", action.at, false, () => this.hands.requireOwn(point));
      }
      case "button":
      case "wheel":
        return this.withDevices("mouse", undefined, false, () => this.useMouse(action));
      case "key": {
        if (action.isDown) await this.focus(undefined);
        return this.withDevices("keyboard", undefined, true, () => this.hands.hold(action.name, action.isDown));
      }
      case "drag": {
        const [end, start] = [await this.aim(action.to), await this.approach(action.at)];
        return this.withDevices("mouse", undefined, false, () =>
          this.hands.requireOwn(start).then(() => this.hands.drag(start, end)),
        );
      }
      case "scroll":
        return this.scroll(action);
      case "scroll_to":
        await wheelTo(this.window, this.hands, action.key, this.progress);
        return { channel: "mouse", effects: [{ kind: "scroll" }], doubts: [], pending: [] };
      case "press":
        return this.press(action);
      case "type":
        return this.type(action);
      default:
        throw new HandeyeError(`a window has no ${action.do}; use its own menus and dialogs`);
    }
  }

  private get system(): BoundWindow["platform"]["system"] {
    return this.window.platform.system;
  }

  private async sourceOf(key: string): Promise<TreeNode> {
    const source =
      this.before.content.sources.get(key) ?? (await this.window.sample(this.progress, "all")).content.sources.get(key);
    if (!source) throw new HandeyeError("it is no longer there; take a new snapshot");
    return source;
  }

  private nodeOf(key: string, sample: Sample | undefined): UiNode | undefined {
    return flatten(sample?.content.nodes ?? []).find((node) => node.key === key);
  }

  private boxOf(place: Place): { box: Rect; host?: NativeWindow } {
    const { group, content } = this.before;
    if ("point" in place) return requireView(group, place.view) && { box: { ...place.point, width: 0, height: 0 } };
    const node = this.nodeOf(place.key, this.before);
    if (!node?.bounds) throw new HandeyeError("it is out of view; scroll to it first");
    const { bounds, role } = node;
    // The entries of a menu hang in their window's tree, and are drawn in a window of their own.
    const popup =
      role.startsWith("menuitem") || role === "option" || role === "row"
        ? group.usable.findLast(
            (other) => other.kind === "popup" && areaOf(intersect(other.bounds, bounds)) * 4 > areaOf(bounds),
          )
        : undefined;
    const host = popup ?? content.hosts.get(place.key);
    return { box: host ? intersect(bounds, host.bounds) : bounds, host };
  }

  private async aim(place: Place): Promise<Point> {
    if ("key" in place && !isInView(this.before, place.key)) {
      await wheelTo(this.window, this.hands, place.key, this.progress);
      await this.lookAgain();
    }
    const { box, host } = this.boxOf(place);
    const isMenuOpen = this.before.group.usable.some(({ isMenu }) => isMenu);
    const role = "key" in place ? this.nodeOf(place.key, this.before)?.role : undefined;
    if (isMenuOpen && host?.kind !== "popup" && role && role !== "menuitem")
      throw new HandeyeError("a menu or list is open, and would take the mouse; press Escape first");
    return this.hands.aim(box, host);
  }

  /** Moves the pointer there, so that what its arrival and the window's raising restyle is not taken for an effect. */
  private async approach(place: Place): Promise<Point> {
    const point = await this.aim(place);
    await this.system.move(point);
    await this.lookAgain();
    return point;
  }

  private async lookAgain(): Promise<void> {
    const { window, progress } = this;
    await window.signs.quietFor(HOVER_QUIET_MS, progress.allow(HOVER_MS));
    this.before = await window.sample(progress);
  }

  private verifier(place: Place | undefined, focusCounts: boolean): Verifier {
    const { sources } = this.before.content;
    const focused = [...sources.values()].filter(
      (source) =>
        source.states.includes("focused") &&
        !source.isEditable &&
        source.role !== "canvas" &&
        source.role !== "container",
    );
    const aimedAt = place && "key" in place ? this.nodeOf(place.key, this.before) : undefined;
    const isDressed = aimedAt && !aimedAt.isBlind && aimedAt.role !== "region" && !aimedAt.editable;
    const dressing = focusCounts
      ? []
      : [...focused, ...(isDressed ? [aimedAt] : [])].flatMap(({ bounds }) => bounds ?? []);
    return new Verifier(this.window, this.before, { dressing, focusCounts, key: aimedAt?.key });
  }

  private typingVerifier(): Verifier {
    return new Verifier(this.window, this.before, { dressing: [], focusCounts: true, isTyping: true });
  }

  /** From here on the input has gone out, so a failure no longer means that it has not. */
  private async settle(verifier: Verifier, hasArrived?: (after: Sample) => boolean): Promise<Outcome> {
    try {
      return await verifier.settle(this.progress, hasArrived);
    } catch (error) {
      if (error instanceof Cancelled) throw error;
      if (!(error instanceof DeadlinePassed)) throw new DeliveryUnknown(messageOf(error));
      return { effects: [], doubts: [], pending: [], isUnanswered: true };
    }
  }

  private receipt({ after, ...outcome }: Outcome, place?: Place): Receipt {
    const node = place && "key" in place ? this.nodeOf(place.key, after) : undefined;
    return { channel: this.channel, ...outcome, node: node && { ...node, bounds: undefined } };
  }

  private async withDevices(
    channel: string,
    place: Place | undefined,
    focusCounts: boolean,
    send: () => Promise<unknown>,
  ): Promise<Receipt> {
    const verifier = this.verifier(place, focusCounts);
    this.channel = channel;
    await send();
    return this.receipt(await this.settle(verifier), place);
  }

  private async click({
    do: verb,
    at,
  }: ActionOf<"click" | "double_click" | "right_click" | "hover">): Promise<Receipt> {
    if (verb === "click" && (await this.clickQuietly(at)))
      return this.receipt(await this.settle(this.verifier(at, false)), at);
    const point = await this.approach(at);
    return this.withDevices("mouse", at, false, async () => {
      await this.hands.requireOwn(point);
      await this.hands.click(verb === "right_click" ? "right" : "left", verb === "double_click" ? 2 : 1);
    });
  }

  /** Says whether it was delivered. If not, it certainly was not. */
  private async clickQuietly(place: Place): Promise<boolean> {
    if ("key" in place) {
      const source = await this.sourceOf(place.key);
      const role = this.nodeOf(place.key, this.before)?.role ?? source.role;
      if (NEEDS_POINTER.has(role) || source.needsPointer) return false;
      if (await this.pressInTree(source)) return true;
    }
    if (!this.system.postClick) return false;
    const { box, host } = this.boxOf(place);
    const window = host ?? this.before.group.usable.findLast(({ bounds }) => holdsPoint(bounds, centreOf(box)));
    this.channel = "message";
    return window !== undefined && this.system.postClick(window, centreOf(box));
  }

  private async pressInTree(source: TreeNode): Promise<boolean> {
    const { window, progress } = this;
    const tree = await window.platform.tree();
    // Many fields take over their text only as the focus leaves, which a real click would see to.
    if (!source.role.startsWith("menu") && [...this.before.content.sources.values()].some(isLineBeingEdited)) {
      if (await tree.focus(source, progress)) await this.lookAgain();
      else if (await this.aim({ key: source.key }).catch(() => undefined)) return false;
    }
    // Qt does not answer until the dialog that the action has opened is closed again.
    let isAnswered = false;
    const known = new Set(this.before.group.windows.map(({ id }) => id));
    const opensWindow = async (): Promise<true> => {
      for (;;) {
        await window.signs.after(window.signs.count, progress.allow(HOVER_MS));
        if (isAnswered) return true;
        const group = await window.group(progress).catch(() => undefined);
        if (isAnswered || group?.windows.some(({ id }) => !known.has(id))) return true;
      }
    };
    return Promise.race([tree.press(source, progress), opensWindow()]).finally(() => {
      isAnswered = true;
    });
  }

  private async scroll({ at, direction }: ActionOf<"scroll">): Promise<Receipt> {
    const { group, content } = this.before;
    const panes = [...content.sources.values()].flatMap(({ role, bounds }) => (role === "pane" && bounds) || []);
    const [largest = group.usable.at(-1)?.bounds ?? group.area] = panes.sort(
      (a, b) => b.width * b.height - a.width * a.height,
    );
    const point = at ? await this.aim(at) : await this.hands.aim(largest);
    await this.system.move(point);
    await this.lookAgain();
    const isToEnd = direction === "top" || direction === "bottom";
    const way = direction === "top" ? "up" : direction === "bottom" ? "down" : direction;
    return this.withDevices("mouse", undefined, false, async () => {
      await this.hands.requireOwn(point);
      await this.system.wheel(way, isToEnd ? NOTCHES.end : NOTCHES.step);
    });
  }

  private async useMouse(action: ActionOf<"button" | "wheel">): Promise<void> {
    // A button may come up anywhere. All else must meet our own window, wherever the user has put the pointer since.
    if (action.do === "wheel" || action.isDown) {
      const { pointer } = this.window;
      await this.hands.requireOwn(
        await this.hands.aim(pointer ? { ...pointer, width: 0, height: 0 } : this.before.group.home),
      );
    }
    if (action.do === "button") return this.system.button(action.button, action.isDown);
    const { x, y } = action.by;
    if (y !== 0) await this.system.wheel(y < 0 ? "up" : "down", notchesFor(y));
    if (x !== 0) await this.system.wheel(x < 0 ? "left" : "right", notchesFor(x));
  }

  /** Gives the keyboard to a node, or to the window as it is. */
  private async focus(key: string | undefined): Promise<NativeWindow | undefined> {
    const signs = this.window.signs.count;
    const receiver = await this.hands.requireFocus(key === undefined ? undefined : this.before.content.hosts.get(key));
    const isFocused = (): boolean => hasFocus(this.before.content.sources.get(key ?? ""));
    if (this.window.signs.count !== signs || !this.window.signs.areComplete) await this.lookAgain();
    if (key === undefined || isFocused()) return receiver;

    const source = await this.sourceOf(key);
    if (await (await this.window.platform.tree()).focus(source, this.progress)) await this.lookAgain();
    if (!isFocused() && source.isEditable) {
      await this.hands.requireOwn(await this.aim({ key }));
      await this.hands.click("left", 1);
      await this.lookAgain();
    }
    if (!isFocused()) throw new HandeyeError('it does not take the focus. Click it, then leave out "on"');
    return receiver;
  }

  private async press({ key, chord }: ActionOf<"press">): Promise<Receipt> {
    const receiver = await this.focus(key);
    return this.withDevices("keyboard", key === undefined ? undefined : { key }, true, () =>
      this.hands.press(chord, receiver),
    );
  }

  private async type({ key, text }: ActionOf<"type">): Promise<Receipt> {
    const { progress } = this;
    const replaces = key !== undefined;
    // Toolkits say which field has the focus only while its window has it.
    if (!replaces) await this.focus(undefined);
    const field = replaces
      ? await this.sourceOf(key)
      : [...this.before.content.sources.values()].findLast(
          (source) => source.isEditable && source.states.includes("focused") && !source.states.includes("readonly"),
        );
    if (field?.role === "slider" && !Number.isFinite(Number.parseFloat(text)))
      throw new HandeyeError("a slider takes a number");
    if (field?.isOneLine && /[\r\n]/.test(text)) throw new HandeyeError(NO_LINE_END);
    const tree = field && (await this.window.platform.tree());
    // A key that follows, such as Enter, is meant for this field. Its text can be set even where the focus is denied.
    if (replaces && field && field.role !== "slider" && !hasFocus(field) && !(await tree?.focus(field, progress)))
      await this.focus(key).catch(unlessCancelled);
    let verifier = this.typingVerifier();
    let mishap: string | undefined;
    if (
      !(field && (await (replaces ? tree?.setText(field, text, progress) : tree?.insertText?.(field, text, progress))))
    ) {
      const receiver = await this.focus(key);
      verifier = this.typingVerifier();
      this.channel = "keyboard";
      if (replaces && field?.value) await this.hands.press(SELECT_ALL, receiver);
      if (replaces && field?.value && text === "")
        await this.hands.press({ modifiers: [], key: "Backspace" }, receiver);
      mishap = await this.hands.type(text, receiver);
    }

    const hasArrived = ({ content }: Sample): boolean => {
      const now = content.sources.get(field?.key ?? "");
      return !now || !isReadWhole(now) || hasTaken(now, text, replaces ? undefined : field);
    };
    const outcome = await this.settle(verifier, field && hasArrived);
    const after = field && outcome.after?.content.sources.get(field.key);
    const isUnread = replaces ? after?.value === undefined && text !== "" : after?.value === field?.value;
    return {
      ...this.receipt(outcome),
      mishap,
      reading:
        after && isReadWhole(after) && !isUnread ? readingOf(after, text, replaces ? undefined : field) : undefined,
    };
  }
}
