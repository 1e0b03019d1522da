/** A choice of a day or an hour can go stale on a screen that has not changed at all. */

import { fold } from "../../core/search.ts";
import { holdsWords } from "../../engine/description.ts";
import { LOCALES, wordsIn } from "../words.ts";
import type { StoredStep } from "./store.ts";

const TIME_OF_DAY = /\b\d{1,2}(?::\d\d\b| ?[ap]m\b)/g;
const DATE_IN_FIGURES = /\b\d{1,4}([-./])\d{1,2}\1\d{1,4}\b|\b\d{1,2}\/\d{1,2}\b|\d ?[年月日월일]|[曜周週]|星期/;
const BARE_NUMBER = /^(\d{1,2}|20\d\d)$/;
const RELATIVE_DAY =
  /\b(today|tonight|tomorrow|yesterday|next|last|this|coming|ago|hours?|days?|weeks?|weekend|months?|years?)\b/;

let calendarWords: Set<string> | undefined;

/** The names of months and weekdays, and phrases such as "next month". */
function wordsOfCalendar(): Set<string> {
  const days = Array.from({ length: 24 }, (_, i) => new Date(2027, i, 1 + (i % 7)));
  const formats = LOCALES.flatMap((locale) =>
    (["long", "short"] as const).flatMap((style) => [
      new Intl.DateTimeFormat(locale, { month: style, day: "numeric" }),
      new Intl.DateTimeFormat(locale, { weekday: style }),
    ]),
  );
  const names = formats.flatMap((format) => days.flatMap((day) => wordsIn(format.format(day))));
  return new Set([...names.filter((name) => /^\p{L}{3}/u.test(name)), "month", "week", "year"]);
}

function isDate(text: string): boolean {
  if (BARE_NUMBER.test(text) || DATE_IN_FIGURES.test(text)) return true;
  calendarWords ??= wordsOfCalendar();
  return wordsIn(text).some((word) => calendarWords?.has(word));
}

export function namesTimeOfDay(goal: string): boolean {
  return fold(goal).search(TIME_OF_DAY) >= 0;
}

/** With "unused for 30 days" as the goal, the same date on the screen may call for another choice on another day. */
export function restsOnToday(goal: string, lines: string[]): boolean {
  return RELATIVE_DAY.test(fold(goal)) && lines.some((line) => /\d/.test(line) && isDate(fold(line)));
}

/** A time that the goal does not give is chosen anew each time, and such a date each day. */
export function hasGoneStale(step: StoredStep, goal: string, day: string): boolean {
  const typed = step.typed && goal.slice(...step.typed);
  const args = Object.values(step.args ?? {}).map((arg) =>
    "typed" in arg ? goal.slice(...arg.typed) : String(arg.value),
  );
  const texts = [step.name, step.context, step.option, typed, ...args].flatMap((text) => (text ? fold(text) : []));
  const wanted = fold(goal);
  if (texts.some((text) => text.match(TIME_OF_DAY)?.some((time) => !holdsWords(wanted, time)))) return true;
  // In "2 seats for tomorrow", the day may be the 2nd by chance.
  const isGiven = (text: string): boolean => holdsWords(wanted, text) && !RELATIVE_DAY.test(wanted);
  return step.day !== day && texts.some((text) => isDate(text) && !isGiven(text));
}
