import { setTimeout as sleep } from "node:timers/promises";
import { DeadlinePassed, HandeyeError } from "../core/errors.ts";
import { flatten } from "../core/node.ts";
import type { Progress } from "../core/progress.ts";
import { findText } from "../core/search.ts";
import { quote, showUrl } from "../core/text.ts";
import { lookAtScreen } from "./looking.ts";
import type { Target } from "./target.ts";

export interface Condition {
  text?: string;
  gone?: string;
  url?: string;
  until?: "idle" | "download";
}

/** For a surface that gives no sign of change. */
const POLL_MS = 200;
/** Even a wait with no time left gets one look. */
const ONE_LOOK_MS = 1000;

export interface TextCount {
  document: string;
  count: number;
  /** How many of those are the value of a field. */
  inFields: number;
  /** The text of the places where it stands. */
  around: string;
}

export async function countText(target: Target, text: string, progress: Progress): Promise<TextCount> {
  const { document, nodes } = await target.observe({ extent: "all", find: text }, progress);
  const { count, nodes: found } = findText(nodes, text, true);
  const values = flatten(nodes).flatMap((node) => (node.editable ? { role: "text", name: node.value ?? "" } : []));
  const around = [...found].map((node) => `${node.name}${node.cells ?? ""}${node.value ?? ""}`).join("\n");
  return { document, count, inFields: findText(values, text, true).count, around };
}

/** Whether `holds` came true before the deadline. It is asked again whenever the target changes. */
export async function until(
  target: Target,
  progress: Progress,
  holds: (progress: Progress) => Promise<boolean>,
): Promise<boolean> {
  const { surface } = target;
  for (;;) {
    if (surface.ended) throw new HandeyeError(`[${target.id}] ${surface.ended}`);
    const started = Date.now();
    try {
      if (await holds(progress.allow(Math.max(progress.remainingMs, ONE_LOOK_MS)))) return true;
    } catch (error) {
      if (!(error instanceof DeadlinePassed)) throw error;
    }
    if (progress.remainingMs === 0) return false;
    // A page that changes without pause still gets as much time for itself as our looking took.
    await progress.finishes(
      Promise.all([surface.nextChange?.(progress) ?? sleep(POLL_MS), sleep(Date.now() - started)]),
    );
  }
}

function matchesUrl(url: string, pattern: string): boolean {
  const readable = url.replace(/(%[\da-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll("%", ""), "hex").toString());
  const holdsParts = (whole: string): boolean => {
    let from = 0;
    return pattern.split("*").every((part) => {
      const at = whole.indexOf(part, from);
      from = at + part.length;
      return at >= 0;
    });
  };
  return holdsParts(url) || holdsParts(readable);
}

/** The parts of the condition that do not hold now. */
async function unmetParts(target: Target, { text, gone, url }: Condition, progress: Progress): Promise<string[]> {
  const unmet: string[] = [];
  const address = target.surface.describe().url ?? "";
  if (url !== undefined && !matchesUrl(address, url))
    unmet.push(`the URL is ${showUrl(address)}, without ${quote(url, 80)}`);
  if (text !== undefined && (await countText(target, text, progress)).count === 0)
    unmet.push(`${quote(text, 80)} has not appeared`);
  if (gone !== undefined) {
    const { matches, isOverlay, cut } = await target.observe({ extent: "all", find: gone }, progress);
    if (cut && !matches)
      throw new HandeyeError(`Whether ${quote(gone, 80)} is gone cannot be told: ${cut}. Wait for a text to appear.`);
    if (matches || isOverlay) unmet.push(isOverlay ? "a dialog hides the page" : `${quote(gone, 80)} is still there`);
  }
  return unmet;
}

async function untilChanged(target: Target, progress: Progress): Promise<boolean> {
  const outline = ({ header, lines }: { header: string; lines: { text: string }[] }): string =>
    header + lines.map((line) => line.text).join("\n");
  target.lastLook ??= await lookAtScreen(target, progress);
  const before = outline(target.lastLook);
  return until(target, progress, async (look) => outline(await lookAtScreen(target, look)) !== before);
}

/** Waits until the whole condition holds. Gives what did not by the deadline, and anything to note. */
export async function waitFor(
  target: Target,
  condition: Condition,
  progress: Progress,
): Promise<{ unmet: string[]; notes: string[] }> {
  const { surface } = target;
  const { text, gone, url } = condition;
  const lacks = (what: string): HandeyeError => new HandeyeError(`[${target.id}] ${what}. Wait for a text instead.`);
  if (url !== undefined && surface.describe().url === undefined) throw lacks("has no URL");
  const notes: string[] = [];
  let unmet: string[] = [];
  if ([text, gone, url].some((part) => part !== undefined)) {
    unmet = ["the target has not answered"];
    await until(target, progress, async (look) => {
      unmet = await unmetParts(target, condition, look);
      return unmet.length === 0;
    });
  } else if (!condition.until && !(await untilChanged(target, progress))) unmet.push("nothing has changed");
  if (unmet.length > 0 || !condition.until) return { unmet, notes };

  if (condition.until === "idle") {
    if (!surface.idle) throw lacks("does not say when it is idle");
    return { unmet: (await surface.idle(progress)).map((work) => `it is not idle: ${work}`), notes };
  }
  if (!surface.nextDownload) throw lacks("has no downloads");
  const download = await surface.nextDownload(progress);
  if (download && !download.failed) return { unmet, notes: [download.outcome] };
  return {
    unmet: [
      download?.outcome ?? "no download has ended since the last step (inspect with downloads lists earlier ones)",
    ],
    notes,
  };
}
