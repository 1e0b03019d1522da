import path from "node:path";
import type { Command } from "commander";
import { quote } from "../core/text.ts";
import type { FailureKind } from "../core/views.ts";
import { writeWhole } from "../files/whole-file.ts";
import { HubConnection } from "../hub/connection.ts";
import type { Image, Reply } from "../tools/tool.ts";
import { home } from "./home.ts";

export const EXIT = { ok: 0, failed: 1, usage: 2, pending: 3 };

const EXIT_BY_FAILURE: Record<FailureKind, number> = {
  bad_argument: EXIT.usage,
  no_view: 4,
  tool_error: 5,
  unauthorized: 6,
  unreachable: 7,
};

/** A terminal shows no pictures, so each goes to a file. */
function saveImage({ base64, mimeType }: Image): string {
  const folder = path.join(home(), "downloads");
  const file = path.join(folder, `screenshot-${Date.now()}-${process.pid}.${mimeType === "image/png" ? "png" : "jpg"}`);
  writeWhole(file, Buffer.from(base64, "base64"), { flush: false });
  return file;
}

/** For a command that needs no hub. */
export function print(command: Command, lines: string, data: object): void {
  console.log(command.optsWithGlobals().json ? JSON.stringify({ ok: true, text: lines, ...data }) : lines);
}

/** Calls a tool as the shell's client. */
export async function callAndPrint(command: Command, tool: string, args: unknown): Promise<void> {
  const { as: name = "shell", json } = command.optsWithGlobals<{ as?: string; json?: boolean }>();
  const hub = new HubConnection({ name, desktop: "full" });
  // A macro's reply has its log.
  const onProgress = json || tool === "run_macro" ? undefined : (line: string): void => console.error(`… ${line}`);
  const reply = await hub.call(tool, args, { caller: `cli:${name}`, onProgress, mayReplace: true });
  await hub.close();
  printReply(reply, json);
}

/** Also sets the exit status. */
export function printReply(
  { text, isError = false, isUsageError, images = [], data, verdicts, failure }: Reply,
  json: boolean | undefined,
): void {
  const files = images.map((image) => image.path ?? saveImage(image));
  const unmentioned = files.filter((_, i) => !images[i]?.path).map((file) => `picture saved to ${quote(file)}`);
  if (json)
    console.log(
      JSON.stringify({ ok: !isError, text, error: failure, ...data, ...(files.length > 0 && { images: files }) }),
    );
  else
    (text.startsWith("error: ") && (failure || !data) ? console.error : console.log)([text, ...unmentioned].join("\n"));
  if (failure) process.exitCode = EXIT_BY_FAILURE[failure];
  else if (verdicts?.includes("pending")) process.exitCode = EXIT.pending;
  else process.exitCode = isUsageError ? EXIT.usage : isError ? EXIT.failed : EXIT.ok;
}
