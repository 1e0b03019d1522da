import { afterAll, beforeAll, beforeEach } from "vitest";
import { startModels } from "./models.ts";
import { useWeb } from "./web.ts";

/** `useWeb`, with Jev and a text model set up. `pilot.chat` is a second client, which has only the text model. */
export function usePilot(env = {}) {
  const ownEnv = { ...env };
  let models;
  beforeAll(async () => {
    models = await startModels();
    Object.assign(ownEnv, models.jevEnv);
  });
  const pilot = useWeb(ownEnv);
  beforeAll(async () => {
    const chat = await pilot.user.mcp({ name: "chat", env: { TYPESAFE_API_KEY: "" } });
    Object.assign(pilot, { models, chat });
    /** Pursues a goal from a page, which is HTML or an address. */
    pilot.browse = (goal, page, mind, { agent = pilot, ...more } = {}) => {
      models.mind = mind;
      return agent.call("browse", { goal, url: /^http/.test(page) ? page : pilot.site.page(page), ...more });
    };
  });
  beforeEach(() => models.reset());
  afterAll(() => models.close());
  return pilot;
}

export const statusOf = ({ text }) => /^status: (\w+)/m.exec(text)?.[1] ?? text;

/** The step lines, without their numbers. */
export const stepsOf = ({ text }) => [...text.matchAll(/^\d+\. (.*)/gm)].map((match) => match[1]);
