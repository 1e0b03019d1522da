import { lastThatFit } from "../core/text.ts";

const LINES_KEPT = 1000;
/** Of what is reported as it happens. */
const MOST_REPORTED = 5_000_000;

/** What a run says: all of it as it happens, and the end of it afterwards. */
export class Log {
  readonly lines: string[] = [];
  private count = 0;
  private reported = 0;

  constructor(private readonly report: (line: string) => void) {}

  add(line: string): void {
    this.count++;
    if (this.lines.push(line) > LINES_KEPT) this.lines.shift();
    if (this.reported > MOST_REPORTED) return;
    this.reported += line.length;
    this.report(this.reported > MOST_REPORTED ? "(the log is over 5 MB, so only its end is kept from here on)" : line);
  }

  /** The last lines that fit. */
  tail(room: number): string[] {
    return lastThatFit(this.lines, room, "line", this.count);
  }
}
