/** Actions that an app or a page declares. */

import * as z from "zod";
import { type Api, define, name, options } from "./call.ts";

export const ACTIONS: Api = {
  call: define(
    [name, z.record(z.string(), z.unknown()).optional(), options({ confirm: z.boolean() })],
    async (session, on, args, { confirm }) => {
      const outcome = await session.attempt(session.stage.current(), { do: "call", on, args, confirm });
      return session.judge(`call ${outcome.result.subject}`, outcome).result;
    },
  ),
  actions: define([], (session) => {
    const target = session.stage.current();
    return session.on(target, async ({ progress }) => {
      const { actions = [] } = await target.observe({ extent: "screen", skipsPixels: true }, progress);
      return actions.map(({ name, summary, description = summary, schema, isReadOnly, isDisabled, confirmer }) => ({
        ...{ name, description, schema },
        ...{ readOnly: Boolean(isReadOnly), disabled: Boolean(isDisabled), needsConfirmation: Boolean(confirmer) },
      }));
    });
  }),
};
