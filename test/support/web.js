import { afterAll, beforeAll, beforeEach } from "vitest";
import { createUser } from "./handeye.js";
import { startSite } from "./site.js";

/** Gives a test file one site and one real MCP client, with a real browser behind it. */
export function useWeb(env) {
  const web = {};
  beforeAll(async () => {
    const site = await startSite();
    const user = createUser(env);
    const agent = await user.mcp();
    Object.assign(web, agent, { site, user, reports: site.reports, show: (html) => agent.open(site.page(html)) });
  });
  beforeEach(() => web.site.forget());
  afterAll(async () => {
    await web.user.dispose();
    web.site.close();
  });
  return web;
}

export const click = (on, more) => ({ do: "click", on, ...more });
export const type = (on, text, more) => ({ do: "type", on, text, ...more });
export const press = (text, on) => ({ do: "press", text, on });
export const select = (on, text) => ({ do: "select", on, text });
