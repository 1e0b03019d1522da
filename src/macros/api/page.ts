/** `uiv.page.*`: steps on elements. */

import * as z from "zod";
import { HandeyeError } from "../../core/errors.ts";
import type { Judgement, Step } from "../../core/step.ts";
import { quote } from "../../core/text.ts";
import type { Purpose } from "../../engine/description.ts";
import type { Target } from "../../engine/target.ts";
import type { Session } from "../session.ts";
import { type Aim, actOn, idOf } from "./aiming.ts";
import { type Api, define, element, type GivenElement, text } from "./call.ts";
import { type } from "./keyboard.ts";
import { measure } from "./locating.ts";
import { click, pointerOptions } from "./pointer.ts";
import { typedText, withKeys } from "./typed-text.ts";

function stepOn(
  session: Session,
  given: GivenElement,
  verb: Step["do"],
  purpose: Purpose,
  rest: (aim: Aim) => Promise<Partial<Step>> | Partial<Step> = () => ({}),
): Promise<Judgement> {
  return actOn(session, given, { purpose, verb }, async (aim) => {
    const on = idOf(aim);
    session.shared.matches.mark({
      target: aim.target,
      key: aim.found?.key,
      caption: `${session.place}: ${verb} ${aim.label}`,
    });
    return session.attempt(aim.target, { do: verb, on, ...(await rest(aim)) });
  });
}

/** The engine takes an option by its label or its value, and tries labels first. */
async function optionFor(session: Session, { target, found }: Aim, wanted: string): Promise<string> {
  const [, kind, value = ""] = /^(label|value|index)=(.*)$/s.exec(wanted) ?? [];
  if (!kind || kind === "label") return kind ? value : wanted;
  const located = await session.on(target, ({ progress }) => measure(target, found?.key as string, progress, false));
  const options = located?.details?.options ?? [];
  const option = kind === "index" ? options[Number(value)] : options.find((each) => each.value === value);
  if (!option)
    throw new HandeyeError(
      `it has no option with ${quote(wanted, 80)}; its values are ${
        options
          .slice(0, 20)
          .map((each) => quote(each.value, 40))
          .join(", ") || "none"
      }`,
    );
  return options.filter(({ label }) => label === option.label).length > 1 ? option.value : option.label;
}

const fill = define([element, text], async (session, given, value) => {
  const pieces = withKeys(session, value);
  const own = pieces[0] && "text" in pieces[0] ? pieces[0].text : "";
  const typed = typedText(session, own);
  let target: Target | undefined;
  const judgement = await stepOn(session, given, "type", "type", (aim) => {
    target = aim.target;
    return { text: typed };
  });
  // From the first key on, it is typed at the caret.
  return target && own !== value ? type(session, target, value.slice(own.length)) : judgement;
});

const select = define([element, z.union([text, z.array(text).min(1)])], (session, given, wanted) =>
  stepOn(session, given, "select", "select", async (aim) => ({
    values: await Promise.all([wanted].flat().map((option) => optionFor(session, aim, option))),
  })),
);

export const PAGE: Api = {
  "page.click": define([element, pointerOptions], (session, given, how) => click(session, given, undefined, how)),
  "page.fill": fill,
  "page.type": fill,
  "page.selectOption": select,
  "page.select": select,
  "page.check": define([element], (session, given) => stepOn(session, given, "check", "check")),
  "page.uncheck": define([element], (session, given) => stepOn(session, given, "uncheck", "check")),
  "page.setChecked": define([element, z.boolean()], (session, given, isChecked) =>
    stepOn(session, given, isChecked ? "check" : "uncheck", "check"),
  ),
  "page.scrollIntoViewIfNeeded": define([element], (session, given) => stepOn(session, given, "scroll", "point")),
};
