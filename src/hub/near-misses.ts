/** Finds a variable that was meant to be one of our settings. Ignored, it would leave a default that the user meant to change. */

import { diffChars } from "diff";

const OUR_PREFIX = /^(HANDE?YE|TEXTMODEL|TYPESAFE|VISION)/;
const MODEL_ADDRESS = "TEXT_MODEL_BASE_URL";
/** Without our prefix, these are other programs' variables. */
const COMMON_NAMES = new Set(["HOME", "PORT", "BROWSER"]);
/** Two letters added or left out, one replaced, or two swapped. */
const MOST_EDITS = 2;
/** Shorter settings must match letter for letter: TEXT_MODEL is only two edits from another program's TEXT_MODEL_ID. */
const LONG_NAME = 12;

const lettersOf = (name: string): string => name.toUpperCase().replace(/[^A-Z\d]/g, "");

function isClose(one: string, other: string): boolean {
  return (
    Math.abs(one.length - other.length) <= MOST_EDITS &&
    diffChars(one, other, { maxEditLength: MOST_EDITS }) !== undefined
  );
}

export interface NearMiss {
  name: string;
  meant?: string;
}

/** `.env` is Handeye's own file, so any name there that resembles a setting is taken to be meant as one. */
export function nearMissInFile(names: string[], settings: string[]): NearMiss | undefined {
  for (const name of names.filter((each) => !settings.includes(each) && !COMMON_NAMES.has(each))) {
    const letters = lettersOf(name);
    const meant = settings.find((setting) => {
      const [whole, short] = [lettersOf(setting), lettersOf(setting.replace(/^HANDEYE_/, ""))];
      const isLong = setting.split("_").length > 2;
      return isClose(letters, whole) || (isLong ? isClose(letters, short) : letters === short);
    });
    // Other tools name a model's address OPENAI_BASE_URL or the like.
    if (!meant && letters.endsWith("BASEURL") && !names.includes(MODEL_ADDRESS)) return { name, meant: MODEL_ADDRESS };
    if (meant || OUR_PREFIX.test(letters)) return { name, meant };
  }
  return undefined;
}

/** An environment is shared with other programs, so only a slip in the spelling of a setting that is unset counts. */
export function nearMissInEnvironment(names: string[], settings: string[], unset: string[]): NearMiss | undefined {
  for (const name of names.filter((each) => !settings.includes(each))) {
    const letters = lettersOf(name);
    const meant = (OUR_PREFIX.test(letters) ? unset : []).find((setting) => {
      const whole = lettersOf(setting);
      return whole.length >= LONG_NAME ? isClose(letters, whole) : letters === whole;
    });
    if (meant) return { name, meant };
  }
  return undefined;
}
