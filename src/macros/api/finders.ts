/** The calls that find elements. */

import * as z from "zod";
import { HandeyeError } from "../../core/errors.ts";
import type { Selector, TextPattern } from "../../core/scripting.ts";
import { quote } from "../../core/text.ts";
import { matchAt } from "../matches.ts";
import type { Session } from "../session.ts";
import { scopeOf } from "../stage.ts";
import { type Api, define, name, options, regExp, text, waiting } from "./call.ts";
import { awaitFit, fieldsOf, foundOf, type Locator, parseLocator, targetFor } from "./locating.ts";

const MOST_MATCHES = 10_000;

const wording = z.union([text, regExp]);
const FINDER = {
  ...waiting,
  includeHidden: z.boolean(),
  hasText: z.union([z.boolean(), wording]),
  textMatches: wording,
};
const BY = { ...FINDER, exact: z.boolean(), all: z.boolean() };
const finderOptions = options(FINDER);

type Wording = z.output<typeof wording>;
type Options = z.output<typeof finderOptions>;

const patternOf = (given: Wording, isExact?: boolean): TextPattern =>
  typeof given === "string" ? { text: given, isExact } : given;
const show = (given: Wording): string => quote(typeof given === "string" ? given : `/${given.source}/`, 80);

function conditionsOf({ hasText, textMatches }: Options): TextPattern[] {
  const expression = (source: string): TextPattern => ({ source, flags: "" });
  return [
    hasText === true ? expression("\\S") : hasText ? patternOf(hasText) : [],
    typeof textMatches === "string" ? expression(textMatches) : (textMatches ?? []),
  ].flat();
}

async function find(
  session: Session,
  locator: Locator,
  label: string,
  given: Options,
  wantsAll: boolean | undefined,
): Promise<unknown> {
  const target = targetFor(session, locator);
  const holds = conditionsOf(given);
  const limit = wantsAll ? MOST_MATCHES + 1 : 1;
  const search = { purpose: "read", holds, includesHidden: given.includeHidden, limit } as const;
  const missing = `nothing ${given.includeHidden ? "" : "visible "}fitted ${label}${holds.length > 0 ? " with that text" : ""}`;
  const located = await awaitFit(session, target, locator, search, { ...given, missing });
  if (located.length > MOST_MATCHES)
    throw new HandeyeError(`more than ${MOST_MATCHES} elements fit ${label}; narrow it`);
  const { matches } = session.shared;
  const all = located.map((each, at) => {
    const found = foundOf(target, label, each);
    if (at === 0) matches.mark({ ...found, region: found.seen?.region, caption: `${session.place}: found ${label}` });
    return { ...matchAt(each.box, scopeOf(target), matches.keep(found)), ...fieldsOf(each) };
  });
  return wantsAll ? all : (all[0] ?? null);
}

const byLocator = (wantsAll: boolean): Api[string] =>
  define([name, finderOptions], (session, locator, given) =>
    find(session, parseLocator(locator), quote(locator, 100), given, wantsAll),
  );

const byWording = (by: Extract<Selector, { pattern: TextPattern }>["by"]): Api[string] =>
  define([wording, options(BY)], (session, words, given) => {
    const selector = { by, pattern: patternOf(words, given.exact || by === "testId") };
    return find(session, { selector }, `${by} ${show(words)}`, given, given.all);
  });

export const FINDERS: Api = {
  $: byLocator(false),
  findElement: byLocator(false),
  $$: byLocator(true),
  findElements: byLocator(true),
  getByRole: define([z.string().regex(/^[a-z]+$/), options({ ...BY, name: wording })], (session, role, given) => {
    const pattern = given.name === undefined ? undefined : patternOf(given.name, given.exact);
    const label = given.name === undefined ? role : `${role} ${show(given.name)}`;
    return find(session, { selector: { by: "role", role, pattern } }, label, given, given.all);
  }),
  getByText: byWording("text"),
  getByLabel: byWording("label"),
  getByPlaceholder: byWording("placeholder"),
  getByTitle: byWording("title"),
  getByAltText: byWording("alt"),
  getByTestId: byWording("testId"),
};
