import { afterAll, beforeAll, beforeEach, inject } from "vitest";
import { createUser } from "./handeye.ts";
import { startSite } from "./site.ts";
import { pair, startUsersBrowser } from "./users-browser.ts";

/** The family whose extension carries this run of the suite. Without one, Handeye launches its own browser. */
const family = inject("extension");

/** Takes out the two remarks that tell the transports apart. test/extension checks those. */
const neutral = (reply) => ({
  ...reply,
  text: reply.text.replace(/^(\[t\d+\] tab .*) in \w+#\d+/gm, "$1").replace(/\nnote: input is synthetic.*/g, ""),
});

function throughExtension(agent) {
  const call = (...request) => agent.call(...request).then(neutral);
  return { call, act: (...steps) => call("act", { steps }), open: (url) => call("open", { url }) };
}

/** A user with a real MCP client, and a real browser behind it. */
export async function startAgent(env) {
  const user = createUser({ ...env, ...(family && { HANDEYE_EXTENSION: family }) });
  if (family) {
    await pair(user);
    await user.cli(["start"]);
  }
  const browser = family && (await startUsersBrowser(user, family));
  await browser?.connected();
  const agent = await user.mcp();
  return {
    ...{ ...agent, ...(family && throughExtension(agent)), user },
    ...{ isOwn: !family, isTrusted: family !== "firefox", downloads: browser?.downloads ?? `${user.home}/downloads` },
    async stop() {
      await browser?.stop();
      await user.dispose();
    },
  };
}

/** Gives a test file such an agent, and one site. */
export function useWeb(env) {
  const web = {};
  beforeAll(async () => {
    const site = await startSite();
    Object.assign(web, await startAgent(env), {
      site,
      reports: site.reports,
      show: (html) => web.open(site.page(html)),
    });
  });
  beforeEach(() => web.site.forget());
  afterAll(async () => {
    await web.stop();
    web.site.close();
  });
  return web;
}

export const click = (on, more) => ({ do: "click", on, ...more });
export const type = (on, text, more) => ({ do: "type", on, text, ...more });
export const press = (text, on) => ({ do: "press", text, on });
export const select = (on, text) => ({ do: "select", on, text });
