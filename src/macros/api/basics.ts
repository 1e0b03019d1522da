/** The log, waiting, variables, results and sub-macros. */

import * as z from "zod";
import { HandeyeError } from "../../core/errors.ts";
import { quote, squeeze, toJsonLine } from "../../core/text.ts";
import { Exit, type Session } from "../session.ts";
import { scriptingOf } from "../stage.ts";
import { type Api, define, duration, LONGEST_WAIT_S, name, options, ownData, text } from "./call.ts";
import { readClipboard, writeClipboard } from "./clipboard.ts";

const LONGEST_LINE = 3000;
const LARGEST_DATA = 1_000_000;
const MOST_VARIABLES = 1000;
const UNITS: Record<string, number> = { "": 1, ms: 1, s: 1000, m: 60_000 };
const TONES: Record<string, string> = { green: "#17663a", red: "#a31d1d" };
const TIMEOUTS = ["!TIMEOUT_WAIT", "!TIMEOUT_PAGELOAD", "!TIMEOUT_DOWNLOAD"];
export const DOWNLOAD_MS = 60_000;

export async function sleep({ call }: Session, ms: number): Promise<void> {
  await call.progress.allow(ms).finishes(new Promise(() => {}));
}

export function checkedData<T>(value: T, what: string): T {
  if ((JSON.stringify(value)?.length ?? 0) > LARGEST_DATA)
    throw new HandeyeError(`${what} is over 1 MB; write it to a file with uiv.text.write`);
  return value;
}

function presetOf(session: Session, variable: string): unknown {
  if (TIMEOUTS.includes(variable))
    return session.timeoutOf(undefined, variable, variable === "!TIMEOUT_DOWNLOAD" ? DOWNLOAD_MS : undefined) / 1000;
  const os = { win32: "windows", darwin: "mac" }[process.platform as string] ?? "linux";
  return new Map([
    ["!OS", os],
    ["!BROWSER", "chrome"],
  ]).get(variable);
}

const keyOf = (variable: string): string => (variable.startsWith("!") ? variable.toUpperCase() : variable);

const getVar = define([name, z.array(z.unknown()).optional()], async (session, given, fallback) => {
  const key = keyOf(given);
  const { variables } = session.shared;
  if (key === "!CLIPBOARD") return session.call.client.secrets.redactor.inText((await readClipboard(session)) ?? "");
  const value = variables.has(key) ? variables.get(key) : presetOf(session, key);
  if (value !== undefined || fallback) return value === undefined ? fallback?.[0] : value;
  const hint =
    key === "!URL"
      ? "use uiv.evaluate('return location.href')"
      : "set it first, or give a fallback as the second argument";
  throw new HandeyeError(`there is no variable ${quote(given, 80)}; ${hint}`);
});

const setVar = define([name, z.unknown()], async (session, given, value) => {
  const key = keyOf(given);
  const { variables } = session.shared;
  if (key === "!CLIPBOARD") return writeClipboard(session, String(value));
  if (TIMEOUTS.includes(key) && !duration.safeParse(Number(value ?? Number.NaN)).success)
    throw new HandeyeError(`${key} takes a number of seconds, up to ${LONGEST_WAIT_S}`);
  const values = [...new Map(variables).set(key, value ?? null).values()];
  if (values.length > MOST_VARIABLES || JSON.stringify(values).length > LARGEST_DATA)
    throw new HandeyeError(
      `variables hold up to ${MOST_VARIABLES} values and 1 MB in all; use the script's own for more`,
    );
  variables.set(key, value ?? null);
  return undefined;
});

const subMacro = ownData(
  define(
    [
      name,
      z.unknown(),
      z
        .looseObject({
          timeoutMs: z
            .number()
            .min(1)
            .max(LONGEST_WAIT_S * 1000)
            .optional(),
        })
        .prefault({}),
    ],
    (session, macro, args, { timeoutMs, ...context }) =>
      session.runMacro(macro, checkedData(args ?? {}, "args"), context, timeoutMs),
  ),
);

const banner = define(
  [text, options({ seconds: duration, position: z.string(), tone: z.string() })],
  async (session, html, given) => {
    // Only its words are shown, since they may come from a page.
    const words = squeeze(html.replace(/<\/?[a-z][^<>]*>/gi, " "));
    if (words) session.say(`banner ${quote(words, LONGEST_LINE)}`);
    const tab = session.stage.lastTab;
    if (!tab || tab.surface.ended) return;
    const colour = new Map(Object.entries(TONES)).get(given.tone ?? "") ?? "#24324a";
    const shown = {
      text: words.slice(0, LONGEST_LINE),
      seconds: given.seconds ?? LONGEST_WAIT_S,
      isAtBottom: given.position === "bottom",
      colour,
    };
    await session.on(tab, ({ progress }) => scriptingOf(tab).showBanner(shown, progress));
    session.shared.banner = { tab, shown };
  },
);

export const BASICS: Api = {
  log: define([z.unknown(), z.unknown()], (session, value) => {
    const line = session.call.client.secrets.redactor.inLines(toJsonLine(value ?? null));
    session.say(
      line.length > LONGEST_LINE ? quote(typeof value === "string" ? JSON.parse(line) : line, LONGEST_LINE) : line,
    );
  }),
  banner,
  sleep: define(
    [z.union([z.number().min(0), z.string().regex(/^\s*\d+(\.\d+)?\s*(ms|s|m)?\s*$/)])],
    (session, time) => {
      const ms = Number.parseFloat(String(time)) * (UNITS[/[a-z]*(?=\s*$)/.exec(String(time))?.[0] ?? ""] as number);
      return sleep(session, Math.min(ms, LONGEST_WAIT_S * 1000));
    },
  ),
  exit: define([text.optional()], (session, reason) => {
    session.say(`exit${reason ? ` ${quote(reason, LONGEST_LINE)}` : ""}`);
    throw new Exit();
  }),
  getVar: ownData(getVar),
  setVar,
  result: define([z.unknown()], (session, value) => {
    session.result = checkedData(value ?? null, "the result");
  }),
  "app.run": subMacro,
  "browser.run": subMacro,
};
