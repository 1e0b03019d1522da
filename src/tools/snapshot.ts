import { existsSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { UsageError } from "../core/errors.ts";
import { CHANNELS } from "../core/surface.ts";
import type { Call } from "../engine/client.ts";
import { readableFile } from "../engine/file-access.ts";
import { snapshot as takeSnapshot } from "../engine/looking.ts";
import { searchScreen } from "../engine/patterns.ts";
import { isPath } from "../macros/source.ts";
import { Store } from "../macros/store.ts";
import { defineTool, joinLines, noteLines, onTarget, targetArgument } from "./tool.ts";

/** A file, or else an image in the store of macros. */
function imageFile(given: string, { settings }: Call): string {
  const isName = !isPath(given) && !existsSync(path.resolve(settings.cwd, given));
  return (isName && new Store(settings.home).find(given, [".png"])?.file) || readableFile(given, settings);
}

export const snapshot = defineTool({
  name: "snapshot",
  description:
    "Read what is on screen, one line per element. A line with a [number] can be acted on, and an action line can be called. open and act already return this, so call it mainly with find, within or full, which reach past the screen.",
  input: z.strictObject({
    find: z.string().trim().min(1).max(1000).optional().describe("Search the whole document for this text"),
    within: z.string().min(1).optional().describe("Read all of one element or action: its number, description or name"),
    full: z.boolean().optional().describe("Read the whole document, in pages"),
    page: z.int().min(1).optional().describe("Which page of a long result"),
    boxes: z.boolean().optional().describe("Add each element's @x,y,width,height"),
    channel: z.enum(CHANNELS).optional().describe("Read it only this way; ocr reads the pixels. Default: the best"),
    image: z.string().min(1).optional().describe("Find this PNG file on screen"),
    color: z.string().min(1).optional().describe("Find patches of this colour, such as #ff8800"),
    target: targetArgument,
  }),
  readOnly: true,
  run({ target: wanted, image, color, ...request }, call) {
    const isSearch = image !== undefined || color !== undefined;
    if (
      [image, color, request.find, request.full || undefined].filter((given) => given !== undefined).length > 1 &&
      isSearch
    )
      throw new UsageError("image and color each go alone, or with within.");
    return onTarget(call, wanted, async (target, turn) => {
      const view = isSearch
        ? await searchScreen(
            target,
            { image: image === undefined ? undefined : imageFile(image, turn), color, within: request.within },
            turn,
          )
        : await takeSnapshot(target, request, turn.progress);
      return {
        text: joinLines(view, noteLines(target.takeNotes())),
        data: { target: target.id, ...target.surface.describe() },
      };
    });
  },
});
