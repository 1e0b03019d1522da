import * as z from "zod";
import { HandeyeError } from "../core/errors.ts";
import type { Call } from "../engine/client.ts";
import type { Target } from "../engine/target.ts";

export interface Image {
  base64: string;
  mimeType: string;
  /** Set when the picture is on disk already. */
  path?: string;
}

/** What a tool answers. */
export interface Reply {
  text: string;
  isError?: boolean;
  /** The call itself was malformed, so nothing was tried. */
  isUsageError?: boolean;
  images?: Image[];
  /** The same facts as data, for programs. Never sent over MCP, where it would hide the text. */
  data?: Record<string, unknown>;
  /** For the log. */
  channel?: string;
  verdicts?: string[];
}

/** A call, with the long jobs of its client. */
export interface ToolCall extends Call {
  collect(run: string, timeoutMs?: number): Promise<Reply>;
  /** Tells the caller how far the work has come. */
  report(line: string): void;
}

/** The one definition of a tool. MCP, the command line and the reference page all derive from it. */
export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  /** The argument that the command line takes without a flag. */
  positional?: keyof z.infer<Input> & string;
  /** Of that argument, where it is JSON. */
  example?: string;
  readOnly?: boolean;
  run(args: z.infer<Input>, call: ToolCall): Promise<Reply>;
}

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  return tool as unknown as Tool;
}

export const targetArgument = z.string().optional().describe("Target id, such as t1 or w2. Default: the current one");

export function checkDesktopUse({ id, surface }: Target, { settings }: Call): void {
  if (settings.desktop === "off" && surface.describe().kind === "window")
    throw new HandeyeError(`[${id}] is a window, and HANDEYE_DESKTOP is off. Have the user set it to windows.`);
}

/** Runs `work` on the named or current target, with no other call on it meanwhile. */
export async function onTarget(
  call: Call,
  wanted: string | undefined,
  work: (target: Target, call: Call) => Promise<Reply>,
): Promise<Reply> {
  const target = await call.client.find(wanted, call);
  checkDesktopUse(target, call);
  if (call.settings.allowHosts && target.surface.describe().kind === "tab" && !target.hasHostsOf(call.settings))
    throw new HandeyeError(
      `[${target.id}] was opened without this HANDEYE_ALLOW_HOSTS. Use open with a url, which gives a new tab.`,
    );
  return target.exclusively(call.progress, () => {
    if (target.surface.ended) throw new HandeyeError(`[${target.id}] ${target.surface.ended}. Use open with a url.`);
    target.latestSettings = call.settings;
    // The time spent in the queue does not count against this call.
    return work(target, { ...call, progress: call.progress.allow(call.progress.patienceMs) });
  });
}

export function noteLines(notes: string[]): string[] {
  return [...new Set(notes)].map((note) => `note: ${note}`);
}

export function joinLines(...parts: (string | string[])[]): string {
  return parts.flat().filter(Boolean).join("\n");
}
