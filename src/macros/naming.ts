/** How a recording names an element: as the snapshot does, which outlasts a new layout, and by no less than its row's whole name. */

import { phrasesOf } from "../core/item.ts";
import { fold } from "../core/search.ts";
import { quote } from "../core/text.ts";
import { holdsWords, isInRow, parseDescription } from "../engine/description.ts";
import type { Aimed } from "../engine/trace.ts";

/** Such a control is one of a row's, and the next time there may be more rows. */
const OF_A_ROW = /button|checkbox|radio|switch|clickable|row/;
const LONE_WORD = /^[\p{L}\p{M}'’-]+$/u;
/** Such as `Q.`, `van Dyke` or `Ann Lee`. Not `today`, nor anything with a number, which may change. */
const NAMELIKE = /^(\p{Ll}+ )*[\p{Lu}\p{Lo}]\P{N}*$/u;
const NAME_REACH = 2;

/** Where no word sets a row apart, as in `Order` `17`, all that stands on one side of the control must do. */
function leadingText(phrases: string[], own: string): string {
  const side: string[] = [];
  for (const phrase of phrases) {
    if (!own.includes(phrase)) side.push(phrase);
    else if (side.length > 0) break;
  }
  return side.join(" ");
}

/** The phrase at `at`, with those on either side that belong to it. */
function runAround(phrases: string[], at: number, belongs: (phrase: string, distance: number) => boolean): string {
  const start = phrases.findLastIndex((phrase, index) => index < at && !belongs(phrase, index - at)) + 1;
  const end = phrases.findIndex((phrase, index) => index > at && !belongs(phrase, index - at));
  return phrases.slice(start, end < 0 ? undefined : end).join(" ");
}

/** What sets a row apart. One word may be only a state, or a part of a name, as `John` is of `John` `Smith`. */
function anchorOf({ item, commands }: Aimed, own: string): string | undefined {
  const phrases = phrasesOf(item);
  const isUsable = (phrase: string): boolean => !own.includes(phrase) && !phrase.endsWith("…");
  const anchors = phrases.filter(
    (phrase) =>
      isUsable(phrase) &&
      item?.anchors.some((piece) => (item.texts.includes(phrase) ? phrase === piece : phrase.includes(piece))),
  );
  const [first] = anchors;
  if (first === undefined) return undefined;
  const isTitledName = (phrase: string): boolean => isUsable(phrase) && (item?.nameParts ?? []).includes(phrase);
  if (isTitledName(first)) return runAround(phrases, phrases.indexOf(first), isTitledName);
  if (!LONE_WORD.test(first)) return first;

  // With no titles to go by, a state may be taken for a part of the name. That fails aloud, where a namesake would not.
  const mayBeName = (phrase: string): boolean =>
    isUsable(phrase) && !commands.includes(phrase) && NAMELIKE.test(phrase);
  return runAround(
    phrases,
    phrases.indexOf(first),
    (phrase, distance) =>
      mayBeName(phrase) && Math.abs(distance) <= NAME_REACH && (distance < 0 || anchors.includes(phrase)),
  );
}

/** `said` is how the step named it. Its row is kept if that says more than we would. */
export function descriptionOf(aimed: Aimed, said = ""): string {
  const { role, name, near, item, hasTwin } = aimed;
  const own = name || near || "";
  const found = anchorOf(aimed, own);
  const saidRow = parseDescription(said).find(({ context }) => context)?.context;
  const saysMore = found && saidRow && saidRow.length > found.length && holdsWords(fold(saidRow), fold(found));
  const anchor = saysMore && isInRow(aimed, saidRow) ? saidRow : found;
  const row =
    hasTwin || own === "" ? (anchor ?? leadingText(phrasesOf(item), own)) : OF_A_ROW.test(role) ? anchor : undefined;
  // A bare role would be read as CSS.
  return [role, own || !row ? quote(own) : "", row ? `in ${quote(row)}` : ""].filter(Boolean).join(" ");
}
