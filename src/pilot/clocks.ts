/** Tells a clock from a time that matters, such as a departure. */

const TIME = /(?<![\d:])(\d{1,2}):(\d\d)(:\d\d(?:\.\d+)?)?(?![\d:])(?:\s?([ap])\.?m\b\.?)?/gi;
const EPOCH_MS = /\b\d{13}\b/g;
/** An age, a countdown, or how long a page took to make. */
const RUNNING =
  /\d{1,3}:\d\d:\d\d(?:\.\d+)?|\b\d+ ?(?:s|sec|second|m|min|minute|h|hour)s? ago\b|\bjust now\b|(?<=\b(?:generated|rendered|loaded|served) in )[\d.,]+/gi;
const NEAR_MINUTES = 1;
const DAY_MINUTES = 24 * 60;
const MASK = "(clock)";

function isNow(hours: number, minutes: number, half: string | undefined, now: Date): boolean {
  const shown = (half ? (hours % 12) + (half.toLowerCase() === "p" ? 12 : 0) : hours) * 60 + minutes;
  return [now.getHours() * 60 + now.getMinutes(), now.getUTCHours() * 60 + now.getUTCMinutes()].some(
    (actual) => (actual - shown + DAY_MINUTES) % DAY_MINUTES <= NEAR_MINUTES,
  );
}

export function withoutTimeOfNow(lines: string[], now = new Date()): string[] {
  return lines.map((line) =>
    line
      .replace(TIME, (time, hours, minutes, _seconds, half) => (isNow(+hours, +minutes, half, now) ? MASK : time))
      .replace(EPOCH_MS, (ms) => (Math.abs(now.getTime() - Number(ms)) < NEAR_MINUTES * 60_000 ? MASK : ms)),
  );
}

/** Also masks an age or a countdown that is alone on the screen, since its ticking is no progress of a run. */
export function withoutClocks(lines: string[], now = new Date()): string[] {
  const masked = withoutTimeOfNow(lines, now);
  const isAlone = masked.join("\n").match(RUNNING)?.length === 1;
  return isAlone ? masked.map((line) => line.replace(RUNNING, MASK)) : masked;
}
