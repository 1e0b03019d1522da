import { afterAll, beforeAll, beforeEach } from "vitest";
import type { Agent, Arguments, Env, Reply } from "./handeye.ts";
import { type Mind, type Models, startModels } from "./models.ts";
import { useWeb, type Web } from "./web.ts";

interface Pilot extends Web {
  models: Models;
  chat: Agent;
  /** Pursues a goal from a page, which is HTML or an address. */
  browse(goal: string, page: string, mind: Mind, more?: Arguments & { agent?: Pick<Agent, "call"> }): Promise<Reply>;
}

/** `useWeb`, with Jev and a text model set up. `pilot.chat` is a second client, which has only the text model. */
export function usePilot(env: Env = {}) {
  const ownEnv = { ...env };
  let models: Models;
  beforeAll(async () => {
    models = await startModels();
    Object.assign(ownEnv, models.jevEnv);
  });
  // The rest is filled in before the first test.
  const pilot = useWeb(ownEnv) as Pilot;
  beforeAll(async () => {
    const chat = await pilot.user.mcp({ name: "chat", env: { TYPESAFE_API_KEY: "" } });
    Object.assign(pilot, { models, chat });
    pilot.browse = (goal, page, mind, { agent = pilot, ...more } = {}) => {
      models.mind = mind;
      return agent.call("browse", { goal, url: /^http/.test(page) ? page : pilot.site.page(page), ...more });
    };
  });
  beforeEach(() => models.reset());
  afterAll(() => models.close());
  return pilot;
}

export const statusOf = ({ text }: Pick<Reply, "text">) => /^status: (\w+)/m.exec(text)?.[1] ?? text;

/** The step lines, without their numbers. */
export const stepsOf = ({ text }: Pick<Reply, "text">) => [...text.matchAll(/^\d+\. (.*)/gm)].map((match) => match[1]);
