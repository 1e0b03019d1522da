import * as z from "zod";
import type { FailureKind } from "../core/views.ts";
import type { Call } from "../engine/client.ts";
import type { Target } from "../engine/target.ts";
import { inTurn } from "../engine/turn.ts";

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
  /** What kind of trouble an MCP server gave. */
  failure?: FailureKind;
  images?: Image[];
  /** The same facts as data, for programs. Never sent over MCP, where it would hide the text. */
  data?: Record<string, unknown>;
  /** The browser that the client has chosen, so that it can tell a later hub. Null is Handeye's own. */
  browser?: string | null;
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
  /** One that may follow it. */
  second?: keyof z.infer<Input> & string;
  /** Of that argument, where it is JSON. */
  example?: string;
  readOnly?: boolean;
  /** Its steps can be made into a macro. */
  isRecorded?: boolean;
  run(args: z.infer<Input>, call: ToolCall): Promise<Reply>;
}

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  return tool as unknown as Tool;
}

export const targetArgument = z.string().optional().describe("Target id, such as t1 or w2. Default: the current one");

/** Runs `work` on the named or current target, with no other call on it meanwhile. */
export async function onTarget(
  call: Call,
  wanted: string | undefined,
  work: (target: Target, call: Call) => Promise<Reply>,
): Promise<Reply> {
  const target = await call.client.find(wanted, call);
  return inTurn(target, call, (turn) => work(target, turn));
}

export function noteLines(notes: string[]): string[] {
  return [...new Set(notes)].map((note) => `note: ${note}`);
}

export function joinLines(...parts: (string | string[])[]): string {
  return parts.flat().filter(Boolean).join("\n");
}
