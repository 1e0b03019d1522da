/** Every `uiv.*` call, by its name. macros/uiv.d.ts declares the same, and a test holds the two together. */

import * as z from "zod";
import { HandeyeError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { signatureOf } from "../guide.ts";
import type { Session } from "../session.ts";
import { ACTIONS } from "./actions.ts";
import { AI } from "./ai.ts";
import { BASICS } from "./basics.ts";
import type { ApiCall } from "./call.ts";
import { CLIPBOARD } from "./clipboard.ts";
import { correctionFor } from "./corrections.ts";
import { CURRENT } from "./current.ts";
import { DATA } from "./data.ts";
import { DOWNLOAD } from "./download.ts";
import { FINDERS } from "./finders.ts";
import { KEYBOARD } from "./keyboard.ts";
import { PAGE } from "./page.ts";
import { POINTER } from "./pointer.ts";
import { SHOTS } from "./shots.ts";
import { SIGHT } from "./sight.ts";
import { TARGETS } from "./targets.ts";

const GROUPS = [
  TARGETS,
  CURRENT,
  ACTIONS,
  FINDERS,
  PAGE,
  POINTER,
  KEYBOARD,
  SIGHT,
  SHOTS,
  DATA,
  DOWNLOAD,
  CLIPBOARD,
  AI,
  BASICS,
];
const CALLS = new Map<string, ApiCall>(GROUPS.flatMap(Object.entries));

export const CALL_NAMES = [...CALLS.keys()];

/** Options of Ui.Vision's that ask for what Handeye does anyway. */
const NEEDLESS = new Set(["nav", "blob", "icon", "engine", "language"]);

function describeIssue({ issues: [issue] }: z.ZodError): string {
  const place = issue?.path.length ? `${issue.path.join(".")}: ` : "";
  return issue?.code === "invalid_union" ? `${place}it has another form` : `${place}${issue?.message.toLowerCase()}`;
}

function checked(name: string, { args: shapes }: ApiCall, given: unknown[]): unknown[] {
  return shapes.map((shape, at) => {
    // JSON has one word for both.
    const { success, data, error } = shape.safeParse(
      given[at] ?? (shape instanceof z.ZodUnknown ? given[at] : undefined),
    );
    if (success) return data;
    const isNull = given[at] === null;
    const problem =
      at >= given.length
        ? "is missing"
        : isNull
          ? "is null or undefined, as from a finder that found nothing"
          : `is wrong (${describeIssue(error)})`;
    throw new HandeyeError(`argument ${at + 1} of uiv.${name} ${problem}; its form is ${signatureOf(name)}`);
  });
}

function unusedIn({ args: shapes }: ApiCall, given: unknown[], taken: unknown[]): string[] {
  return given.flatMap((value, at) => {
    if (value === null) return [];
    if (at >= shapes.length) return `argument ${at + 1}`;
    const isOptions = shapes[at] instanceof z.ZodPrefault;
    const unknown = isOptions ? Object.keys(value as object).filter((key) => !(key in (taken[at] as object))) : [];
    return unknown.filter((key) => !NEEDLESS.has(key)).map((key) => `the option ${quote(key, 40)}`);
  });
}

export async function callApi(session: Session, name: string, args: unknown[]): Promise<unknown> {
  const call = CALLS.get(name);
  if (!call) throw new HandeyeError(correctionFor(name, CALL_NAMES));
  const taken = checked(name, call, args);
  const unused = unusedIn(call, args, taken);
  if (unused.length > 0)
    session.warn(`uiv.${name} does not use ${unused.join(", ")}; its form is ${signatureOf(name)}`);
  const value = await Promise.resolve(call.run(session, ...taken)).catch((error) => {
    throw error instanceof z.ZodError
      ? new HandeyeError(`uiv.${name} got a wrong argument (${describeIssue(error)}); its form is ${signatureOf(name)}`)
      : error;
  });
  // A script could pass a secret on in a form that nothing would know.
  const { redactor } = session.call.client.secrets;
  const hide = (key: string, part: unknown): unknown =>
    typeof part === "string" && key !== "scope" && key !== "verdict" ? redactor.inText(part) : part;
  const shown =
    redactor.isEmpty || call.isOwnData || value === undefined ? value : JSON.parse(JSON.stringify(value, hide));
  if (!call.isOwnData) session.shared.authorship.noteForeign(shown);
  return shown;
}
