import { afterAll, beforeAll, beforeEach, inject } from "vitest";
import { type Agent, type Arguments, createUser, type Env, type Reply } from "./handeye.ts";
import { type Site, startSite } from "./site.ts";
import { type Family, pair, startUsersBrowser } from "./users-browser.ts";

declare module "vitest" {
  interface ProvidedContext {
    extension?: Family;
  }
}

export interface Web extends Awaited<ReturnType<typeof startAgent>> {
  site: Site;
  reports: Site["reports"];
  show(html: string): Promise<Reply>;
}

/** An element's number or description. */
type On = string | number;

/** The family whose extension carries this run of the suite. Without one, Handeye launches its own browser. */
const family = inject("extension");

/** Takes out the two remarks that tell the transports apart. test/extension checks those. */
const neutral = (reply: Reply): Reply => ({
  ...reply,
  text: reply.text.replace(/^(\[t\d+\] tab .*) in \w+#\d+/gm, "$1").replace(/\nnote: input is synthetic.*/g, ""),
});

function throughExtension(agent: Agent): Pick<Agent, "call" | "act" | "open"> {
  const call: Agent["call"] = (...request) => agent.call(...request).then(neutral);
  return { call, act: (...steps) => call("act", { steps }), open: (url) => call("open", { url }) };
}

/** A user with a real MCP client, and a real browser behind it. */
export async function startAgent(env?: Env) {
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
export function useWeb(env?: Env) {
  // It is filled in before the first test.
  const web = {} as Web;
  beforeAll(async () => {
    const site = await startSite();
    Object.assign(web, await startAgent(env), {
      site,
      reports: site.reports,
      show: (html: string) => web.open(site.page(html)),
    });
  });
  beforeEach(() => web.site.forget());
  afterAll(async () => {
    await web.stop();
    web.site.close();
  });
  return web;
}

export const click = (on: On, more?: Arguments) => ({ do: "click", on, ...more });
export const type = (on: On | undefined, text: string, more?: Arguments) => ({ do: "type", on, text, ...more });
export const press = (text: string, on?: On) => ({ do: "press", text, on });
export const select = (on: On, text: string) => ({ do: "select", on, text });
