/** The calls that work on the current target as a whole. */

import * as z from "zod";
import { HandeyeError } from "../../core/errors.ts";
import { seconds } from "../../core/progress.ts";
import { type Judgement, succeeded } from "../../core/step.ts";
import { CHANNELS } from "../../core/surface.ts";
import { quote } from "../../core/text.ts";
import { hasOpenedWindow } from "../../engine/acting.ts";
import { admitAgentCode } from "../../engine/exposure.ts";
import { snapshot } from "../../engine/looking.ts";
import { stepsSchema } from "../../engine/step-schema.ts";
import { tabFor } from "../../engine/tabs.ts";
import { validateSteps } from "../../engine/validate.ts";
import { waitFor } from "../../engine/waiting.ts";
import { scriptingOf } from "../stage.ts";
import { aimAtMatch, idOf } from "./aiming.ts";
import { type Api, define, duration, match, name, options } from "./call.ts";
import { plainData } from "./plain-data.ts";
import { typedText } from "./typed-text.ts";

const LARGEST_VALUE = 20_000_000;

const evaluate = define(
  [z.union([z.string(), z.object({ code: z.string() })]), z.unknown()],
  (session, code, argument) => {
    const tab = session.stage.tab();
    const body = typeof code === "string" ? code : `return (${code.code})(${JSON.stringify(argument)})`;
    return session.on(tab, async ({ progress }) => {
      tab.checkAllowed();
      const guard = session.isAgents ? await admitAgentCode(tab, scriptingOf(tab), progress) : "";
      const value = await scriptingOf(tab).evaluate(
        `${guard}(async () => (${plainData})(await (async () => {${body}\n})()))()`,
        progress,
      );
      if (value !== undefined && JSON.stringify(value).length > LARGEST_VALUE)
        throw new HandeyeError("the page's value is over 20 MB; return it in parts");
      for (const note of tab.takeNotes()) session.say(`note: ${note}`);
      return value;
    });
  },
);

const act = define(
  [z.union([z.array(z.looseObject({})), z.looseObject({}).transform((step) => [step])])],
  async (session, given) => {
    const named = async (part: unknown): Promise<unknown> => {
      if (typeof part !== "object" || !part) return typeof part === "number" ? String(part) : part;
      const aim = await aimAtMatch(session, match.parse(part), undefined);
      if (aim.target !== session.stage.current()) throw new HandeyeError(`${aim.label} is not on the current target`);
      return aim.found?.seen && !aim.offset ? String(aim.found.id) : idOf(aim);
    };
    const plain = await Promise.all(
      given.map(async (step) => ({ ...step, on: await named(step.on), to: await named(step.to) })),
    );
    const steps = stepsSchema
      .parse(plain)
      .map((step) => (step.do === "type" && step.text ? { ...step, text: typedText(session, step.text) } : step));
    validateSteps(steps);
    if (!session.call.client.current && steps[0]?.do === "goto") session.stage.use((await tabFor(session.call)).target);
    const target = session.stage.current();
    const judgements: Judgement[] = [];
    for (const [at, step] of steps.entries()) {
      const outcome = await session.attempt(target, step);
      const action = [step.do, /^\d*$/.test(step.on ?? "") ? outcome.result.subject : quote(step.on as string, 80)]
        .filter(Boolean)
        .join(" ");
      judgements.push(session.judge(action, outcome));
      if (at === steps.length - 1) break;
      if (hasOpenedWindow(outcome))
        throw new HandeyeError(
          `${action} opened a window, so the steps after it were skipped; choose the one that you mean with uiv.use`,
        );
      if (!succeeded(outcome.result.verdict))
        throw new HandeyeError(
          `${action}: no_change, so the steps after it were skipped; give a step that may do nothing a call of its own`,
        );
    }
    return judgements;
  },
);

export const CURRENT: Api = {
  evaluate,
  eval: evaluate,
  act,
  snapshot: define(
    [
      options({
        find: name,
        within: z.coerce.string(),
        full: z.boolean(),
        page: z.int().min(1),
        boxes: z.boolean(),
        channel: z.enum(CHANNELS),
      }),
    ],
    (session, request) => {
      const target = session.stage.current();
      // The reply's delta starts from what the caller has seen, not the script.
      const { lastLook } = target;
      return session.on(target, ({ progress }) =>
        snapshot(target, request, progress).finally(() => Object.assign(target, { lastLook })),
      );
    },
  ),
  waitFor: define(
    [options({ text: name, gone: name, url: name, until: z.enum(["idle", "download"]), timeout: duration })],
    async (session, { timeout, ...condition }) => {
      const target = session.stage.current();
      const ms = session.timeoutOf(timeout);
      const { unmet, notes } = await session.on(target, ({ progress }) =>
        waitFor(target, condition, progress.allow(ms)),
      );
      for (const note of notes) session.say(`note: ${note}`);
      if (unmet.length > 0) throw new HandeyeError(`gave up after ${seconds(ms)}: ${unmet.join("; ")}`);
    },
  ),
};
