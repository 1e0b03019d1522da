import * as z from "zod";
import { screenshot as takeScreenshot } from "../engine/screenshot.ts";
import { defineTool, joinLines, noteLines, onTarget, targetArgument } from "./tool.ts";

export const screenshot = defineTool({
  name: "screenshot",
  description:
    "Take a picture of the screen. Use it for layout, images and canvases; snapshot is cheaper for text and controls. Its pixels are the x and y of act.",
  input: z.strictObject({
    on: z.string().min(1).optional().describe("Only this element: its number or description"),
    region: z.array(z.number()).optional().describe("Zoom into [x, y, width, height] of the last picture"),
    full: z.boolean().optional().describe("The whole page"),
    marks: z.boolean().optional().describe("Draw the snapshot's numbers on it"),
    save: z.string().min(1).optional().describe("Also write it to this .png file"),
    target: targetArgument,
  }),
  positional: "save",
  run: ({ target: wanted, ...request }, call) =>
    onTarget(call, wanted, async (target, turn) => {
      const { picture, text, savedTo } = await takeScreenshot(target, request, turn);
      const { base64, mimeType, width, height, area } = picture;
      return {
        text: joinLines(text, noteLines(target.takeNotes())),
        images: [{ base64, mimeType, path: request.save && savedTo }],
        data: { target: target.id, width, height, scale: width / area.width, savedTo },
      };
    }),
});
