import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { startDesktop } from "../../test/support/desktop.ts";
import { createUser } from "../../test/support/handeye.ts";
import { eventually } from "../../test/support/processes.ts";

const beside = (file) => fileURLToPath(new URL(file, import.meta.url));

export async function timed(work) {
  const start = performance.now();
  const result = await work();
  return { ms: performance.now() - start, result };
}

/** The boxes of a reply's numbered lines. */
export const boxesIn = ({ text }) =>
  [...text.matchAll(/^ *\[\d+\].* @(-?\d+),(-?\d+),(\d+),(\d+)/gm)].map((match) => match.slice(1).map(Number));

/** Lends `work` an X11 desktop, with an MCP client of Handeye on it. */
export async function onDesktop(size, work) {
  const desktop = await startDesktop({ size });
  const user = createUser(desktop.env);
  try {
    await user.cli(["allow", "--all"]);
    const agent = await user.mcp();
    const call = async (tool, args) => {
      const reply = await agent.call(tool, args);
      if (reply.isError) throw new Error(reply.text);
      return reply;
    };
    /** Starts a program that answers each line with a line of JSON. */
    const converse = (command, file, env) => {
      const child = desktop.start(command, [beside(file)], { env, stdio: ["pipe", "pipe", "inherit"] });
      const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
      return async (question) => {
        child.stdin.write(`${question}\n`);
        return JSON.parse((await lines.next()).value);
      };
    };
    const take = (target) => eventually(() => call("open", { target }));
    return await work({ ...desktop, user, call, converse, take });
  } finally {
    await user.dispose();
    await desktop.stop();
  }
}
