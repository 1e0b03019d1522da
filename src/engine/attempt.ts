import { HandeyeError } from "../core/errors.ts";
import type { Point } from "../core/geometry.ts";
import { isSameItem } from "../core/item.ts";
import { showName } from "../core/json.ts";
import { labelInContext, labelOf } from "../core/lines.ts";
import { hasState, type UiNode } from "../core/node.ts";
import { type Progress, SETTLE_CAP_MS } from "../core/progress.ts";
import type { Settings } from "../core/settings.ts";
import type { Step, StepResult } from "../core/step.ts";
import type { Action, Effect, EffectKind, Place, Receipt } from "../core/surface.ts";
import { quote } from "../core/text.ts";
import type { Call } from "./client.ts";
import { withClipboardCheck } from "./clipboard.ts";
import type { Purpose } from "./description.ts";
import { checkDesktopInput } from "./desktop-policy.ts";
import type { Meaning } from "./ids.ts";
import { confirm, idIn, resolve } from "./resolve.ts";
import { pointOfPicture } from "./screenshot.ts";
import type { Target } from "./target.ts";
import type { Aimed, TraceEntry } from "./trace.ts";

const LEAVING_VERBS = new Set<Action["do"]>(["goto", "back", "forward"]);

export function subjectOf({ do: verb, on, x, y }: Step): string | undefined {
  if (verb === "call") return showName(on as string);
  if (on === undefined) return x === undefined ? undefined : `${x},${y}`;
  return idIn(on) === undefined ? quote(on, 80) : `[${idIn(on)}]`;
}

/** One step on its way: the checks before its input, and the record of what was sent. */
export class Attempt {
  subject?: string;
  name?: string;
  download?: Effect["download"];
  channel?: string;
  pending: string[] = [];
  readonly effects: EffectKind[] = [];
  readonly notes: string[] = [];
  /** What it came to mean, for the trace. */
  readonly meant: Pick<TraceEntry, "on" | "to" | "points" | "action"> = {};
  spoilt?: string;
  /** What a call gave back. */
  result?: unknown;
  /** How a call ends that had not when its step did. */
  lateAnswer?: Promise<StepResult>;
  /** Its text went into a field that hides it. */
  isConcealed = false;
  /** Some input of this step has reached the target. */
  hasDelivered = false;

  constructor(
    readonly target: Target,
    private readonly call: Call,
    step: Step,
  ) {
    this.subject = subjectOf(step);
  }

  get settings(): Settings {
    return this.call.settings;
  }

  /** Each part of a step has a deadline of its own, and settling is not counted against the user's timeout. */
  get progress(): Progress {
    return this.call.progress.allow(this.call.progress.patienceMs + SETTLE_CAP_MS);
  }

  /** The element that `on` names, in view and checked. */
  async element(
    on: string,
    purpose: Purpose,
    { mayBeDisabled = false } = {},
  ): Promise<UiNode & { key: string; words?: string }> {
    const resolved = await resolve(this.target, on, purpose, this.progress);
    if (resolved.id !== undefined) this.subject = `[${resolved.id}]`;
    this.name = resolved.name;
    if (resolved.words) this.notes.push(`${quote(resolved.words, 80)} was taken to mean ${labelOf(resolved)}`);
    if (resolved.rowWords)
      this.notes.push(`the row ${quote(resolved.rowWords, 80)} was taken to mean ${labelInContext(resolved)}`);
    const node = await confirm(this.target, resolved, this.progress);
    this.meant.on ??= this.aimed(resolved, node);
    if (!mayBeDisabled && hasState(node, "disabled"))
      throw new HandeyeError("it is disabled; do first what it is waiting for");
    return { ...node, key: resolved.key, words: resolved.words };
  }

  async place({ on, x = 0, y = 0 }: Step, options?: { mayBeDisabled: boolean }): Promise<Place> {
    if (on === undefined) return this.pointOfPicture({ x, y });
    const { key, role, words } = await this.element(on, "point", options);
    return { key, words: role === "clickable" || role === "text" ? words : undefined };
  }

  pointOfPicture(point: Point): Place {
    const place = pointOfPicture(this.target, point);
    const { x, y } = place.point;
    const corner = this.target.surface.describe().kind === "tab" ? this.target.lastPicture?.screen : undefined;
    this.meant.points = [{ x: x - (corner?.x ?? 0), y: y - (corner?.y ?? 0) }, ...(this.meant.points ?? [])];
    return place;
  }

  /** `confirmed` has its row read more closely than a snapshot does. */
  aimed({ key, role, name, item: seen, near }: Meaning, confirmed: UiNode): Aimed {
    const item = confirmed.item?.phrases || confirmed.item?.nameParts ? confirmed.item : seen;
    const { ids, lastLook } = this.target;
    const meaning = { key, role, name, item, near };
    const isRecorded = this.call.trace !== undefined;
    const onScreen = isRecorded ? (lastLook?.lines ?? []).flatMap(({ id = 0 }) => ids.meaningOf(id) ?? []) : [];
    const beside = onScreen.filter(
      (other) => other.role !== "link" && other.key !== key && isSameItem(other.item, item),
    );
    return {
      ...meaning,
      hasTwin: isRecorded && item !== undefined && ids.hasTwin(meaning),
      isAmbiguous: beside.some((other) => other.name === name && other.role === role && other.near === near),
      commands: item ? beside.map((other) => other.name) : [],
    };
  }

  async perform(action: Action): Promise<Receipt> {
    if (!LEAVING_VERBS.has(action.do)) this.target.checkAllowed();
    checkDesktopInput(this.target.surface.describe(), action, this.settings);
    const receipt = await withClipboardCheck(action, this.target, this.call, (guard) =>
      this.target.surface.perform(this.target.pixels.translate(action), this.progress, guard),
    );
    this.hasDelivered = true;
    this.channel = receipt.channel;
    if (receipt.caveat) this.notes.push(receipt.caveat);
    this.isConcealed ||= receipt.reading?.concealed !== undefined;
    this.pending = receipt.pending;
    this.spoilt ??= receipt.spoilt;
    this.download ??= receipt.effects.find(({ download }) => download)?.download;
    this.effects.push(...receipt.effects.map(({ kind }) => kind));
    return receipt;
  }
}
