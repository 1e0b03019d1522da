import path from "node:path";
import * as z from "zod";
import { codeOf, HandeyeError, UsageError } from "../core/errors.ts";
import { isRecord, type JsonObject, parseJson } from "../core/json.ts";
import type { Picture } from "../core/surface.ts";
import { quote } from "../core/text.ts";
import { LARGEST_VIEW, THEMES, type ViewRequest } from "../core/views.ts";
import { checkUrl } from "../engine/addresses.ts";
import type { Call } from "../engine/client.ts";
import { snapshot } from "../engine/looking.ts";
import { inspectView } from "../engine/rendering.ts";
import { fitsClients, screenshot } from "../engine/screenshot.ts";
import { jsonArgument } from "../engine/step-schema.ts";
import { writeWhole } from "../files/whole-file.ts";
import { serverUrl } from "../servers/store.ts";
import { defineTool, joinLines, noteLines, onTarget } from "./tool.ts";

const RENDER_MS = 30_000;

const side = z.int().min(1).max(LARGEST_VIEW).optional();

/** Never a command: only the user can save one of those. */
function serverIn(given: string, { settings }: Call): ViewRequest["server"] {
  const url = serverUrl(given);
  if (url) checkUrl(url.href, settings);
  return url ?? given;
}

function argumentsIn(json: string | undefined): JsonObject | undefined {
  const args = json === undefined ? undefined : parseJson(json.trim() || "{}");
  if (json === undefined || isRecord(args)) return args as JsonObject | undefined;
  throw new UsageError('args must be a JSON object, such as {"city":"Oslo"}.');
}

/** The user has named the place, so HANDEYE_ROOTS has no say. */
function save({ base64 }: Picture, tool: string, { settings }: Call): string {
  const name = `${tool.replace(/[^\w-]+/g, "-").slice(0, 80)}-${new Date().toISOString().replace(/[:.]/g, "-")}.png`;
  const file = settings.screenshot?.output ?? path.join(settings.cwd, name);
  try {
    writeWhole(file, Buffer.from(base64, "base64"), { flush: false });
    return file;
  } catch (error) {
    throw new HandeyeError(
      `${quote(file)} cannot be written (${codeOf(error)}). The view is open, so save it with: handeye screenshot FILE`,
    );
  }
}

export const renderApp = defineTool({
  name: "render_app",
  description:
    "Call a tool of an MCP server and render its MCP App view. Returns a picture, a snapshot and what is broken. The view becomes the current target, so act can test it.",
  input: z.strictObject({
    server: z.string().trim().min(1).max(2000).describe("A name that the user has saved, or an HTTP URL"),
    tool: z.string().min(1).max(1000),
    args: jsonArgument(10_000_000).optional().describe("The tool's arguments: a JSON object"),
    theme: z.enum(THEMES).optional(),
    width: side.describe("Default: the view's own size"),
    height: side,
  }),
  positional: "server",
  second: "tool",
  async run({ server, args, theme = "light", ...rest }, call) {
    const shell = call.settings.screenshot;
    const request = { ...shell, ...rest, server: serverIn(server, call), args: argumentsIn(args), theme };
    const progress = call.progress.allow(shell?.timeoutMs ?? Math.max(RENDER_MS, call.progress.patienceMs));
    const { target, rendering, notes } = await call.client.render(request, { ...call, progress });
    return onTarget(call, target.id, async (_target, turn) => {
      const { picture, problems, isBroken } = await inspectView(target, rendering, turn);
      const file = shell && save(picture, request.tool, turn);
      const shown = shell || fitsClients(picture) ? picture : (await screenshot(target, {}, turn)).picture;
      const view = shell ? target.header : await snapshot(target, {}, turn.progress.allow(turn.progress.patienceMs));
      notes.push(...target.takeNotes());
      const size = { width: Math.round(picture.area.width), height: Math.round(picture.area.height) };
      return {
        text: joinLines(
          problems.map(({ name, detail }) => `problem: ${name}: ${detail}`),
          noteLines(notes),
          `screenshot ${shown.width}x${shown.height}, scale ${Number((shown.width / size.width).toFixed(3))}`,
          view,
        ),
        isError: isBroken,
        images: shell ? undefined : [{ base64: shown.base64, mimeType: shown.mimeType }],
        data: {
          ...{ target: target.id, path: file, width: shown.width, height: shown.height, viewport: size },
          ...{ deviceScaleFactor: shell?.scale ?? 1, theme, problems, notes, result: rendering.result },
        },
      };
    });
  },
});
