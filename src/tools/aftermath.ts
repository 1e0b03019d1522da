import { messageOf } from "../core/errors.ts";
import { describeResult, type StepResult } from "../core/step.ts";
import { resultLines } from "../engine/calls/answers.ts";
import type { Call } from "../engine/client.ts";
import { describeChange, lookAtScreen } from "../engine/looking.ts";
import { REPLY_LIMIT } from "../engine/paging.ts";
import { screenshot } from "../engine/screenshot.ts";
import type { Target } from "../engine/target.ts";
import { joinLines, noteLines, type Reply } from "./tool.ts";

export const LOOKS = ["delta", "snapshot", "screenshot", "none"] as const;

/** For the header and footer of a snapshot that takes the place of a delta. */
const FRAME_ROOM = 700;
const LEAST_ROOM = 2000;
const RESULTS_ROOM = 10_000;

/** The verdicts, each with what its call gave back. */
export function stepLines(results: StepResult[]): string[] {
  let room = RESULTS_ROOM;
  // The last call of a batch is mostly the one that the others led up to.
  const blocks = [...results.entries()].reverse().map(([at, result]) => {
    const lines = resultLines(result, room);
    room -= lines.join("\n").length;
    return [describeResult(result, at), ...lines];
  });
  return blocks.reverse().flat();
}

/** Ends a reply with its notes and with what the target shows now. A look that fails never costs the verdicts. */
export async function withAftermath(
  report: { lines: string[]; notes: string[] },
  look: (typeof LOOKS)[number],
  target: Target,
  call: Call,
): Promise<Pick<Reply, "text" | "images">> {
  const notes = [...report.notes];
  const turn = { ...call, progress: call.progress.allow(call.progress.patienceMs) };
  let view = "";
  let images: Reply["images"];
  try {
    if (target.surface.ended) notes.push(`[${target.id}] ${target.surface.ended}; use open to go on`);
    else if (look === "screenshot") {
      const { text, picture } = await screenshot(target, {}, turn);
      view = text;
      images = [{ base64: picture.base64, mimeType: picture.mimeType }];
    } else if (look !== "none") {
      const now = await lookAtScreen(target, turn.progress);
      if (look === "snapshot") target.lastLook = undefined;
      const used = joinLines(report.lines, noteLines(notes)).length;
      view = describeChange(target, now, Math.max(LEAST_ROOM, REPLY_LIMIT - FRAME_ROOM - used));
    }
  } catch (error) {
    notes.push(`the screen could not be read: ${messageOf(error)}`);
  }
  return { text: joinLines(report.lines, noteLines([...notes, ...target.takeNotes(call.progress)]), view), images };
}
