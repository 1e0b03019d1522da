import { renameSync, statSync } from "node:fs";
import path from "node:path";
import { appendWhole } from "../files/whole-file.ts";

/** The log and its one predecessor each stay under this size. */
export const LOG_LIMIT_BYTES = 1_000_000;

/** The hub's JSON-lines log. Callers pass no arguments and no page text, so it holds nothing that was typed. */
export class Log {
  private readonly file: string;
  private size: number;

  constructor(home: string) {
    this.file = path.join(home, "logs", "hub.jsonl");
    this.size = statSync(this.file, { throwIfNoEntry: false })?.size ?? 0;
  }

  write(entry: Record<string, unknown>): void {
    const line = Buffer.from(`${JSON.stringify({ time: new Date().toISOString(), ...entry })}\n`);
    try {
      if (this.size + line.length > LOG_LIMIT_BYTES) {
        this.size = 0;
        renameSync(this.file, `${this.file}.1`);
      }
      appendWhole(this.file, line, { isPrivate: true, flush: false });
      this.size += line.length;
    } catch {
      // A full disk must not cost the caller its reply.
    }
  }

  /** Only where it happened: an error's message may quote the page. */
  fault(error: unknown): void {
    const frames = error instanceof Error ? error.stack?.split("\n").filter((line) => /^\s+at /.test(line)) : [];
    this.write({
      fault: error instanceof Error ? error.name : "unknown",
      at: frames?.slice(0, 8).map((frame) => frame.trim()),
    });
  }
}
